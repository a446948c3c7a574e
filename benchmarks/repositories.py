"""The repositories that are timed: generated ones, copies of real ones, and memories for both."""

import json
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from yardsticks.product import git

_NOUNS = """account batch cache cursor digest export gateway header index invoice ledger lease
message order parser payment queue quota report router schema session shard socket tenant token
upload webhook worker zone""".split()  # noqa: SIM905
_FAULTS = ("timed out", "lost rows", "leaked a lock", "ran twice", "went stale", "deadlocked")
_FUNCTIONS = 6


@dataclass
class Subject:
    """A repository, with what to ask of it."""

    path: Path
    #: Python files of middling size, and commit subjects to use as texts and queries.
    files: list[str]
    sentences: list[str]

    @classmethod
    def at(cls, path: Path) -> "Subject":
        files = sorted(
            git(path, "ls-files", "*.py").split(), key=lambda f: (path / f).stat().st_size
        )
        subjects = git(path, "log", "--no-merges", "-n", "70000", "--format=%s").splitlines()
        sentences = [s for s in dict.fromkeys(subjects) if len(s.split()) > 5 and s[0].isalpha()]
        return cls(path, files[len(files) * 3 // 4 :] + files[: len(files) * 3 // 4], sentences)

    def write_memories(self, file: Path, first: int, last: int) -> None:
        with file.open("w") as lines:
            for n, text, path in zip(range(first, last), cycle(self.sentences), cycle(self.files)):
                memory = {"text": f"{text} (ticket {n})", "anchors": [{"path": path}]}
                lines.write(json.dumps(memory) + "\n")


def copy(source: Path, path: Path) -> None:
    git(path.parent, "clone", "-q", "--shared", "--single-branch", str(source.resolve()), str(path))


def generate(path: Path, files: int, commits: int) -> None:
    """Make a Python project in which each commit edits one file, and one in ten says why."""
    git(path.parent, "init", "-q", "-b", "main", str(path))
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=path, stdin=subprocess.PIPE
    ) as load:
        assert load.stdin
        load.stdin.writelines(part.encode() for part in _history(files, commits))
    git(path, "reset", "-q", "--hard")


def _history(files: int, commits: int) -> Iterator[str]:
    rng = random.Random(0)
    for n in range(commits):
        one, other, third = rng.sample(_NOUNS, 3)
        message = f"Change how the {one} hands a {other} to the {third}"
        if n % 10 == 0:
            message += (
                f"\n\nThe {one} {rng.choice(_FAULTS)} after {n % 977} retries, because the "
                f"{other} was read before the {third} had been saved."
            )
        when = 1_600_000_000 + 600 * n
        yield f"commit refs/heads/main\ncommitter Test <test@example.invalid> {when} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        for file in [rng.randrange(files)] if n else range(files):
            path, source = _module(file).replace(".", "/"), _source(file, files, n)
            yield f"M 100644 inline {path}.py\ndata {len(source)}\n{source}\n"


def _module(file: int) -> str:
    return f"{_NOUNS[file % 30]}.{_NOUNS[file // 30 % 30]}.part{file}"


def _source(file: int, files: int, version: int) -> str:
    used, noun = (file * 31 + 7) % files, _NOUNS[file % 29]
    lines = [f"from {_module(used)} import step_{used}_0", ""]
    for n in range(_FUNCTIONS):
        lines += ["", f"def step_{file}_{n}({noun}):"]
        if n == 1 and file % 10 == 0:
            lines.append(
                f"    # The {noun} must be copied first, because step_{used}_0 changes it."
            )
        lines += [f"    return step_{used}_0({noun}) + {version if n == 3 else n}", ""]
    return "\n".join(lines)
