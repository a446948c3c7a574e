"""The working tree's code as it is this moment, for writers that do not open the store."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from omni_memory.query.reader import Reader
from omni_memory.workspace.blobs import MAX_FILE_BYTES, blob_id, is_blob, read_file
from omni_memory.workspace.checkout import Checkout

if TYPE_CHECKING:
    from omni_memory.pipeline.parsing.outline import Outline


class Definition(NamedTuple):
    path: str
    symbol: str
    kind: str
    line: int
    end_line: int
    fingerprint: str
    body: str


class File(NamedTuple):
    blob: str
    content: bytes
    #: Whether the index has this very version.
    indexed: bool


class Worktree:
    """Reads and parses each file once, and takes from the index what is still true there."""

    def __init__(self, checkout: Checkout, reader: Reader) -> None:
        self.checkout, self.reader = checkout, reader
        self.commit = checkout.head()[1]
        self._outlines: dict[str, Outline | None] = {}
        self.file, self.definitions = cache(self._file), cache(self._definitions)

    def parse(self, paths: Iterable[str]) -> None:
        """Outline these files in one batch."""
        files = {path: self.file(path) for path in set(paths) - self._outlines.keys()}
        self._outlines |= dict.fromkeys(files)
        readable = {p: f for p, f in files.items() if f and len(f.content) <= MAX_FILE_BYTES}
        if readable:
            from omni_memory.pipeline.parsing.outlines import outlines

            found = outlines({path: (path, file.content) for path, file in readable.items()})
            self._outlines |= {path: made for path, made in found.items() if not made.skipped}

    def outline(self, path: str) -> "Outline | None":
        if path not in self._outlines:
            self.parse([path])
        return self._outlines[path]

    def _definitions(self, path: str) -> dict[str, Definition]:
        """Return a file's symbols by their qualified names."""
        file = self.file(path)
        if file and file.indexed and path not in self._outlines:
            rows = self.reader.definitions(path=path)
        else:
            outline = self.outline(path)
            rows = [s._asdict() | {"path": path} for s in (outline.symbols if outline else ())]
        return {
            row["symbol"]: Definition(*map(row.__getitem__, Definition._fields)) for row in rows
        }

    def _file(self, path: str) -> File | None:
        content = read_file(self.checkout, path)
        if content is None:
            return None
        blob = self.reader.blob(path)
        if blob and (is_blob(content, blob) or len(content) > MAX_FILE_BYTES):
            return File(blob, content, True)
        return File(blob_id(content, like=self.commit), content, False)
