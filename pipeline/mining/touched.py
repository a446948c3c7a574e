"""Anchoring a commit's memory to the symbols that its diff touched, as that commit left them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from omni_memory.pipeline.anchors import anchor_to
from omni_memory.pipeline.contents import MAX_FILE_BYTES
from omni_memory.pipeline.mining.excerpts import SMALL, Source
from omni_memory.pipeline.mining.gitlog import Change, Commit, Hunk, read_hunks
from omni_memory.pipeline.mining.roles import is_test
from omni_memory.pipeline.parsing.outline import Outline, Symbol, unify
from omni_memory.pipeline.parsing.outlines import outlines
from omni_memory.workspace import git

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Anchor

MAX_FILES = 3
#: One stale anchor makes a memory stale, so it gets few.
MAX_ANCHORS = 3
#: Of a file that was changed in more places than this, the largest changes are looked at.
MAX_HUNKS = 6
#: Git would take long to compare the files of a commit that holds more than this.
_MAX_DIFF_BYTES = 20 * MAX_FILE_BYTES
#: How much old source is held at a time.
_BATCH_BYTES = 40 * MAX_FILE_BYTES


class _Touch(NamedTuple):
    named: bool
    lines: int
    symbol: Symbol | None
    edit: "_Edit"


class _Edit:
    """One file of one commit, and the part of it that is parsed."""

    outline: Outline

    def __init__(self, commit: Commit, change: Change, content: bytes, hunks: list[Hunk]) -> None:
        self.commit, self.change = commit, change
        self.source = Source(change.path, unify(content))
        text = self.source.content.splitlines(keepends=True)
        self._starts = list(accumulate(map(len, text), initial=0))
        #: The lines that were written, less blank ones. Removed lines lie between two others.
        self._lines: list[float] = []
        for first, count in sorted(sorted(hunks, key=lambda hunk: -hunk[1])[:MAX_HUNKS]):
            written = enumerate(text[first - 1 : first - 1 + count], first)
            self._lines += [n for n, line in written if line.strip()] or [first + 0.5]
        offsets = [self._start(int(line)) for line in self._lines]
        small = len(content) < 2 * SMALL
        self.spans = self.source.whole if small else self.source.plus([], offsets, members=True)

    def touches(self) -> list[_Touch]:
        """Return the functions and members that hold changed lines, else classes, else the file."""
        words = set(re.findall(r"\w+", self.commit.message))
        found, inner = [], list[int]()
        functions = {s.symbol for s in self.outline.symbols if s.kind in ("function", "method")}
        outer = (s for s in self.outline.symbols if s.symbol.rpartition(".")[0] not in functions)
        for symbol in sorted(outer, key=lambda s: s.end_line - s.line):
            first, last = symbol.line, symbol.end_line
            count = bisect_right(self._lines, last) - bisect_left(self._lines, first)
            if count and not any(first <= line <= last for line in inner):
                inner.append(first)
                named = symbol.symbol.rpartition(".")[2].lstrip("#") in words
                found.append(_Touch(named, count, symbol, self))
        return found or [_Touch(False, 0, None, self)]

    def widen(self, symbols: list[Symbol]) -> bool:
        """Take in more of the file if part of one of these symbols may lie outside the excerpt."""
        before = self.spans
        if before == self.source.whole:
            return False
        for symbol in symbols:
            start, end = self._start(symbol.line), self._start(symbol.end_line)
            others = self.source.namesakes(symbol.symbol, start)
            if "." in symbol.symbol and self._holds(start, end):
                self.spans = self.source.plus(self.spans, others, members=True)
            else:
                self.spans = self.source.plus(self.spans, [start, end, *others], members=False)
        return self.spans != before

    def anchor(self, symbol: Symbol | None) -> "Anchor":
        outline = self.outline if self.spans == self.source.whole else None
        blob, commit = self.change.blob, self.commit.id
        return anchor_to(self.change.path, symbol, outline, blob=blob, commit=commit)

    def _start(self, line: int) -> int:
        return self._starts[min(max(line, 1), len(self._starts)) - 1]

    def _holds(self, start: int, end: int) -> bool:
        return any(first <= start and end < last for first, last in self.spans)


def anchor_commits(
    root: str, work: Sequence[tuple[Commit, list[Change]]]
) -> "dict[str, list[Anchor]]":
    """Anchor each commit within the given files. Where a clone lacks a blob, the file must do."""
    sizes = git.blob_sizes(root, (blob for commit, _ in work for blob in _blobs(commit)))
    found: dict[str, list[Anchor]] = {}
    batches: dict[int, list[tuple[Commit, list[Change]]]] = {}
    total = 0
    for commit, changes in work:
        size = sum(sizes.get(blob, _MAX_DIFF_BYTES) for blob in _blobs(commit))
        left = [c for c in changes if c.blob.strip("0") and sizes.get(c.blob, 0) <= MAX_FILE_BYTES]
        if size < _MAX_DIFF_BYTES:
            total += size
            batches.setdefault(total // _BATCH_BYTES, []).append((commit, left))
        else:
            found[commit.id] = [
                anchor_to(c.path, None, None, blob=c.blob, commit=commit.id)
                for c in left[:MAX_ANCHORS]
            ]
    for batch in batches.values():
        found |= _anchor_batch(root, batch)
    return found


def _anchor_batch(root: str, work: list[tuple[Commit, list[Change]]]) -> "dict[str, list[Anchor]]":
    hunks = read_hunks(root, [commit.id for commit, _ in work])
    chosen = [(commit, c) for commit, changes in work for c in _main_files(commit, changes, hunks)]
    contents = git.read_blobs(root, (change.blob for _, change in chosen))
    edits = [_Edit(commit, c, contents[c.blob], hunks[commit.id, c.blob]) for commit, c in chosen]
    by_commit: dict[str, list[_Edit]] = {commit.id: [] for commit, _ in work}
    for edit in edits:
        by_commit[edit.commit.id].append(edit)
    _parse(edits)
    best = {id_: _best(own) for id_, own in by_commit.items()}
    wider = [
        edit
        for edit in edits
        if edit.widen([t.symbol for t in best[edit.commit.id] if t.edit is edit and t.symbol])
    ]
    _parse(wider)
    return {
        id_: [touch.edit.anchor(_again(touch)) for touch in touches]
        for id_, touches in best.items()
    }


def _parse(edits: list[_Edit]) -> None:
    sources = {edit: (edit.change.path, edit.source.text(edit.spans)) for edit in edits}
    for edit, outline in outlines(sources).items():
        edit.outline = outline


def _again(touch: _Touch) -> Symbol | None:
    """Return a touched symbol as the latest parse of its file has it."""
    name = touch.symbol and touch.symbol.symbol
    return next((s for s in touch.edit.outline.symbols if s.symbol == name), None)


def _blobs(commit: Commit) -> list[str]:
    return [blob for c in commit.changes for blob in (c.before, c.blob) if blob.strip("0")]


def _main_files(
    commit: Commit, changes: list[Change], hunks: Mapping[tuple[str, str], list[Hunk]]
) -> list[Change]:
    words = set(re.findall(r"\w+", commit.message.lower()))

    def weight(change: Change) -> tuple[bool, int]:
        stem = change.path.rpartition("/")[2].partition(".")[0].lower()
        return stem in words, sum(count or 1 for _, count in hunks[commit.id, change.blob])

    edited = [change for change in changes if (commit.id, change.blob) in hunks]
    return sorted(edited, key=weight, reverse=True)[:MAX_FILES]


def _best(edits: list[_Edit]) -> list[_Touch]:
    """Symbols that the message names come first, then those that changed most, then whole files."""
    touches = (touch for edit in edits for touch in edit.touches())
    ranked = sorted(touches, key=lambda touch: (touch.named, touch.lines), reverse=True)
    ranked = [touch for touch in ranked if not _is_incidental(touch)] or ranked
    return [touch for touch in ranked if touch.symbol or not ranked[0].symbol][:MAX_ANCHORS]


def _is_incidental(touch: _Touch) -> bool:
    name = touch.symbol and touch.symbol.symbol
    return name in ("__all__", "__version__") or is_test(touch.edit.change.path, name)
