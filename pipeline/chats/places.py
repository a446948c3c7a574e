"""The code that a statement is about. Only files of this repository that git sees can be named."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from omni_memory.pipeline.chats.findings import names_in, paths_in
from omni_memory.pipeline.transcripts.finding import worktree_of
from omni_memory.query.reader import Reader
from omni_memory.workspace import git
from omni_memory.workspace.checkout import FOLDER, Checkout

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Anchor

MAX_ANCHORS = 3
#: How many of a text's names and paths are looked up.
_MAX_TRIED = 20
_MAX_PATH = 1000


class Places:
    """Reads names as they were meant in the folder `cwd`, which may lie in another worktree."""

    def __init__(self, checkout: Checkout, reader: Reader, cwd: str = "") -> None:
        self.checkout, self.reader = checkout, reader
        root = worktree_of(checkout, cwd)
        self._root = root or checkout.root
        self._cwd = cwd if root else checkout.root
        self._files: dict[str, str | None] = {}

    def anchors(self, text: str, about: str = "", edited: Sequence[str] = ()) -> "list[Anchor]":
        """Anchor to what the text names or, failing that, to what was discussed or edited."""
        named, changed = self.files(paths_in(text)[:_MAX_TRIED]), self.files(edited)
        discussed = self.files(paths_in(about)[:_MAX_TRIED])
        near = {*named, *changed, *discussed}
        symbols = self._symbols(text, near) or self._symbols(about, near)[:1]
        if not symbols and not named:
            named = changed if 0 < len(changed) <= MAX_ANCHORS else discussed[:1]
        held = {anchor["path"] for anchor in symbols}
        whole: list[Anchor] = [{"path": path, "symbol": None} for path in named if path not in held]
        return [*symbols, *whole][:MAX_ANCHORS]

    def files(self, paths: Iterable[str]) -> list[str]:
        """Return those that are files of this repository, as git names them."""
        wanted = list(dict.fromkeys(paths))
        self._files |= {path: self._file(path) for path in wanted if path not in self._files}
        return list(dict.fromkeys(found for path in wanted if (found := self._files[path])))

    def _symbols(self, text: str, near: set[str]) -> "list[Anchor]":
        found: dict[tuple[str, str], None] = {}
        for name in names_in(text)[:_MAX_TRIED]:
            places = {(row["path"], row["symbol"]) for row in self.reader.definitions(name)}
            if len(places) > 1:
                places = {place for place in places if place[0] in near}
            if len(places) == 1:
                found[places.pop()] = None
        return [{"path": path, "symbol": symbol} for path, symbol in found]

    def _file(self, named: str) -> str | None:
        if "\0" in named or len(named) > _MAX_PATH:
            return None
        for base in (self._cwd, self._root):
            folder, name = os.path.split(os.path.join(base, named))
            full = os.path.join(os.path.realpath(folder), name)
            root = next((r for r in (self._root, self.checkout.root) if _holds(r, full)), None)
            path = os.path.relpath(full, root).replace(os.sep, "/") if root else None
            if path and self._is_seen(path):
                return path
        return None

    def _is_seen(self, path: str) -> bool:
        if path.startswith(FOLDER + "/") or not os.path.isfile(
            os.path.join(self.checkout.root, path)
        ):
            return False
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", path)
        return bool(self.reader.blob(path) or git.fields(self.checkout.root, *listing))


def _holds(root: str, path: str) -> bool:
    return path.startswith(os.path.join(root, ""))
