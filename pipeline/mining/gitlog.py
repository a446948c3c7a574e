"""Commits and their changed lines, read with git's plumbing so that no user setting alters them."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from omni_memory.workspace import git
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes

#: A run of changed lines: its first line and its length, which is 0 where lines only went.
Hunk = tuple[int, int]

_DIFF = ("diff-tree", "--stdin", "-r", "--root")
_PATCH = re.compile(
    rb"\n(?:([0-9a-f]{40,64})(?=\n)|index [0-9a-f]+\.\.([0-9a-f]+)|@@ -\S+ \+(\d+)(?:,(\d+))? @@)"
)
_LAST_SECOND = 253_402_300_799


@dataclass(frozen=True)
class Change:
    """A file as a commit left it. A blob id of zeros stands for no file."""

    path: str
    before: str
    blob: str


@dataclass
class Commit:
    id: str
    merge: bool
    seconds: int
    author: str
    email: str
    message: str
    changes: list[Change] = field(default_factory=list)


def shallow_edge(checkout: Checkout) -> set[str]:
    """Return the commits at which a shallow clone ends, each of which seems to add every file."""
    return set((read_bytes(os.path.join(checkout.common_dir, "shallow")) or b"").decode().split())


def newest(root: str, tip: str, limit: int) -> list[list[str]]:
    """Return each of the newest commits followed by its parents, newest first."""
    listing = git.text(root, "rev-list", "--parents", f"--max-count={limit}", tip, "--")
    return [line.split() for line in listing.splitlines()]


def read_commits(root: str, ids: Collection[str], *, changes: bool = True) -> Iterator[Commit]:
    layout = "--format=%H%n%P%n%at%n%an%n%ae%n%B"
    command = (*_DIFF, "--always", "--no-renames") if changes else ("log", "--stdin", "--no-walk")
    tokens = iter(git.fields(root, *command, "-z", layout, stdin=_lines(ids)))
    commit = None
    for token in tokens:
        if commit and token.lstrip("\n").startswith(":"):
            _, mode, before, blob, _ = token.split()
            path = next(tokens)
            if mode.startswith(("100", "000")):
                commit.changes.append(Change(path, before, blob))
            continue
        if commit:
            yield commit
        id_, parents, seconds, author, email, message = token.lstrip("\n").split("\n", 5)
        at = min(int(seconds), _LAST_SECOND) if seconds.isdigit() else 0
        commit = Commit(id_, " " in parents, at, author, email, message)
    if commit:
        yield commit


def read_hunks(root: str, ids: Collection[str]) -> dict[tuple[str, str], list[Hunk]]:
    """Return the changed lines of each commit and blob, less renames and changes of spacing."""
    if not ids:
        return {}
    patch = ("-p", "-U0", "-M", "-w", "--full-index", "--no-ext-diff", "--no-textconv")
    found: dict[tuple[str, str], list[Hunk]] = {}
    commit = blob = ""
    for match in _PATCH.finditer(b"\n" + git.run(root, *_DIFF, *patch, stdin=_lines(ids)).stdout):
        if match[1]:
            commit = match[1].decode()
        elif match[2]:
            blob = match[2].decode()
        else:
            found.setdefault((commit, blob), []).append((int(match[3]), int(match[4] or 1)))
    return found


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{id_}\n" for id_ in ids).encode()
