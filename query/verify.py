"""Checking a few memories against the working tree as they are served, without parsing."""

from __future__ import annotations

import os

from omni_memory.workspace.blobs import MAX_FILE_BYTES, blob_ids, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Anchor, Change, Memory
    from omni_memory.workspace.checkout import Checkout

#: How an anchor's file stands: as when pinned, as at the last check, different, or not there.
_PINNED, _CHECKED, _EDITED, _GONE = "pinned", "checked", "edited", "gone"


def verified(reader: Reader, memories: Iterable[Memory]) -> list[Memory]:
    """Correct each memory's freshness for what was edited, deleted or reverted since its check."""
    if reader.checkout is None:
        return list(memories)
    tree = _Tree(reader, reader.checkout)
    return [_verify(memory, tree) if memory.anchors else memory for memory in memories]


def _verify(memory: Memory, tree: _Tree) -> Memory:
    checked = memory.id not in tree.reader.unchecked
    states = [tree.state(anchor, checked) for anchor in memory.anchors]
    if _GONE in states and memory.stale_reason != "removed":
        anchor = memory.anchors[states.index(_GONE)]
        change: Change = {
            "path": anchor["path"],
            "symbol": anchor["symbol"],
            "commit": None,
            "diff": None,
        }
        return memory.replace(freshness="stale", stale_reason="removed", change=change)
    if memory.freshness != "stale":
        return memory.replace(freshness="unverified") if _EDITED in states else memory
    if set(states) == {_PINNED} and memory.stale_reason != "caller_changed":
        return memory.replace(freshness="fresh", stale_reason=None, change=None)
    if _EDITED in states and memory.stale_reason == "caller_changed":
        return memory.replace(freshness="unverified", stale_reason=None, change=None)
    return memory


class _Tree:
    """The working tree, each file of which is read once for a reader."""

    def __init__(self, reader: Reader, checkout: Checkout) -> None:
        self.reader, self._checkout = reader, checkout
        self._blobs = reader.hashed

    def state(self, anchor: Anchor, checked: bool) -> str:
        path = anchor["path"]
        if not os.path.lexists(os.path.join(self._checkout.root, path)):
            return self._absent(path, checked)
        if not anchor.get("fingerprint"):
            return _CHECKED if anchor["symbol"] else _PINNED
        if self._holds(path, anchor.get("blob")):
            return _PINNED
        if checked and (self._holds(path, self.reader.blob(path)) or self._large_and_old(path)):
            return _CHECKED
        return _EDITED

    def _absent(self, path: str, checked: bool) -> str:
        """A sparse checkout leaves out whole folders, whose files are then as HEAD has them."""
        checkout = self._checkout
        sparse = os.path.exists(os.path.join(checkout.git_dir, "info", "sparse-checkout"))
        left_out = sparse and not os.path.isdir(os.path.join(checkout.root, os.path.dirname(path)))
        if not left_out or not self.reader.blob(path):
            return _GONE
        return _CHECKED if checked and checkout.head()[1] == self.reader.head else _EDITED

    def _holds(self, path: str, blob: str | None) -> bool:
        if blob and (path, len(blob)) not in self._blobs:
            content = read_file(self._checkout, path)
            self._blobs[path, len(blob)] = set() if content is None else blob_ids(content, blob)
        return bool(blob and blob in self._blobs[path, len(blob)])

    def _large_and_old(self, path: str) -> bool:
        """A file that is too large to hash in a hook is judged by its date."""
        status = os.lstat(os.path.join(self._checkout.root, path))
        manifest = self._checkout.local("cache", "manifest.json")
        if status.st_size <= MAX_FILE_BYTES or not manifest or not os.path.exists(manifest):
            return False
        return status.st_mtime_ns < os.stat(manifest).st_mtime_ns
