"""A branch's own line of commits, read from its tip only as far back as a question needs."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import IO, NamedTuple

from omni_memory.pipeline.staleness.past import Past
from omni_memory.workspace import git

_LOG = ("log", "--first-parent", "-m", "--raw", "--no-abbrev", "-z", "--format=%H %ct %P")


class Commit(NamedTuple):
    id: str
    time: int
    parents: list[str]
    #: How many commits of the line come after it.
    depth: int


class Step(NamedTuple):
    """What a commit did to a file. A blob is None where there was no file."""

    commit: Commit
    old_path: str
    path: str
    before: str | None
    after: str | None


class History:
    def __init__(self, past: Past, tip: str | None) -> None:
        self._past, self._tip = past, tip
        self._steps: dict[str, list[Step]] = defaultdict(list)
        self._oldest: Commit | None = None
        self._depths: dict[str, int] = {}

    def lineage(self, path: str, since: str | None) -> Iterator[Step]:
        """Yield the steps of the file at `path` after the commit `since`, newest first."""
        steps = self._touching(path, since)
        while step := next(steps, None):
            yield step
            if step.old_path != path:
                path = step.old_path
                steps = self._touching(path, since, step.commit.depth)

    def fate(self, path: str, since: str | None) -> str | None:
        """Return where commits have moved a file that is no longer at `path`, if they did."""
        step = next(self._touching(path, since), None)
        while step and step.after and step.path != path:
            path, depth = step.path, step.commit.depth
            later = (s for s in reversed(self._steps[path]) if s.commit.depth < depth)
            step = next((s for s in later if s.path != path or not s.after), None)
            if step is None:
                return path
        return None

    @cached_property
    def staged(self) -> dict[str, str]:
        """The renames that are yet to be committed, as by `git mv`."""
        if not self._tip:
            return {}
        diff = ("diff-index", "--cached", "--diff-filter=R", "--name-status", "-z")
        fields = git.fields(self._past.root, *diff, self._renames, self._tip, "--")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    @property
    def _renames(self) -> str:
        """Finding similar files would make a partial clone fetch them."""
        return "-M100%" if self._past.partial else "-M"

    def arrival(self, commit: str) -> int | None:
        """Return the depth at which a commit joined this line, as itself or by a merge."""
        return self._depths[commit] if commit in self._depths else self._arrivals.get(commit)

    def _touching(self, path: str, since: str | None, below: int = -1) -> Iterator[Step]:
        """A commit that is not on this line, such as a rebased one, sets the bound by its time."""
        start, steps, seen = self._past.time(since) or 0, self._steps[path], 0

        def passed(commit: Commit) -> bool:
            end = self._depths.get(since or "")
            return commit.time < start if end is None else commit.depth >= end

        while True:
            while seen == len(steps):
                if (self._oldest and passed(self._oldest)) or not next(self._reading, False):
                    return
            step, seen = steps[seen], seen + 1
            if passed(step.commit):
                return
            if step.commit.depth > below:
                yield step

    @cached_property
    def _reading(self) -> Iterator[bool]:
        return self._read() if self._tip else iter(())

    def _read(self) -> Iterator[bool]:
        """Take in one more commit each time."""
        log = git.session(self._past.root, *_LOG, self._renames, self._tip or "", "--")
        fields = _fields(self._past.stack.enter_context(log)[1])
        for field in fields:
            if field.startswith(":") and self._oldest:
                _, _, before, after, status = field.split()
                old_path = next(fields)
                path = next(fields) if status[0] in "RC" else old_path
                blobs = (blob if blob.strip("0") else None for blob in (before, after))
                step = Step(self._oldest, old_path, path, *blobs)
                for name in {old_path, path}:
                    self._steps[name].append(step)
            elif field:
                yield True
                id_, time, *parents = field.split()
                self._oldest = Commit(id_, int(time), parents, len(self._depths))
                self._depths[id_] = self._oldest.depth
        yield True

    @cached_property
    def _arrivals(self) -> dict[str, int]:
        listing = git.text(self._past.root, "rev-list", "--parents", self._tip or "", "--")
        parents = {ids[0]: ids[1:] for ids in map(str.split, listing.splitlines())}
        line = [self._tip or ""]
        while parents.get(line[-1]):
            line.append(parents[line[-1]][0])
        depths: dict[str, int] = {}
        for depth in reversed(range(len(line))):
            waiting = [line[depth]]
            while waiting:
                if (commit := waiting.pop()) not in depths:
                    depths[commit] = depth
                    waiting += parents.get(commit, ())
        return depths


def _fields(output: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := os.read(output.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from (field.decode(errors="replace").removeprefix("\n") for field in whole)
