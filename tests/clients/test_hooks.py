"""What each event injects and captures."""

import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from omni_memory.hooks import recall
from omni_memory.hooks.event import _PLACES
from omni_memory.jobs.background import LANES, waiting
from omni_memory.schemas.dialects import DIALECTS
from support.hooks import fire, payload, send
from support.repo import files_holding

pytestmark = pytest.mark.usefixtures("workers")

TAX = "def total(lines):\n    return round(sum(lines), 2)\n\n\ndef rate():\n    return 0.2\n"
RULE = "Never commit directly to stable."
ROUNDING = "Totals round half-even, because the ledger does."
FIX = "`LedgerError: currency table is not loaded` is fixed by running make seed first."
ERROR = "Exit code 1\nLedgerError: currency table is not loaded"


@pytest.fixture
def bound(repo):
    repo.commit("Start", {"tax.py": TAX, "mail.py": "def send():\n    pass\n"})
    repo.project.on()
    repo.project.remember(RULE, kind="constraint", lock=True)
    repo.project.remember(ROUNDING, kind="decision", symbols=["total"])
    return repo


def tool(repo, name, session="s1", event="PostToolUse", **arguments):
    return fire(repo, event, session, tool_name=name, tool_input=arguments)


def read(repo, path, session="s1"):
    return tool(repo, "Read", session, file_path=str(repo.path / path))


def edit(repo, old, new):
    repo.write({"tax.py": (repo.path / "tax.py").read_text().replace(old, new)})
    return tool(repo, "Edit", file_path=str(repo.path / "tax.py"), old_string=old, new_string=new)


def queued(repo):
    return [len(waiting(repo.project.checkout, lane)) for lane in LANES]


def test_a_start_briefs_and_queues_a_build_and_a_subagent_gets_only_the_rules(bound):
    briefing = fire(bound, "SessionStart", source="startup")
    rules = fire(bound, "SubagentStart", agent_id="a1")

    assert RULE in briefing and ROUNDING in briefing
    assert RULE in rules and ROUNDING not in rules
    assert queued(bound) == [1, 0]


def test_a_briefing_of_500_facts_is_within_budget_with_the_rule_first(bound, tmp_path):
    facts = [{"text": f"Service number {n} listens on port {8000 + n}."} for n in range(500)]
    (tmp_path / "facts.jsonl").write_text("\n".join(map(json.dumps, facts)))
    bound.run("import", tmp_path / "facts.jsonl")

    briefing = fire(bound, "SessionStart")

    shown = [line for line in briefing.splitlines() if line.startswith("[")]
    assert len(briefing) <= bound.project.config()["budget"]
    assert RULE in shown[0]
    assert f"{502 - len(shown)} more" in briefing

    bound.project.configure("budget", 100_000)
    bound.project.configure("max_items", 500)
    assert 2000 < len(fire(bound, "SessionStart")) < 10_000


@pytest.mark.parametrize(
    ("mode", "speaks"),
    [("session", [True, False, True]), ("auto", [True, True, True]), ("manual", [False] * 3)],
)
def test_each_mode_injects_what_it_says_and_all_capture(bound, mode, speaks):
    bound.project.inject_mode(mode)

    said = [
        fire(bound, "SessionStart"),
        fire(bound, "UserPromptSubmit", prompt="how do totals round in the ledger?"),
        read(bound, "tax.py", session="s2"),
    ]
    echo = fire(bound, "UserPromptSubmit", prompt="Remember that staging deploys from trunk.")

    assert [ROUNDING in text for text in said] == [bool(text) for text in said] == speaks
    assert echo == ""
    assert "staging deploys from trunk" in bound.project.recall("staging deploys")[0].text.lower()


def test_a_file_brings_up_its_own_memories_once_a_chat(bound):
    assert read(bound, "mail.py") == ""
    first = read(bound, "tax.py")
    assert ROUNDING in first and RULE not in first
    assert read(bound, "tax.py") == ""
    assert tool(bound, "Bash", command="cat tax.py") == ""
    assert ROUNDING in tool(bound, "Bash", "s2", command="grep -n 'total' ./tax.py|head")

    fire(bound, "SessionStart", source="resume")
    assert read(bound, "tax.py") == ""
    fire(bound, "SessionStart", source="compact")
    assert ROUNDING in read(bound, "tax.py")


