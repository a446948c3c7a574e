"""What reaches the model when real clients run with our hooks."""

import pytest

from support.clients import ClaudeCode, Codex, Gemini, OpenCode, other
from support.hooks import settle
from support.loopback import Call
from support.repo import Repo

EVERY_CLIENT = pytest.mark.parametrize("kind", [ClaudeCode, *map(other, (Codex, Gemini, OpenCode))])
CODE = {
    "billing/tax.py": "def total(lines):\n    return round(sum(lines), 2)\n",
    "fail.sh": "echo 'LedgerError: currency table is not loaded' >&2; exit 3\n",
}
OLD, NEW = "    return round(sum(lines), 2)", "    return int(sum(lines))"
SAID = "We decided to keep invoices in Postgres, because the auditors need point-in-time restores."
REPLIED = "I chose truncation over rounding for totals, because the bank drops fractions too."


@pytest.fixture
def repo(tmp_path):
    made = Repo.create(tmp_path / "my café")
    made.commit("Add totals", CODE)
    yield made
    settle(made)


def decide(client):
    """One decision is in the prompt; the other is only in the transcript, which is read later."""
    path = "billing/tax.py"
    return client.chat(SAID, client.read(path), client.edit(path, OLD, NEW), REPLIED)


def failures(repo):
    return repo.project.logs(action="failed")


@EVERY_CLIENT
def test_a_decision_reaches_the_next_chat(repo, kind):
    client = kind(repo)
    repo.project.bind(client.name)

    first = decide(client)
    settle(repo)
    second = client.chat("Where were we?")

    assert first[0].count("This repository keeps its decisions") == 1
    assert "the bank drops fractions" not in first[0]
    assert second[0].count("auditors need point-in-time restores") == 1
    assert second[0].count("the bank drops fractions") == 1
    assert failures(repo) == []


@pytest.mark.parametrize(("first", "second"), [other(Codex, ClaudeCode), other(OpenCode, Gemini)])
def test_a_decision_passes_from_one_client_to_another(repo, first, second):
    repo.project.bind(first.name, second.name)

    decide(first(repo))
    settle(repo)
    request = second(repo).chat("Where were we?")[0]

    assert "auditors need point-in-time restores" in request
    assert "the bank drops fractions" in request


@EVERY_CLIENT
def test_reads_edits_and_failures_bring_up_memories(repo, kind):
    client, project = kind(repo), repo.project
    project.bind(client.name)
    project.build()
    rule = "Totals round half-even, because the ledger does."
    fix = "`LedgerError: currency table is not loaded` is fixed by running make seed first."

    def learn():  # after the briefing, so that only a tool's hook can bring these up
        project.remember(rule, kind="decision", symbols=["total"])
        project.remember(fix, kind="error_pattern")
        return client.read("billing/tax.py")

    start, read, again, edited, failed = client.chat(
        "Look at the totals",
        learn,
        client.read("billing/tax.py"),
        client.edit("billing/tax.py", OLD, NEW),
        client.shell("sh fail.sh"),
    )

    assert [request.count(rule) for request in (start, read, again, edited)] == [0, 1, 1, 2]
    assert "make seed" not in edited
    assert "make seed" in failed
    assert failures(repo) == []


@pytest.mark.parametrize(
    ("holder", "editor"),
    [(ClaudeCode, ClaudeCode), other(ClaudeCode, Codex), other(Gemini, OpenCode)],
)
def test_an_agent_in_another_worktree_is_warned_and_gets_its_message(
    repo, tmp_path, holder, editor
):
    repo.project.bind(holder.name)
    repo.git("worktree", "add", "-q", "-b", "second", tmp_path / "second")
    second = Repo(tmp_path / "second")
    second.project.bind(editor.name)
    one, two = holder(repo), editor(second)
    requests = []

    def second_agent_works():
        path = "billing/tax.py"
        requests.extend(two.chat("Tidy up", two.read(path), two.edit(path, OLD, NEW)))
        return "Done."

    one.chat(
        "Rework rounding",
        one.shell("omni-memory claim billing/tax.py"),
        one.shell("omni-memory message send --all 'Rounding changes land at noon'"),
        second_agent_works,
    )

    assert "is claimed" not in requests[1]
    assert requests[2].count(f"billing/tax.py is claimed by {holder.name}-") == 1
    assert requests[2].count("Rounding changes land at noon") == 1
    assert f"- from {holder.name}-" in requests[2]
    assert repo.project.claims() == []


@EVERY_CLIENT
def test_an_edit_to_a_claimed_file_can_be_refused(repo, kind):
    client, path = kind(repo), "billing/tax.py"
    repo.project.bind(client.name)
    repo.project.configure("on_claimed_edit", "deny")
    repo.run("claim", path, "--agent", "ada")

    requests = client.chat("Tidy up", client.read(path), client.edit(path, OLD, NEW))

    assert "billing/tax.py is claimed by ada" in requests[2]
    assert (repo.path / path).read_text() == CODE[path]


@EVERY_CLIENT
def test_the_bound_server_answers_a_tool_call(repo, kind):
    client = kind(repo)
    repo.project.bind(client.name)
    repo.project.inject_mode("manual")
    repo.project.remember(SAID)

    requests = client.chat("Look it up", *client.recall("invoices in Postgres"))

    assert "auditors" not in requests[0]
    assert "auditors need point-in-time restores" in requests[-1]


def test_subagents_and_compacted_chats_get_the_rules(repo):
    claude, rule = ClaudeCode(repo), "Never commit directly to stable."
    repo.project.bind(claude.name)
    repo.project.remember(rule, kind="constraint", lock=True)
    brief = {"description": "Look", "prompt": "Count the files", "run_in_background": False}
    session = "11111111-1111-4111-8111-111111111111"

    requests = claude.chat(
        "Go", Call("Agent", brief), args=["--session-id", session], folder="billing"
    )
    claude.chat("/compact", args=["--resume", session], folder="billing")

    assert rule in requests[0]
    assert "Count the files" in requests[1] and requests[1].count(rule) == 1
    events = [entry["event"] for entry in repo.project.logs(action="injected")]
    assert events == ["SessionStart", "SubagentStart", "SessionStart", "SessionStart"]
