"""The LLM extractor, over HTTP through litellm."""

import json
import os
import stat
import subprocess
import sys

import pytest

from omni_memory.pipeline.llm import spending
from omni_memory.pipeline.llm.extracting import extract
from omni_memory.pipeline.llm.providers import PROVIDERS
from omni_memory.workspace.errors import UsageError
from support.llm import HANG, NOTHING, facts, passages, serving
from support.repo import files_holding
from support.transcripts import claude, kept, talk

KEY = "made-up-key-for-tests"
SAID = "the warehouse feed arrives in pounds"
CHAT = talk(f"Weights look doubled, and as it happens {SAID}.", "I see.")
FACT = {"quote": SAID, "text": "Warehouse weights are in pounds, not kilograms.", "kind": "gotcha"}
WHY = "The bank drops a batch that holds more than 250 payments, so longer lists are split."
SOURCE = f"def send_batch(payments):\n    # {WHY}\n" + "    payments = list(payments)\n" * 6


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def project(repo, server):
    repo.project.key("local", base_url=server.url)
    return repo.project


def capture(repo, home, steps=CHAT, **options):
    return repo.project.capture_transcript(claude(home, repo.path, steps, **options))


def send_queue(project):
    settings = project.config()
    return extract(project.checkout, settings, settings["llm_providers"])


def from_llm(project):
    return [memory for memory in kept(project) if memory.origin == "llm"]


def test_key_stores_privately_says_what_is_sent_and_holds_for_one_repository(repo, home, tmp_path):
    done = repo.run("key", "anthropic", stdin=f"{KEY}\r\n")
    assert "code, commit messages and captured chats will be sent to anthropic" in done.stdout
    [file] = files_holding(KEY, repo.path, home)
    assert KEY not in done.stdout and home in file.parents
    assert os.name != "posix" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert repo.project.config()["llm_providers"] == ["anthropic"]
    assert type(repo).create(tmp_path / "other").project.config()["llm_providers"] == []
    repo.project.key_off("anthropic", forget=True)
    assert repo.project.config()["llm_providers"] == [] == files_holding(KEY, home)


@pytest.mark.parametrize(
    ("provider", "options"),
    [("openai", {}), ("nobody", {"key": KEY}), ("local", {}), ("local", {"base_url": "ftp://x"})],
)
def test_a_provider_that_cannot_work_is_not_turned_on(repo, provider, options):
    with pytest.raises(UsageError):
        repo.project.key(provider, **options)
    assert repo.project.config()["llm_providers"] == []


