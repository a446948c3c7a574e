"""Finding work again after a squash, rebase or cherry-pick has given it new commits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from omni_memory.workspace.branches import commits
from omni_memory.workspace.branches.commits import Commit, Span

#: Fewer changed lines than this could turn up in a larger commit by chance.
_DISTINCT_LINES = 3
#: How much must survive of work that a commit names, whose conflicts may have been resolved.
_SURVIVING = 0.5
#: A commit that does not name the work must share this many lines with it, and this part of the
#: lines of both. That is what a reviewer's last touches, made on the forge, leave.
_MANY_LINES, _NEARLY_ALL = 20, 0.9
_DECORATION = re.compile(r"^[\s*-]+|\s*\([#!]\d+\)\s*$|\s+$")


class Work(NamedTuple):
    """What a branch did from `start` to `tip`, and its commits less the merges."""

    start: str
    tip: str
    commits: tuple[Commit, ...]

    @property
    def span(self) -> Span:
        return self.start, self.tip


class Copy(NamedTuple):
    how: str
    #: The last of the commits that hold the work.
    commit: Commit


class Finder:
    """Looks for each of `works` among `targets`, which are newest first.

    Only commits that touch every path of a piece of work are read, so few diffs are made.
    """

    def __init__(self, root: str, works: list[Work], targets: Iterable[Commit]) -> None:
        self.root = root
        self.targets = [commit for commit in targets if len(commit.parents) == 1]
        pieces = {span for work in works for span in _pieces(work)}
        self.files = commits.changed_files(root, [*pieces, *(c.span for c in self.targets)])
        self.touching: dict[str, set[int]] = defaultdict(set)
        for n, commit in enumerate(self.targets):
            for path in self.files[commit.span]:
                self.touching[path].add(n)
        wanted = [
            span
            for work in works
            for piece in _pieces(work)
            for other in self._candidates(work, piece)
            for span in (piece, other.span)
        ]
        self.lines = commits.changed_lines(root, wanted)

    def paths(self, work: Work) -> set[str]:
        return {path for span in _pieces(work) for path in self.files[span]}

    def copies(self, work: Work) -> Iterator[Copy]:
        """Yield each commit that holds the whole of the work, or completes a copy of it."""
        for commit in self._holders(work, work.span, work.commits):
            picked = len(work.commits) == 1 and commit.subject == work.commits[0].subject
            yield Copy("cherry-pick" if picked else "squash", commit)
        steps = [commit for commit in work.commits if self.files[commit.span]]
        found = [self._holders(work, s.span, (s,)) for s in steps] if len(work.commits) > 1 else []
        picks = {commit.id: commit for holders in found for commit in holders}
        for last in (c for c in self.targets if c.id in picks) if all(found) else ():
            others = [[c for c in holders if self._leads(c, last)] for holders in found]
            if all(others):
                taken = {holders[0].id for holders in others}
                in_a_row = sum(picks[id_].parents[0] not in taken for id_ in taken) == 1
                yield Copy("rebase" if in_a_row else "cherry-pick", last)
        if not found or not all(found):
            yield from (Copy("squash", commit) for commit in self._finishers(work, picks))

    def _finishers(self, work: Work, picks: dict[str, Commit]) -> Iterator[Commit]:
        """Yield the squashes of what was left, after some commits or files had gone ahead."""
        files, own = self.files[work.span], {commit.id for commit in work.commits}
        touching = sorted({n for path in files for n in self.touching.get(path, ())}, reverse=True)
        near = [self.targets[n] for n in touching if self.targets[n].id not in own]
        same = (c for c in near if not files.items().isdisjoint(self.files[c.span].items()))
        if not (ahead := picks | {commit.id: commit for commit in same}) or len(near) < 2:
            return
        unread = {work.span, *(commit.span for commit in near)} - self.lines.keys()
        self.lines |= commits.changed_lines(self.root, unread)
        ours = self.lines[work.span]
        for commit in near:
            theirs = self.lines[commit.span]
            missing, brought = ours - theirs, ours & theirs
            if not missing or not (brought == theirs or len(brought) >= _DISTINCT_LINES):
                continue
            parts = [c for c in ahead.values() if missing & self.lines.get(c.span, set())]
            if brought and missing <= set().union(*(self.lines[c.span] for c in parts)):
                apart = commits.between(self.root, [c.id for c in parts], [commit.id])
                inherited = commits.contains(self.root, [work.tip], commit.id)
                before = (self.lines[c.span] for c in parts if c.id not in apart)
                if not inherited and missing <= set().union(*before):
                    yield commit

    def _leads(self, commit: Commit, last: Commit) -> bool:
        return commit is last or commits.contains(self.root, [last.id], commit.id)

    def _candidates(self, work: Work, piece: Span) -> list[Commit]:
        """Return the commits that touch all of a piece's paths, oldest first."""
        own = {commit.id for commit in work.commits}
        each = [self.touching.get(path, set()) for path in self.files[piece]]
        shared = sorted(set.intersection(*each), reverse=True) if each else []
        return [self.targets[n] for n in shared if self.targets[n].id not in own]

    def _holders(self, work: Work, piece: Span, made_by: tuple[Commit, ...]) -> list[Commit]:
        return [
            commit
            for commit in self._candidates(work, piece)
            if self._holds(commit, piece, made_by)
            and not commits.contains(self.root, [work.tip], commit.id)
        ]

    def _holds(self, commit: Commit, piece: Span, made_by: tuple[Commit, ...]) -> bool:
        if self.files[piece].items() <= self.files[commit.span].items():
            return True
        if made_by and all(step.id in commit.message for step in made_by):
            return True
        ours, theirs = self.lines[piece], self.lines[commit.span]
        if not ours:
            return False
        named = _names(commit, made_by)
        if ours <= theirs:
            return named or ours == theirs or len(ours) >= _DISTINCT_LINES
        shared = ours & theirs
        if named:
            return len(shared) > _SURVIVING * len(ours)
        steps = (ours & self.lines.get(step.span, ours - theirs) for step in made_by)
        is_retouched = len(shared) >= max(_MANY_LINES, _NEARLY_ALL * len(ours | theirs))
        return is_retouched and all(lines & shared for lines in steps if lines)


def _pieces(work: Work) -> list[Span]:
    return [work.span, *(commit.span for commit in work.commits)]


def _names(commit: Commit, steps: tuple[Commit, ...]) -> bool:
    """Whether a message lists the subject of every step, as git and the forges write a squash."""
    said = Counter(_DECORATION.sub("", line[:200]) for line in commit.message.split("\n"))
    return bool(steps) and Counter(_DECORATION.sub("", s.subject[:200]) for s in steps) <= said