@pytest.mark.parametrize(
    "arguments",
    [
        {"command": "cd lib && cd old; sed -n 1,5p rates.py"},
        {"command": "cat rates.py", "workdir": "lib/old"},
        {"command": "cat old/rates.py", "dir_path": "lib"},
        {"command": "cd missing; cat lib/old/rates.py"},
        {"command": "cat lib/new\\ rates.py"},
    ],
)
def test_a_command_names_files_from_where_it_runs(bound, arguments):
    files = ["lib/old/rates.py", "lib/new rates.py"]
    bound.commit("Rates", dict.fromkeys(files, "RATE = 1\n"))
    bound.project.remember("Rates come from the bank's feed.", files=files)
    assert "bank's feed" in tool(bound, "Bash", **arguments)


def test_a_file_brings_up_its_near_callers_and_nothing_further(bound):
    calls = "from tax import total\n\ndef bill(lines):\n    return total(lines)\n"
    bound.commit("Bill", {"bill.py": calls})
    bound.project.remember(
        "A bill is sent once, since the bank charges for each.", symbols=["bill"]
    )
    bound.project.remember("Mail goes out through the relay.", files=["mail.py"])
    bound.project.build()

    shown = read(bound, "tax.py")

    assert shown.index(ROUNDING) < shown.index("A bill is sent once")
    assert "relay" not in shown


def test_an_edit_brings_up_the_decision_on_that_code_and_no_other(bound):
    bound.project.build()
    read(bound, "tax.py")

    assert edit(bound, "0.2", "0.25") == ""
    assert ROUNDING in edit(bound, "round(sum(lines), 2)", "int(sum(lines))")
    assert edit(bound, "int(sum(lines))", "abs(sum(lines))") == ""


def test_with_no_index_and_a_long_journal_only_the_briefing_waits(bound, monkeypatch):
    shutil.rmtree(bound.path / ".omni-memory", ignore_errors=True)
    monkeypatch.setattr(recall, "MAX_REPLAYED", 100)

    assert read(bound, "tax.py") == ""
    assert queued(bound) == [1, 0]
    assert RULE in fire(bound, "SessionStart")


def test_a_failed_command_brings_up_its_fix_once(bound):
    bound.project.remember(FIX, kind="error_pattern")
    command = {"tool_name": "Bash", "tool_input": {"command": "make test"}}

    assert fire(bound, "PostToolUse", **command, tool_response={"stdout": ERROR}) == ""
    assert fire(bound, "PostToolUseFailure", **command, error="KeyError: 'name of thing'") == ""
    assert FIX in fire(bound, "PostToolUseFailure", **command, error=ERROR)
    assert fire(bound, "PostToolUseFailure", **command, error=ERROR) == ""


@pytest.mark.parametrize("event", ["Stop", "PreCompact", "SessionEnd"])
def test_the_end_of_a_turn_queues_one_capture_and_says_nothing(bound, tmp_path, event):
    (tmp_path / "chat.jsonl").touch()
    assert fire(bound, event, transcript_path=None) == ""
    assert queued(bound) == [0, 0]
    for _ in range(3):
        assert fire(bound, event, transcript_path=str(tmp_path / "chat.jsonl")) == ""
    assert queued(bound) == [0, 1]


@pytest.mark.parametrize("state", ["untouched", "only remembered", "off", "inside extraction"])
def test_where_hooks_are_not_wanted_they_write_and_start_nothing(
    repo, home, workers, monkeypatch, state
):
    repo.commit("Start", {"tax.py": TAX, "chat.jsonl": "{}"})
    if state != "untouched":
        repo.project.remember(ROUNDING, files=["tax.py"])
    if state in ("off", "inside extraction"):
        repo.project.bind("claude-code")
    if state == "off":
        repo.project.off()
    if state == "inside extraction":
        monkeypatch.setenv("OMNI_MEMORY_INTERNAL", "1")

    def files():
        return {
            p: p.is_file() and p.read_bytes() for top in (repo.path, home) for p in top.rglob("*")
        }

    before = files()
    fields = {"tool_name": "Edit", "tool_input": {"file_path": "tax.py"}}
    fields |= {
        "prompt": "Remember that staging deploys from trunk.",
        "transcript_path": "chat.jsonl",
    }
    monkeypatch.chdir(repo.path)
    said = "".join(fire(repo, event, **fields) for event in DIALECTS["claude-code"].events)
    send(repo, "git", {})

    assert files() == before
    assert workers == []
    assert bool(said) == (state == "only remembered")


