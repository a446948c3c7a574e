"""Anchoring a commit's memory to the symbols that its diff touched, as that commit left them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from omni_memory.pipeline.anchors import anchor_to
from omni_memory.pipeline.contents import MAX_FILE_BYTES
from omni_memory.pipeline.mining.gitlog import Change, Commit, Hunk, read_hunks
from omni_memory.pipeline.parsing.outlines import Outline, outlines
from omni_memory.workspace import git

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Anchor

MAX_FILES = 3
#: One stale anchor makes a memory stale, so it gets few.
MAX_ANCHORS = 3
#: Git would take long to compare the files of a commit that holds more than this.
_MAX_DIFF_BYTES = 20 * MAX_FILE_BYTES


class _Touch(NamedTuple):
    named: bool
    lines: int
    anchor: "Anchor"


def anchor_commits(
    root: str, work: Sequence[tuple[Commit, list[Change]]]
) -> "dict[str, list[Anchor]]":
    """Anchor each commit within the given files. Where a clone lacks a blob, the file must do."""
    blobs = {commit.id: _blobs(commit) for commit, _ in work}
    sizes = git.blob_sizes(root, (blob for own in blobs.values() for blob in own))
    readable = {
        id_
        for id_, own in blobs.items()
        if all(blob in sizes for blob in own) and sum(sizes[b] for b in own) <= _MAX_DIFF_BYTES
    }
    hunks = read_hunks(root, readable)
    chosen = {
        (commit.id, change): hunks[commit.id, change.blob]
        for commit, changes in work
        for change in _main_files(commit, changes, hunks)
        if sizes[change.blob] <= MAX_FILE_BYTES
    }
    touches = _touches(root, chosen, {commit.id: commit.message for commit, _ in work})
    return {
        commit.id: _best(touches.get(commit.id, []))
        if commit.id in readable
        else [{"path": change.path, "symbol": None} for change in changes[:MAX_ANCHORS]]
        for commit, changes in work
    }


def _blobs(commit: Commit) -> list[str]:
    return [blob for c in commit.changes for blob in (c.before, c.blob) if blob.strip("0")]


def _main_files(
    commit: Commit, changes: list[Change], hunks: Mapping[tuple[str, str], list[Hunk]]
) -> list[Change]:
    words = set(re.findall(r"\w+", commit.message.lower()))

    def weight(change: Change) -> tuple[bool, int]:
        stem = change.path.rpartition("/")[2].partition(".")[0].lower()
        return stem in words, sum(count or 1 for _, count in hunks[commit.id, change.blob])

    edited = [c for c in changes if (commit.id, c.blob) in hunks and c.blob.strip("0")]
    return sorted(edited, key=weight, reverse=True)[:MAX_FILES]


def _touches(
    root: str, chosen: Mapping[tuple[str, Change], list[Hunk]], messages: Mapping[str, str]
) -> dict[str, list[_Touch]]:
    contents = git.read_blobs(root, (change.blob for _, change in chosen))
    parsed = outlines({key: (key[1].path, contents[key[1].blob]) for key in chosen})
    found: dict[str, list[_Touch]] = {}
    for (commit, change), hunks in chosen.items():
        lines = _changed_lines(contents[change.blob], hunks)
        words = set(re.findall(r"\w+", messages[commit]))
        touches = _in_file(commit, change, parsed[commit, change], lines, words)
        found.setdefault(commit, []).extend(touches)
    return found


def _changed_lines(content: bytes, hunks: list[Hunk]) -> list[float]:
    """Return the lines that were written, less blank ones. Removed lines lie between two others."""
    text = content.split(b"\n")
    return sorted(
        line
        for first, count in hunks
        for line in (
            [n for n in range(first, first + count) if text[n - 1].strip()] or [first + 0.5]
        )
    )


def _in_file(
    commit: str, change: Change, outline: Outline, lines: list[float], words: set[str]
) -> list[_Touch]:
    """Return the innermost symbols that hold changed lines or, if there are none, the file."""
    touches: list[_Touch] = []
    inner: list[int] = []
    for symbol in sorted(outline.symbols, key=lambda s: s.end_line - s.line):
        count = bisect_right(lines, symbol.end_line) - bisect_left(lines, symbol.line)
        if count and not any(symbol.line <= line <= symbol.end_line for line in inner):
            inner.append(symbol.line)
            anchor = anchor_to(change.path, symbol, outline, blob=change.blob, commit=commit)
            touches.append(_Touch(_is_named(symbol.symbol, words), count, anchor))
    whole = anchor_to(change.path, None, outline, blob=change.blob, commit=commit)
    return touches or [_Touch(False, 0, whole)]


def _is_named(symbol: str, words: set[str]) -> bool:
    return symbol.rpartition(".")[2].lstrip("#") in words


def _best(touches: list[_Touch]) -> "list[Anchor]":
    """Symbols that the message names come first, then those that changed most, then whole files."""
    ranked = sorted(touches, key=lambda touch: (touch.named, touch.lines), reverse=True)
    return [touch.anchor for touch in ranked if touch.lines or not ranked[0].lines][:MAX_ANCHORS]
