"""Open peers, each on a scratch clone with a scratch home, no telemetry and no network."""

import shutil
import tempfile
from pathlib import Path

from measure import Results
from repositories import Subject, copy
from yardsticks.product import commit

#: The arguments of each one's first run, and of its later ones. Those found on PATH are timed.
PEERS = {
    "codegraph": ("init -i", "sync"),
    "graphify": ("update .", "update ."),
    "repowise": ("init --no-prose -y --embedder mock", None),
}


def time_peers(results: Results, source: Path) -> None:
    for name, (first, later) in PEERS.items():
        if shutil.which(name):
            with tempfile.TemporaryDirectory() as home:
                copy(source, Path(home, "repo"))
                _time_peer(results, Subject.at(Path(home, "repo")), name, first, later)


def _time_peer(
    results: Results, subject: Subject, name: str, first: str, later: str | None
) -> None:
    home = subject.path.parent
    sealed = ["unshare", "-rn", "env", f"HOME={home}", "DO_NOT_TRACK=1", name]
    results.time(f"{name}, cold", [*sealed, *first.split()], subject.path)
    if later:
        results.time(f"{name}, unchanged", [*sealed, *later.split()], subject.path)
        with (subject.path / subject.files[0]).open("a") as file:
            file.write("\n\ndef added():\n    return 1\n")
        commit(subject.path, "Add a function")
        results.time(f"{name}, one commit", [*sealed, *later.split()], subject.path)
