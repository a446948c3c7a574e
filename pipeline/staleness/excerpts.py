"""The text of pinned code, and the short diff that shows what became of it."""

import os
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from omni_memory.workspace import git
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes, write_atomic
from omni_memory.workspace.redact import redact

if TYPE_CHECKING:
    from omni_memory.pipeline.staleness.worktree import Worktree
    from omni_memory.schemas.memory import Anchor

DIFF_LINES = 12
_LINE_LENGTH = 120
#: Lines compared after the first that differs, which bounds the cost for a large file.
_WINDOW = 120
_FOLDER = "pinned"


def cut(content: bytes, line: int | None = None, end_line: int | None = None) -> bytes:
    """Return the lines of a symbol or, with none given, the whole file."""
    return (
        b"\n".join(content.split(b"\n", end_line)[line - 1 : end_line])
        if line and end_line
        else content
    )


def keep_uncommitted(tree: "Worktree", anchors: "Sequence[Anchor]") -> None:
    """Copy pinned code that git does not hold, as it may be edited again before any commit."""
    checkout = tree.checkout
    if not anchors or not os.access(checkout.common_dir, os.W_OK):
        return
    held = git.blob_sizes(checkout.root, (anchor["blob"] or "" for anchor in anchors))
    for anchor in anchors:
        file = tree.file(anchor["path"])
        if file and file.outline and file.blob not in held:
            checkout.prepare()
            os.makedirs(checkout.in_store(_FOLDER), exist_ok=True)
            code = cut(file.content, anchor.get("line"), anchor.get("end_line"))
            path = checkout.in_store(_FOLDER, anchor["fingerprint"] or "")
            write_atomic(path, redact(code.decode(errors="replace")))


def kept(checkout: Checkout, fingerprint: str) -> bytes | None:
    return read_bytes(checkout.in_store(_FOLDER, fingerprint))


def short_diff(old: bytes, new: bytes) -> str | None:
    """Show the first changed lines, each run with one line before it. Indentation is ignored."""
    before, after = _lines(old), _lines(new)
    same = 0
    while same < min(len(before), len(after)) and before[same].strip() == after[same].strip():
        same += 1
    start = max(same - 1, 0)
    cut_short = max(len(before), len(after)) > start + _WINDOW
    before, after = before[start : start + _WINDOW], after[start : start + _WINDOW]
    shown = _changes(before, after, str.strip) or _changes(
        _lines(old)[:_WINDOW], _lines(new)[:_WINDOW], str
    )
    more = ["…"] if cut_short or len(shown) > DIFF_LINES else []
    return "\n".join([line[:_LINE_LENGTH] for line in shown[:DIFF_LINES]] + more) or None


def _lines(code: bytes) -> list[str]:
    return [line.rstrip() for line in code.decode(errors="replace").split("\n") if line.strip()]


def _changes(before, after, key):
    return []
