"""The text of pinned code, and the short diff that shows what became of it."""

import os
import time
from collections.abc import Container, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from omni_memory.pipeline.parsing.outline import unify
from omni_memory.pipeline.staleness.likeness import cut, skeleton
from omni_memory.workspace import clock, git
from omni_memory.workspace.blobs import MAX_FILE_BYTES
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes, write_atomic
from omni_memory.workspace.redact import MARK, redact

if TYPE_CHECKING:
    from omni_memory.pipeline.staleness.worktree import Worktree
    from omni_memory.schemas.memory import Anchor

DIFF_LINES = 12
_LINE_LENGTH = 120
#: Lines compared from the first that differs, which bounds the cost for a large file.
_WINDOW = 80
_FOLDER = "pinned"


def keep_uncommitted(tree: "Worktree", anchors: "Sequence[Anchor]") -> None:
    """Copy pinned code that git does not hold, as it may be edited again before any commit."""
    checkout = tree.checkout
    store = checkout.store_dir if checkout.token() else checkout.common_dir
    if not anchors or not os.access(store, os.W_OK):
        return
    held = git.blob_sizes(checkout.root, (anchor["blob"] or "" for anchor in anchors))
    for anchor in anchors:
        file = tree.file(anchor["path"])
        if file and file.blob not in held and _is_text(file.content):
            checkout.prepare()
            os.makedirs(checkout.in_store(_FOLDER), exist_ok=True)
            code = cut(unify(file.content), anchor.get("line"), anchor.get("end_line"))
            path = checkout.in_store(_FOLDER, anchor["fingerprint"] or "")
            write_atomic(path, redact(code.decode(errors="replace")))


def kept(checkout: Checkout, fingerprint: str) -> bytes | None:
    return read_bytes(checkout.in_store(_FOLDER, fingerprint))


def discard(checkout: Checkout, keep: Container[str]) -> int:
    """Delete and count the other copies. A recent one may be of a memory still being written."""
    folder, before = checkout.in_store(_FOLDER), time.time() - clock.DAY
    names = os.listdir(folder) if os.path.isdir(folder) else []
    unused = (os.path.join(folder, name) for name in names if name not in keep)
    old = [path for path in unused if os.path.getmtime(path) < before]
    for path in old:
        os.remove(path)
    return len(old)


def short_diff(old: bytes, new: bytes) -> str | None:
    """Show the first changed lines with one line around each run, and no secret."""
    if not _is_text(old) or not _is_text(new):
        return None
    # A key can only be recognised whole, and a kept copy is already redacted.
    secret = any(word in code for word in (b"PRIVATE KEY", MARK.encode()) for code in (old, new))
    before, after = _lines(old, secret), _lines(new, secret)
    pairs = enumerate(zip(before, after, strict=False))
    same = next((n for n, (one, other) in pairs if one != other), min(len(before), len(after)))
    start = max(same - 1, 0)
    shown = _changes(_window(before, start), _window(after, start))
    lines = [line[:_LINE_LENGTH] for line in shown[:DIFF_LINES]]
    return redact("\n".join(lines + ["…"] * (len(shown) > DIFF_LINES))) if lines else None


def _is_text(content: bytes) -> bool:
    return len(content) <= MAX_FILE_BYTES and b"\0" not in content


def _lines(code: bytes, secret: bool) -> list[str]:
    """Leave out blank lines and the definition's own indentation."""
    text = code.decode(errors="replace")
    lines = [
        line for line in map(str.rstrip, (redact(text) if secret else text).split("\n")) if line
    ]
    margin = lines[0].removesuffix(lines[0].lstrip()) if lines else ""
    return [line.removeprefix(margin) for line in lines] if margin else lines


def _window(lines: list[str], start: int) -> list[str]:
    window = lines[start : start + _WINDOW]
    return [redact(line) if len(line) > _LINE_LENGTH else line for line in window]


def _gist(lines: list[str]) -> bytes:
    return skeleton("\n".join(lines).encode())


def _changes(before: list[str], after: list[str]) -> list[str]:
    """Runs that differ only in comments or layout give way to those that made the memory stale."""
    groups = list(SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(1))
    real = [
        group
        for group in groups
        if _gist(before[group[0][1] : group[-1][2]]) != _gist(after[group[0][3] : group[-1][4]])
    ]
    shown: list[str] = []
    for group in real or groups:
        shown += ["…"] if shown else []
        for tag, start, end, new_start, new_end in group:
            gone, come = before[start:end], after[new_start:new_end]
            if tag == "equal":
                shown += [f"  {line}" for line in gone]
                continue
            share = DIFF_LINES // 2 - 1  # so that a long rewrite shows both of its sides
            gone = [f"- {line}" for line in gone]
            shown += [*gone[: share - 1], "…"] if come and len(gone) > share else gone
            shown += [f"+ {line}" for line in come]
    return shown
