"""The working tree's code as it is this moment, for writers that do not open the store."""

import os
from collections.abc import Iterable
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
    outline: "Outline | None"


def definitions_in(path: str, outline: "Outline | None") -> list[Definition]:
    return [
        Definition(path, s.symbol, s.kind, s.line, s.end_line, s.fingerprint, s.body)
        for s in (outline.symbols if outline else ())
    ]


class Worktree:
    """Reads and parses each file once, and takes from the index what is still true there."""

    def __init__(self, checkout: Checkout, reader: Reader) -> None:
        self.checkout, self.reader = checkout, reader
        self.commit = checkout.head()[1]
        self._files: dict[str, File | None] = {}
        self._definitions: dict[str, dict[str, Definition]] = {}

    def parse(self, paths: Iterable[str]) -> None:
        """Read these files in one batch."""
        contents = {path: self._read(path) for path in set(paths) - self._files.keys()}
        sources = {
            path: (path, content)
            for path, content in contents.items()
            if content is not None and len(content) <= MAX_FILE_BYTES
        }
        found = {}
        if sources:
            from omni_memory.pipeline.parsing.outlines import outlines

            found = {path: made for path, made in outlines(sources).items() if not made.skipped}
        for path, content in contents.items():
            if content is None:
                self._files[path] = None
                continue
            indexed = self.reader.blob(path)
            same = indexed and is_blob(content, indexed)
            blob = indexed if indexed and same else blob_id(content, like=self.commit)
            self._files[path] = File(blob, content, found.get(path))
            self._definitions[path] = {d.symbol: d for d in definitions_in(path, found.get(path))}

    def file(self, path: str) -> File | None:
        if path not in self._files:
            self.parse([path])
        return self._files[path]

    def definitions(self, path: str) -> dict[str, Definition]:
        """Return a file's symbols by their qualified names."""
        if path not in self._definitions:
            content = self._read(path)
            if content is not None and is_blob(content, self.reader.blob(path)):
                self._definitions[path] = {
                    row["symbol"]: Definition(*(row[name] for name in Definition._fields))
                    for row in self.reader.definitions(path=path)
                }
            else:
                self.parse([path])
        return self._definitions.get(path, {})

    def _read(self, path: str) -> bytes | None:
        """An imported anchor may name a path behind a link, which could lead anywhere."""
        folder = os.path.dirname(os.path.normpath(os.path.join(self.checkout.root, path)))
        return read_file(self.checkout, path) if os.path.realpath(folder) == folder else None
