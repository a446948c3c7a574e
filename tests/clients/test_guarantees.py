"""Hooks as processes: they exit 0, in time, load little, wait for nothing and leave nothing."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import pytest
from mcp import Client, StdioServerParameters

from omni_memory.jobs import background, worker
from omni_memory.jobs.run import run_job
from omni_memory.schemas.dialects import DIALECTS
from support.hooks import fire, payload, settle, wait_for
from support.repo import COMMAND

ROUNDING = "Totals round half-even, because the ledger does."
ASKED = {"prompt": "how do totals round in the ledger?"}
OPENED = {"tool_name": "Edit", "tool_input": {"file_path": "tax.py"}}
HEAVY = {"click", "duckdb", "pyarrow", "numpy", "typing", "dataclasses", "pathlib", "subprocess"}


@pytest.fixture
def built(repo):
    repo.commit("Start", {"tax.py": "def total(lines):\n    return round(sum(lines), 2)\n"})
    repo.project.remember(ROUNDING, kind="decision", files=["tax.py"])
    repo.project.inject_mode("auto")
    repo.project.build(download=False)
    return repo


def hook(repo, event, session="s1", **fields):
    return repo.run(
        "hook", "claude-code", stdin=json.dumps(payload(repo, event, session, **fields))
    )


def transcript(repo, session, said):
    record = {"type": "user", "uuid": "u1", "sessionId": session, "cwd": str(repo.path)}
    path = repo.path.parent / f"{session}.jsonl"
    path.write_text(json.dumps(record | {"message": {"role": "user", "content": said}}) + "\n")
    return str(path)


def processes_in(repo):
    listed = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True)
    return [line for line in listed.stdout.splitlines() if str(repo.path) in line]


@pytest.mark.parametrize(
    ("args", "stdin", "why"),
    [
        ([], "{}", "takes one of"),
        (["emacs", "--loud"], "{}", "takes one of"),
        (["claude-code"], "", "not JSON"),
        (["claude-code"], "[" * 100_000, "not JSON"),
        (["codex"], "[1]", "not a JSON object"),
    ],
    ids=["no client", "unknown client", "empty", "deep", "a list"],
)
def test_a_wrong_call_exits_0_with_no_output_and_is_logged(repo, args, stdin, why):
    repo.project.on()
    assert repo.run("hook", *args, stdin=stdin).stdout == ""
    assert why in repo.project.logs(action="failed")[0]["detail"]


def test_a_hook_whose_input_never_ends_gives_up(repo):
    repo.project.on()
    with subprocess.Popen([COMMAND, "hook", "codex"], cwd=repo.path, stdin=subprocess.PIPE) as hung:
        assert hung.wait(60) == 0
    assert "gave up" in repo.project.logs()[0]["detail"]


def test_offline_every_hook_answers_and_loads_nothing_heavy(built, home):
    for event in DIALECTS["claude-code"].events:
        fields = payload(built, event, event, **ASKED, **OPENED, error="OSError: no such table")
        fields["tool_name"] = "Bash" if "Failure" in event else "Edit"
        command = [sys.executable, "-X", "importtime", COMMAND, "hook", "claude-code"]
        done = subprocess.run(command, input=json.dumps(fields), capture_output=True, text=True)

        loaded = done.stderr.rpartition(" site\n")[2]
        assert not HEAVY & {line.rpartition("|")[2].strip() for line in loaded.splitlines()}, event
        speaks = event in ("SessionStart", "UserPromptSubmit", "PostToolUse")
        assert (ROUNDING in done.stdout) == speaks
    settle(built)
    assert not (home / "huggingface").exists()
    assert built.project.logs(action="failed") == []


def test_committed_settings_are_parsed_once_for_each_change(built):
    def loads_toml():
        command = [sys.executable, "-X", "importtime", COMMAND, "hook", "claude-code"]
        fields = json.dumps(payload(built, "UserPromptSubmit", "s1", **ASKED))
        done = subprocess.run(command, input=fields, capture_output=True, text=True)
        return "tomllib" in done.stderr, ROUNDING in done.stdout

    config = built.path / ".omni-memory" / "config.toml"
    config.write_text("budget = 900\n")
    assert [loads_toml(), loads_toml()] == [(True, True), (False, True)]
    config.write_text("budget = 100\n")
    assert [loads_toml(), loads_toml()] == [(True, False), (False, False)]


def test_with_a_broken_store_a_hundred_prompts_pass_and_doctor_names_it(built):
    store = built.path / ".git/omni-memory"
    for path in [store / "memory.duckdb", *built.path.glob(".omni-memory/cache/*/*")]:
        path.write_bytes(b"\xff" * 100)
    (store / "journal").unlink()
    (store / "journal").mkdir()  # unreadable even for root

    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda _: hook(built, "UserPromptSubmit", **ASKED), range(100)))

    assert {run.stdout for run in done} == {""}
    settle(built)
    faults = [check for check in built.project.doctor().checks if check.status == "fault"]
    assert faults[0].name == "store" and "journal" in faults[0].detail and faults[0].fix


def test_three_servers_and_a_hook_answer_while_a_build_has_the_store(built):
    answers = []

    async def ask():
        server = StdioServerParameters(
            command=COMMAND, args=["-C", str(built.path), "mcp"], env=dict(os.environ)
        )
        async with AsyncExitStack() as stack:
            clients = [await stack.enter_async_context(Client(server)) for _ in range(3)]
            calls = (client.call_tool("recall", {"query": "totals ledger"}) for client in clients)
            answers.extend(result.content[0].text for result in await asyncio.gather(*calls))

    def mid_build(*_):
        if not answers:
            asyncio.run(ask())
            answers.append(hook(built, "UserPromptSubmit", **ASKED).stdout)
            answers.append(hook(built, "SessionStart").stdout)

    built.commit("More", {"mail.py": "def send():\n    pass\n"})
    report = run_job(built.project.checkout, "build", progress=mid_build)

    assert [ROUNDING in answer for answer in answers] == [True] * 5
    assert any(stage.status == "ran" for stage in report.stages)
    settle(built)
    assert built.project.build(download=False).notes == []


def test_parallel_reads_of_a_file_show_its_memory_once(built):
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda _: hook(built, "PostToolUse", **OPENED), range(4)))
    assert sum(ROUNDING in run.stdout for run in done) == 1


def test_thirty_chats_half_of_them_killed_leave_no_process(built):
    for n in range(30):
        path = transcript(built, f"s{n}", f"Remember that service {n} listens on port {8000 + n}.")
        hook(built, "SessionStart", f"s{n}")
        stop = json.dumps(payload(built, "Stop", f"s{n}", transcript_path=path))
        # The shell stands for a client, all of whose process group dies right after the turn.
        client = f'"$0" hook claude-code; {"kill -9 0" if n % 2 else ""}'
        options = {"input": stop.encode(), "start_new_session": True}
        ended = subprocess.run(["sh", "-c", client, COMMAND], **options)
        assert ended.returncode == (-signal.SIGKILL if n % 2 else 0)

    settle(built)
    wait_for(lambda: not processes_in(built))
    assert sum("listens on port" in memory.text for memory in built.project.list()) == 30


def test_requests_coalesce_and_one_that_a_dead_worker_took_is_redone(repo, workers, monkeypatch):
    checkout, builds = repo.project.checkout, []

    def build(where):
        builds.append(where.root)
        if len(builds) == 1:
            raise KeyboardInterrupt
        if len(builds) == 2:
            for _ in range(5):
                background.queue_build(checkout)

    monkeypatch.setattr(worker, "_build", build)
    background.queue_build(checkout)
    with pytest.raises(KeyboardInterrupt):
        worker.drain(checkout, "build")
    worker.drain(checkout, "build")

    assert len(builds) == 3
    assert len(workers) == 1
    assert background.waiting(checkout, "build") == []


def test_a_chat_that_was_killed_in_mid_turn_is_read_when_the_next_starts(repo, workers):
    repo.project.on()
    checkout, path = (
        repo.project.checkout,
        transcript(repo, "a", "Never commit directly to stable."),
    )
    fire(repo, "UserPromptSubmit", "a", prompt="Go on", transcript_path=path)
    fire(repo, "UserPromptSubmit", "b", prompt="Go on", transcript_path=path + ".never-written")
    assert background.waiting(checkout, "capture") == []

    fire(repo, "SessionStart", "c")
    worker.drain(checkout, "capture")

    assert [entry["session"] for entry in repo.project.logs(action="captured")] == ["a"]
    assert repo.project.logs(action="failed") == []


def test_a_capture_that_fails_is_logged_and_blocks_no_other(repo, workers):
    repo.project.on()
    gone, kept = (transcript(repo, name, "Never commit directly to stable.") for name in "ab")
    fire(repo, "Stop", "a", transcript_path=gone)
    fire(repo, "Stop", "b", transcript_path=kept)
    os.unlink(gone)

    worker.drain(repo.project.checkout, "capture")

    failed, captured = repo.project.logs()
    assert "there is no transcript" in failed["detail"]
    assert captured["memories"][0]["text"] == "Never commit directly to stable."
