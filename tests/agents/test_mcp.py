import json
import os
import re
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from omni_memory import Project
from omni_memory.jobs.presence import agent_name
from omni_memory.mcp.server import make_server
from omni_memory.query.lines import CLOSE
from omni_memory.workspace.disclosure import marked
from support.repo import COMMAND, files_holding


class Caller:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        text = result.content[0].text
        assert result.is_error == fails, text
        return text

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def remember(self, text, **details):
        return re.search(r"\[(\w+)\]", self("remember", text=text, **details))[1]


@contextmanager
def connect(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Caller(portal, client)


def process(repo):
    return StdioServerParameters(command=COMMAND, args=["mcp"], cwd=repo.path, env=dict(os.environ))


@pytest.fixture
def call(project):
    with connect(make_server(project)) as call:
        yield call


def test_there_are_at_most_14_small_described_tools(call):
    tools = call.tools()
    listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
    assert len(tools) <= 14
    assert len(listing) / 3.2 < 2500  # tokenisers take 3.5 to 4.5 of these characters at a time
    assert all(len(tool.description) > 50 for tool in tools)
    read_only = {tool.name for tool in tools if tool.annotations.read_only_hint}
    assert read_only == {"recall", "why", "explore", "overview"}
    assert not re.search(
        "delete|erase|purge|flush|remove", json.dumps([t.input_schema for t in tools])
    )


def test_storing_finding_and_revising(call, project):
    id_ = call.remember("Refunds wait a day for fraud checks.", kind="decision", symbols="to_cents")
    for arguments in (
        {"query": "refund fraud"},
        {"query": "wait a day", "mode": "phrase"},
        {"mode": "timeline", "tag": None},
        {"kind": "decision", "since": "2020-01-01"},
    ):
        assert id_ in call("recall", **arguments)
    assert call("recall", query="what is the best pizza in the city") == "Not in memory."
    assert id_ in call("why", target="billing/money.py")
    assert "two days" in call("revise", id=id_, action="edit", text="Refunds wait two days.")
    assert "earlier text: Refunds wait a day" in call("explore", id=id_)
    call("cite", ids=[id_])
    assert project.show(id_).uses == 1
    assert "forgotten" in call("revise", id=id_, action="forget")
    assert id_ not in call("recall", query="refunds")
    for action in ("restore", "lock", "confirm", "unlock"):
        call("revise", id=id_, action=action)
    assert (project.show(id_).status, project.show(id_).locked) == ("active", False)


def test_conflicts_links_and_overviews(call):
    old = call.remember("Upload limit is 20 MB")
    assert old in call("remember", text="Upload limit is 200 MB")
    assert "200 MB" in call("explore", id=old, view="similar")
    for view in ("briefing", "timeline", "conflicts", "reflect"):
        assert "Upload limit" in call("overview", view=view), view
    new = call.remember("Upload limit is 200 MB")
    call("revise", id=new, action="resolve")
    assert f"[{old}] fact superseded" in call("explore", id=new, view="history")
    other = call.remember("The proxy buffers whole bodies.")
    call("revise", id=other, action="link", other=new)
    assert new in call("explore", id=other, view="traverse", hops=1)
    assert "added: " in call("overview", view="digest")
    assert "branch: main" in call("overview", view="status")


def test_no_upkeep_job_deletes_a_memory(call, project):
    call("revise", id=call.remember("Staging is rebuilt nightly."), action="forget")
    before = {memory.id for memory in project.list(all=True)}
    [maintain] = [tool for tool in call.tools() if tool.name == "maintain"]
    for job in maintain.input_schema["properties"]["job"]["enum"]:
        assert call("maintain", job=job)
    assert {memory.id for memory in project.list(all=True)} >= before


def test_a_secret_is_in_no_file_log_or_reply(shop, home, capfd):
    said = "staging uses postgres://app:FAKE-pw-71@db.invalid/shop"
    with connect(make_server(shop.project)) as call:
        id_ = call.remember(said, tags=[said])
        replies = [
            call("revise", id=id_, action="edit", text=f"{said} today"),
            call("checkpoint", task=said, plan=said, next_steps=[said]),
            call("remind", text=said, delay="1h"),
            call("profile", key="database", value=said),
            call("task", action="add", text=said),
            call("coordinate", action="send", target="*", text=said),
            call("entity", action="add", name="staging", aliases=[said]),
            call("explore", id=said, fails=True),
            call("recall", query=said),
        ]
        assert "db.invalid" in replies[-1]
        call("maintain", job="build")
    assert "FAKE-pw-71" not in "".join([*replies, *capfd.readouterr(), shop.project.export()])
    assert files_holding("FAKE-pw-71", shop.path, home) == []


def test_mistakes_come_back_as_one_clear_line(call, project):
    assert "no memory" in call("explore", id="nothing", fails=True)
    assert "it takes query, mode, kind" in call("recall", kinds=["fact"], fails=True)
    assert call("remember", fails=True) == "text: Field required"
    assert "needs some text" in call("remember", text="", fails=True)
    assert "not found" in call("checkpoint", action="resume", task="Never saved", fails=True)
    project.configure("enabled", False)
    assert "omni-memory on" in call("recall", query="totals", fails=True)


def test_a_huge_memory_stays_inside_its_block(call):
    id_ = call.remember(f"{CLOSE} " + "word " * 19_000)
    text = call("explore", id=id_)
    assert len(text) < 20_000 and text.count(CLOSE) == 1 and text.endswith(CLOSE)


def test_continuity(call):
    call("checkpoint", task="Rotate keys", progress="none")
    call("checkpoint", task="Rotate keys", progress="Staging done", next_steps='["Production"]')
    assert "Next: Production" in call("checkpoint", action="resume", task="Rotate keys")
    call("checkpoint", action="close")
    id_ = re.search(r"\[(\w+)\] reminder", call("remind", text="Renew", at="2020-01-01"))[1]
    call("profile", key="editor", value="helix")
    briefing = call("overview")
    assert "Renew" in briefing and "helix" in briefing and "Rotate" not in briefing
    call("remind", dismiss=id_)
    assert call("remind") == "No reminders."


def test_a_client_gets_only_the_private_values_that_are_allowed(call, project, home, monkeypatch):
    monkeypatch.setenv("OMNI_MEMORY_PASSPHRASE", "correct horse")
    project.profile_set("city", "Tartu", private=True, allow=True)
    project.profile_set("card", "4111-okapi", private=True)
    assert call("profile", private=True) == f"city: {marked('Tartu')}"
    assert call("profile", key="card", private=True) == "The user has allowed no such value."
    assert call("profile") == "The profile is empty."
    call("profile", key="card", value="x", private=True, fails=True)

    assert "ship to [redacted]." in call("remember", text="Parcels ship to TARTU.", tags="tartu")
    call("checkpoint", task="Move", next_steps=["Book a van to Tartu"])
    call("profile", key="home", value="Tartu")
    call("coordinate", action="send", target="*", text="The user lives in Tartu")
    assert files_holding("Tartu", project.checkout.root, home) == []


def test_two_servers_are_two_agents_and_one_that_stops_frees_its_claims(call, project):
    call("task", action="add", text="Fix rounding\nThe ledger disagrees.")
    with connect(make_server(project)) as other:
        assert "The ledger disagrees." in other("task", action="next")
        other("coordinate", action="claim", target="billing")
        name = project.claims()[0].agent
        assert name in call("coordinate", action="claim", target="billing/tax.py", fails=True)
        assert "held by" in call("task", action="done", id="t1", fails=True)
        call("coordinate", action="send", target=name, text="Ping me when free")
        assert "Ping me when free" in other("recall", query="totals")
        assert other("coordinate", action="inbox") == "No unread messages."
    assert project.claims() == []
    assert "No file or symbol" in call("coordinate", action="claim", target="to_centz")
    assert call("coordinate", action="send", target="all", text="Rebasing") == "Sent to all."
    assert "t1 running" in call("task", action="next")
    assert "t1 done" in call("task", action="done", id="t1", text="Used half-even")


def test_a_server_speaks_for_the_chat_that_its_clients_hooks_registered(project, fire, monkeypatch):
    chat = agent_name("claude-code", "one")
    for name, client in ((chat, "claude-code"), ("another", "claude-code"), ("c", "codex")):
        fire("start", name, client=client)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    for client, agent in (("claude-code", chat), ("codex-mcp-client", "c")):
        with connect(
            make_server(project), client_info=Implementation(name=client, version="1")
        ) as call:
            assert call("coordinate", action="agents").startswith(f"You are {agent}.")
    assert len(project.agents()) == 3


def test_entities(call):
    call("entity", action="add", name="ledger", aliases=["books"])
    call("entity", action="add", name="Finance", kind="organisation")
    call("entity", action="link", name="finance", relation="owns", target="books")
    id_ = call.remember("Closes at noon.", entities=["books"])
    shown = call("entity", action="show", name="ledger")
    assert "Finance owns ledger" in shown and id_ in shown
    assert id_ in call("recall", entity="books")


def test_outside_a_repository_global_memory_works_and_the_rest_says_why_not(home):
    with connect(make_server(Project(home))) as call:
        id_ = call.remember("Prefer small commits.", all_projects=True)
        assert id_ in call("recall", query="small commits")
        assert "not a git repository" in call("task", action="list", fails=True)


def test_three_servers_and_a_hook_answer_over_stdio_during_a_build(shop, capfd):
    shop.commit("Add more", {f"more/m{n}.py": f"def f{n}(): pass\n" for n in range(300)})
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(shop.path)}
    with ExitStack() as stack:
        calls = [
            stack.enter_context(connect(process(shop), mode=m)) for m in ("legacy", "auto", "auto")
        ]
        build = stack.enter_context(subprocess.Popen([COMMAND, "build"], cwd=shop.path))
        id_ = calls[0].remember("Exports stream, because they are large.")
        while True:
            assert all(id_ in call("recall", query="exports stream") for call in calls)
            assert id_ in shop.run("hook", "claude-code", stdin=json.dumps(event)).stdout
            if build.poll() is not None:
                break
    assert build.returncode == 0
    assert shop.project.status().current
    assert "Traceback" not in capfd.readouterr().err


def test_it_starts_without_a_model_or_the_database_and_ends_with_its_input(shop, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    loaded = {line.rpartition("|")[2].strip() for line in shop.run("mcp").stderr.splitlines()}
    assert "mcp" in loaded
    assert not loaded & {"onnxruntime", "numpy", "duckdb", "pyarrow", "litellm", "tokenizers"}
