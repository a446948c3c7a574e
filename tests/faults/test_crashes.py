"""Whatever stops a build or a write, nothing that was acknowledged is lost."""

import json
import random
import signal
import subprocess
import sys

import pytest

from support.faults import UNPRIVILEGED, damage, full_disk, read_only, truncate_index
from support.repo import COMMAND
from support.samples import billing

WRITER = """
import sys
from omni_memory import Project
for n in range(50):
    print(Project().remember(f"Shard {sys.argv[1]}x{n} is served by one worker.").id, flush=True)
"""
#: Builds again and again, each time in a fork that dies after a later call into git, DuckDB or
#: the file system. So the deaths fall all through a build, and in the same places on every run.
DYING_BUILDS = """
import os, signal, sys
from omni_memory import Project
import omni_memory.jobs.graph

def die_after(calls):
    def watch(frame, event, function):
        nonlocal calls
        if event == "c_return" and function.__name__ in ("execute", "commit", "replace", "close"):
            if "omni_memory" in frame.f_code.co_filename and (calls := calls - 1) < 0:
                os.kill(os.getpid(), int(sys.argv[1]))
    sys.setprofile(watch)

for calls in range(0, 10_000, 9):
    if (pid := os.fork()) == 0:
        die_after(calls)
        Project().build(download=False)
        os._exit(0)
    if os.waitpid(pid, 0)[1] != signal.SIGKILL:
        print(calls // 9)
        break
"""


def texts(repo):
    return {memory.text for memory in repo.project.list(all=True)}


def run(repo, *command):
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True)


def test_eight_writers_one_killed_and_then_the_index_truncated(repo):
    billing(repo).project.build()
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n)], cwd=repo.path, stdout=subprocess.PIPE, text=True
        )
        for n in range(8)
    ]
    acknowledged = {writers[0].stdout.readline().strip() for _ in range(10)}
    writers[0].kill()
    for writer in writers:
        with writer:
            acknowledged.update(writer.stdout.read().split())
    repo.project.check()
    truncate_index(repo.path)

    assert len(acknowledged) >= 7 * 50 + 10
    assert acknowledged <= {memory["id"] for memory in repo.json("list", "--all")}
    assert repo.project.recall("shard 3x17", fast=True)[0].text.startswith("Shard 3x17 ")


def test_a_build_that_is_killed_at_any_point_loses_nothing(repo, tmp_path, monkeypatch):
    kept = billing(repo).project.remember("Refunds need two approvals.", files=["billing/tax.py"])
    done = run(repo, sys.executable, "-Wignore", "-c", DYING_BUILDS, str(int(signal.SIGKILL)))
    assert int(done.stdout) >= 3 and not done.stderr

    survived = texts(repo)
    assert repo.project.show(kept.id).freshness == "fresh"
    monkeypatch.setenv("OMNI_MEMORY_DIR", str(tmp_path / "clean"))
    repo.project.build()
    assert survived == texts(repo) | {kept.text}


@pytest.mark.parametrize(
    "moment",
    [
        "event == 'import' and args[0] == 'click'",
        "event == 'subprocess.Popen' and 'ls-tree' in args[1]",
    ],
    ids=["starting", "scanning"],
)
def test_ctrl_c_ends_a_build_with_one_line(repo, moment):
    billing(repo).project.remember("Refunds need two approvals.")
    script = (
        "import os, signal, sys\n"
        "def interrupt(event, args):\n"
        f"    if {moment}:\n"
        "        os.kill(os.getpid(), signal.SIGINT)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.addaudithook(interrupt)\n"
        "from omni_memory.entry import main; main()"
    )
    done = run(repo, sys.executable, "-c", script, "build")
    assert done.returncode == 1
    assert done.stderr == "omni-memory: interrupted; what was finished is kept\n"
    repo.project.build()
    assert "Refunds need two approvals." in texts(repo)


@pytest.mark.parametrize("blocks", [1, 40, 600])
def test_a_full_disk_gets_one_line_and_loses_nothing(repo, blocks):
    billing(repo).project.remember("Refunds need two approvals.")
    repo.project.build()
    before = texts(repo)
    long = "Ledger lines are kept for seven years. " + "Audits read them. " * 2000
    failures = 0
    for arguments in (["remember", long], ["build"]):
        repo.commit(files={f"{arguments[0]}.py": "def f(): pass\n" * 5000})
        done = run(repo, *full_disk(blocks), COMMAND, *arguments)
        failures += done.returncode
        assert len(done.stderr.splitlines()) == done.returncode <= 1, done.stderr
        if arguments[0] == "remember" and not done.returncode:
            before.add(long.strip())
    assert failures or blocks == 600
    repo.project.build()
    assert texts(repo) == before


def test_a_sandboxed_agent_still_remembers_and_recalls(repo):
    billing(repo).project.build()
    with read_only(repo.path / ".git"):
        done = run(repo, *UNPRIVILEGED, COMMAND, "remember", "Refunds need two approvals.")
        assert done.returncode == 0 and "inbox" in done.stderr
        found = run(repo, *UNPRIVILEGED, COMMAND, "recall", "refund approvals", "--json")
        assert json.loads(found.stdout)[0]["text"] == "Refunds need two approvals."
        repo.write({"new.py": "NEW = 1\n"})
        refused = run(repo, *UNPRIVILEGED, COMMAND, "build")
        assert refused.returncode == 1 and len(refused.stderr.splitlines()) == 1
    repo.project.build()
    repo.git("clean", "-xfdq")
    assert "Refunds need two approvals." in texts(repo)


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_database_is_mended_whole(repo, seed):
    billing(repo).project.remember("Refunds need two approvals.", lock=True)
    repo.project.build()
    before = texts(repo)
    damage(repo.path / ".git/omni-memory/memory.duckdb", random.Random(seed))
    repo.project.validate(repair=True)
    repo.git("clean", "-xfdq")
    repo.project.build()
    assert texts(repo) == before
