"""Past a limit comes a clear refusal, in far less memory and time than the input would take."""

import os
import subprocess
import sys

import pytest

from support.repo import COMMAND
from support.samples import billing

HUGE = 4_000_000_000
#: A gigabyte of data, and twenty seconds of processor time.
CAPPED = ["sh", "-c", 'ulimit -d 1000000; ulimit -t 20; exec "$@"', "sh", COMMAND]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ulimit")


def capped(repo, *arguments, stdin=subprocess.DEVNULL):
    done = subprocess.run(
        [*CAPPED, *arguments], cwd=repo.path, stdin=stdin, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr and "MemoryError" not in done.stderr, done.stderr
    return done


def huge(path, start=b""):
    """Make a file that takes no room on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(start)
    os.truncate(path, HUGE)
    return path


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["import"], "memories.jsonl"),
        (["import"], "notes.md"),
        (["ingest"], "runbook.pdf"),
        (["backup", "--restore"], "backup.zip"),
    ],
)
def test_a_huge_file_is_refused(repo, tmp_path, arguments, name):
    done = capped(billing(repo), *arguments, huge(tmp_path / name))
    assert done.returncode and name in done.stdout + done.stderr


@pytest.mark.parametrize("arguments", [["remember", "-"], ["import", "-"], ["capture"]])
def test_endless_input_is_refused(repo, arguments):
    with open("/dev/zero") as endless:
        done = capped(billing(repo), *arguments, stdin=endless)
    assert done.returncode and len(done.stderr.splitlines()) == 1


def test_a_hook_outlives_an_endless_payload_and_a_query_a_long_one(repo):
    billing(repo).project.build()
    with open("/dev/zero") as endless:
        assert capped(repo, "hook", "claude-code", stdin=endless).returncode == 0
    assert "half-even" in capped(repo, "query", "totals round half-even " * 4000).stdout


def test_a_huge_source_file_or_shard_is_skipped(repo):
    huge(billing(repo).path / "dump.py")
    huge(repo.path / ".omni-memory/team/someone.jsonl")
    done = capped(repo, "build")
    assert done.returncode == 0 and "1 oversized" in done.stdout and "someone.jsonl" in done.stdout


def test_huge_settings_are_refused(repo):
    huge(billing(repo).path / ".omni-memory/config.toml")
    done = capped(repo, "status")
    assert done.returncode == 1 and "config.toml" in done.stderr