def test_the_log_tells_what_happened_and_holds_no_prompt_or_text(bound):
    fire(
        bound, "UserPromptSubmit", prompt="Remember that staging is postgres://app:FAKE-pw-71@db/x."
    )
    read(bound, "tax.py")

    shown = bound.run("logs").stdout

    assert "captured  claude-code UserPromptSubmit" in shown
    assert "injected  claude-code PostToolUse" in shown and ROUNDING in shown
    assert files_holding("FAKE-pw-71", bound.path) == []
    assert files_holding("half-even", bound.path / ".git/omni-memory/logs") == []


def test_each_client_is_answered_in_its_own_dialect(bound):
    root, opened = str(bound.path), {"toolName": "read_file", "parameters": {"path": "tax.py"}}
    cursor = {"conversation_id": "c", "workspace_roots": [root], "hook_event_name": "sessionStart"}
    cline = {
        "taskId": "t",
        "workspaceRoots": [root],
        "hookName": "PostToolUse",
        "postToolUse": opened,
    }
    vscode = {"sessionId": "v", "cwd": root, "hookEventName": "SessionStart"}
    antigravity = {"conversationId": "a", "workspacePaths": [root]}

    ((key, text),) = send(bound, "cursor", cursor).items()
    assert key == "additional_context" and RULE in text
    assert ROUNDING in send(bound, "cline", cline)["contextModification"]
    assert send(bound, "cline", cline) == {"cancel": False}
    assert RULE in send(bound, "vscode", vscode)["hookSpecificOutput"]["additionalContext"]
    first, second = (send(bound, "antigravity", antigravity, "PreInvocation") for _ in range(2))
    assert RULE in first["injectSteps"][0]["ephemeralMessage"]
    assert second == {}


def test_a_client_that_cannot_listen_still_captures(bound):
    said = {"user_prompt": "From now on use pathlib, not os.path."}
    assert (
        send(bound, "windsurf", {"agent_action_name": "pre_user_prompt", "tool_info": said}) is None
    )
    assert "pathlib" in bound.project.recall("pathlib")[0].text


def test_gemini_is_briefed_again_after_a_compaction_and_its_echo_is_no_prompt(bound):
    briefing = fire(bound, "SessionStart", client="gemini")
    echo = f"<hook_context>{briefing}\nRemember that pigs fly south.</hook_context>\n\nHello"

    fire(bound, "PreCompress", client="gemini", trigger="auto")
    assert fire(bound, "BeforeAgent", client="gemini", prompt=echo) == ""
    fire(bound, "PreCompress", client="gemini", trigger="manual")
    assert RULE in fire(bound, "BeforeAgent", client="gemini", prompt="Go on")
    assert bound.project.recall("pigs fly") == []


def test_cursor_running_claude_codes_hooks_is_answered_once(bound):
    event = payload(bound, "sessionStart", cursor_version="3")
    assert RULE in send(bound, "claude-code", event)["additional_context"]
    bound.project.bind("cursor")
    assert send(bound, "claude-code", event) is None


JUNK = st.recursive(
    st.none()
    | st.integers()
    | st.text(st.characters(), max_size=12)
    | st.sampled_from(
        ["tax.py", "../x", "~", "/", "Edit", "Bash", "a\0b", "x" * 5000, "*** Add File: ", ERROR]
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["file_path", "command", "new_string"]), inner, max_size=3
        )
    ),
    max_leaves=4,
)
KEYS = sorted({place.partition(".")[0] for field in _PLACES.values() for place in field.split()})
EVENTS = [(client, event) for client, dialect in DIALECTS.items() for event in dialect.events]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(EVENTS),
    st.sampled_from(["Edit", "Bash"]),
    JUNK,
    st.dictionaries(st.sampled_from(KEYS), JUNK),
)
def test_no_payload_makes_a_hook_fail(bound, capsys, event, name, arguments, fields):
    fields = {"tool_name": name, "tool_input": arguments} | fields
    reply = send(bound, event[0], fields, event[1])
    assert reply is None or isinstance(reply, dict)
    assert capsys.readouterr().err == ""