def test_neither_the_environment_nor_a_committed_file_is_consent(repo, home, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    config = f'llm_providers = ["local"]\nllm_base_url = "{server.url}"\n'
    repo.commit("Start", {".omni-memory/config.toml": config, "bank.py": SOURCE})
    capture(repo, home)
    repo.project.build(download=False)
    assert server.requests == []
    repo.project.build(download=False, llm="openai")
    assert SAID in server.sent and KEY in server.requests[0]["headers"]


def test_a_stored_key_goes_only_to_its_own_address(repo, home, server, monkeypatch):
    repo.project.key("openai", KEY, base_url=server.url)
    with serving() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        capture(repo, home)
    assert (len(server.requests), other.requests) == (1, [])


def test_a_local_key_is_not_sent_to_another_local_server(repo, home, server):
    repo.project.key("local", KEY, base_url="http://127.0.0.1:9/v1")
    repo.project.key("local", base_url=server.url)
    capture(repo, home)
    assert KEY not in server.requests[0]["headers"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_provider_is_spoken_to_in_its_protocol_and_charged(repo, home, server, provider):
    repo.project.key(provider, KEY, base_url=server.url)
    server.script = [facts(FACT)]
    claude(home, repo.path, CHAT)
    [memory] = repo.project.capture_past().details["memories"]
    assert (memory.text, memory.kind, memory.origin) == (FACT["text"], "gotcha", "llm")
    assert memory.sources == [{"type": "session", "ref": "chat-1", "quote": SAID}]
    [request] = server.requests
    assert KEY in request["headers"] + request["path"]
    assert PROVIDERS[provider].strong in request["text"] + request["path"]
    assert (0 < spending.spent_today() < 0.005) == (provider != "local")


@pytest.mark.parametrize(
    ("failure", "note"),
    [
        (429, "429"),
        (401, "omni-memory key local"),
        (500, "local failed"),
        (HANG, "timed out"),
        (b"<html>", "local failed"),
        (b'{"choices": []}', "local failed|broken"),
        ('{"facts": [{"text": "Weights are in", "files": []}, {"te', "broken"),
        ('{"facts": [7]}', "broken"),
    ],
)
def test_a_failure_leaves_the_heuristic_result_and_the_input_queued(
    repo, home, server, project, failure, note
):
    project.key("local", KEY)
    project.configure("llm_timeout", 0.3 if failure is HANG else 60)
    server.script = [failure, f"Checked {{cart}}:\n```json\n{facts(FACT)}\n```"]
    report = capture(repo, home, [*CHAT, ("user", "Never commit directly to stable.")])
    [said] = report.notes
    assert any(part in said for part in note.split("|")) and "queued" in said and KEY not in said
    assert [m.origin for m in kept(project)] == ["chat"] and len(server.requests) == 1

    project.configure("llm_timeout", 60)
    assert not send_queue(project).unfinished
    assert [memory.text for memory in from_llm(project)] == [FACT["text"]]


def test_a_build_sends_what_a_failed_capture_left(repo, home, server, project):
    project.build(download=False)
    project.build(download=False)
    server.script = [429, facts(FACT)]
    capture(repo, home)
    project.build(download=False)
    assert len(from_llm(project)) == 1


def test_a_passage_that_keeps_breaking_rests_until_tomorrow(
    repo, home, server, project, move_clock
):
    server.answer = lambda request: "Sorry."
    capture(repo, home)
    assert all(send_queue(project).unfinished for _ in range(5))
    assert len(server.requests) == 3
    move_clock(1)
    send_queue(project)
    assert len(server.requests) == 4


def test_a_server_that_takes_no_schema_is_asked_without_one(repo, home, server, project):
    server.answer = lambda request: 400 if "response_format" in request["body"] else NOTHING
    assert not capture(repo, home).details["queued"]


def test_fallback_is_only_to_a_provider_that_is_on(repo, home, server, monkeypatch):
    with serving() as second, serving() as never:
        monkeypatch.setenv("XAI_API_KEY", KEY)
        monkeypatch.setenv("XAI_API_BASE", never.url)
        repo.project.key("openai", KEY, base_url=server.url)
        repo.project.key("groq", "another-key", base_url=second.url)
        server.script, second.script = [401], [429]
        assert capture(repo, home).details["queued"]
        server.script = [429]
        assert not send_queue(repo.project).unfinished
    assert [len(s.requests) for s in (server, second, never)] == [2, 2, 0]
    assert KEY not in second.requests[0]["headers"]


def test_the_daily_cap_holds_across_runs_and_lifts_the_next_day(repo, home, server, move_clock):
    repo.project.key("openai", KEY, base_url=server.url, model="one-with-no-listed-price")
    repo.project.configure("llm_daily_cap", 0.23)
    for n in range(4):
        report = capture(repo, home, talk(f"Look at ticket {n}."), session=f"s{n}")
    assert len(server.requests) == 2 and "daily cap of $0.23" in report.notes[0]
    assert spending.spent_today() == pytest.approx(0.03)
    move_clock(1)
    assert not send_queue(repo.project).unfinished
    assert len(server.requests) == 4


def test_each_turn_of_a_long_chat_is_sent_once(repo, home, server, project):
    for n in range(200):
        capture(repo, home, talk(f"Look at <ticket-{n}>.", f"I read <reply-{n}>."))
    sent = server.sent
    assert {sent.count(f"<{side}-{n}>") for n in range(200) for side in ("ticket", "reply")} == {1}


def test_no_secret_tool_output_or_injected_text_is_sent(repo, home, server, project):
    secret = "postgres://app:FAKE-pw-71@db.invalid/shop"
    block = "<!-- omni-memory:begin -->\nOur own words.\n<!-- omni-memory:end -->\n"
    files = {"bank.py": f'{SOURCE}URL = "{secret}"\n', ".env": "PIN=2468\n" * 30}
    files |= {"AGENTS.md": block + WHY * 3, "skipped.py": SOURCE + "# excluded\n"}
    repo.commit(
        f"Move the database\n\nStaging now lives at {secret}, because the old host is gone.", files
    )
    project.configure("exclude", ["skipped.py"])
    private = ("run", "omni-memory profile get home", "error: 12 Elm Street", 1)
    capture(
        repo, home, [("user", f"staging uses {secret}"), ("run", "cat x", "PIN=2468", 0), private]
    )
    project.build(download=False)
    assert server.sent.count("@db.invalid/shop") == 3
    for withheld in ("FAKE-pw-71", "2468", "Our own words", "tabs in YAML", "excluded", "Elm"):
        assert withheld not in server.sent
    assert not files_holding("FAKE-pw-71", repo.path / ".git/omni-memory", home / "omni-memory")


def test_only_facts_that_their_source_bears_out_are_kept(repo, home, server, project):
    project.remember("Labels print on the second floor because the first has no toner.")
    echo = "Labels print on the second floor because the first has no toner"
    server.script = [
        facts(
            FACT
            | {"quote": "The Warehouse\nfeed arrives  in pounds.", "files": ["../../etc/passwd"]},
            FACT | {"quote": "the feed is metric throughout", "text": "Feeds are metric."},
            FACT | {"quote": "the", "text": "Anything at all goes here."},
            FACT | {"text": "Warehouse weights are divided by 2.2."},
            FACT | {"text": "It arrives in pounds."},
            FACT | {"kind": "summary"},
            {"quote": echo, "text": "Label printing happens upstairs."},
            {"text": "No evidence is given."},
        )
    ]
    report = capture(repo, home, [*CHAT, ("assistant", echo)])
    assert "kept 1 fact, refused 7" in report.notes[0]
    assert [(m.text, m.anchors) for m in from_llm(project)] == [(FACT["text"], [])]


def test_a_cheap_model_filters_and_results_are_cached_and_replaced(repo, server):
    def answer(request):
        shown = passages(request["text"])
        if request["body"]["model"] == PROVIDERS["openai"].cheap:
            return json.dumps({"keep": [id_ for id_, text in shown.items() if "bank" in text]})
        [text] = shown.values()
        quote = text.splitlines()[1].strip("# ")
        return facts({"quote": quote, "text": f"Batches: {quote}", "symbols": ["send_batch"]})

    project, server.answer = repo.project, answer
    project.key("openai", KEY, base_url=server.url)
    repo.commit("Start", {"bank.py": SOURCE, "dull.py": "x = 1\n" * 50})
    estimate = project.estimate().details
    assert estimate["passages"] == {"file": 2} and estimate["dollars"]["openai"] > 0
    assert server.requests == []
    project.build(download=False)
    [first] = from_llm(project)
    assert [(a["path"], a["symbol"]) for a in first.anchors] == [("bank.py", "send_batch")]
    assert project.estimate().details["requests"] == 0

    repo.commit("Raise", {"bank.py": SOURCE.replace("250", "900")})
    project.build(download=False)
    assert ["900" in memory.text for memory in from_llm(project)] == [True]
    repo.commit("Lower", {"bank.py": SOURCE})
    project.build(download=False)
    assert [memory.id for memory in from_llm(project)] == [first.id]
    assert len(server.requests) == 4


WATCHED = """
import sys
seen = []
CALLS = ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(lambda event, args: event in CALLS and seen.append(args))
from omni_memory import Project
project = Project(".")
project.estimate()
project.build(download=False)
assert "litellm" not in sys.modules and not seen
project.key("local", base_url=sys.argv[1])
project.capture_past()
import os
assert "litellm" in sys.modules and "PLANTED" not in os.environ
assert seen and all("127.0.0.1" in str(args) for args in seen), seen
"""


def test_litellm_loads_only_when_on_and_calls_nothing_but_the_model(repo, home, server):
    repo.commit("Start", {".env": "PLANTED=1\n"})
    claude(home, repo.path, CHAT)
    server.script = [429]
    env = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM")}
    command = [sys.executable, "-c", WATCHED, server.url]
    done = subprocess.run(command, cwd=repo.path, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
