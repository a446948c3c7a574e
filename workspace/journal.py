"""Append-only, numbered and synced logs of JSON entries. A write is acknowledged once it is here.

The first line names the journal's format and epoch. The epoch changes only when entries are
deleted, which tells readers that their position no longer holds. Every other line is a checksum,
a space and one entry, so a line that a crash tore or a disk spoiled is known and passed over.
"""

from __future__ import annotations

import json
import os
from binascii import crc32

from omni_memory.workspace import clock
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import write_atomic
from omni_memory.workspace.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import BinaryIO

    from omni_memory.schemas.entries import Entry

    #: An epoch, and a byte offset within it.
    Position = tuple[str, int]

FORMAT = 1
START = ("", 0)


class Journal:
    def __init__(self, path: str) -> None:
        self.path = path

    def lock(self, timeout: float | None = None) -> Lock:
        """Hold this around a `read` and a `write` that must be one step."""
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        return Lock(self.path + ".lock", timeout)

    def append(self, entries: Iterable[Entry], timeout: float | None = None) -> list[Entry]:
        """Number, date and sync the entries, and return them as written."""
        with self.lock(timeout):
            return self.write(entries)

    def write(self, entries: Iterable[Entry]) -> list[Entry]:
        """As `append`, for a caller that holds the lock. A failed write leaves nothing behind."""
        if not os.path.exists(self.path) or not os.path.getsize(self.path):
            self._restart([])
        with open(self.path, "r+b", buffering=0) as file:
            self._epoch(file)
            size = file.seek(0, os.SEEK_END)
            last, whole = _last_number(file, size)
            now = clock.stamp()
            written = [
                {"uid": os.urandom(8).hex(), "at": now} | entry | {"n": n}
                for n, entry in enumerate(entries, last + 1)
            ]
            data = memoryview((b"" if whole else b"\n") + b"".join(map(_encode, written)))
            try:
                file.seek(size)
                while data:
                    data = data[file.write(data) :]
                os.fsync(file.fileno())
            except OSError as error:
                file.truncate(size)
                self._mark_cut(file)
                raise OSError(error.errno, error.strerror, self.path) from None
        return written

    def read(self, since: Position = START) -> tuple[list[Entry], Position]:
        """Return the entries after `since`, or all if it no longer holds, and the new position."""
        if not os.path.exists(self.path):
            return [], START
        with open(self.path, "rb") as file:
            epoch = self._epoch(file)
            holds = since[0] == epoch and since[1] <= os.fstat(file.fileno()).st_size
            offset = file.seek(since[1] if holds else 0)
            data = file.read()
        data = data[: data.rfind(b"\n") + 1]
        return decode(data), (epoch, offset + len(data))

    def position(self) -> Position:
        """Return where the journal ends."""
        if not os.path.exists(self.path):
            return START
        with open(self.path, "rb") as file:
            return self._epoch(file), os.fstat(file.fileno()).st_size

    def damaged_lines(self) -> int:
        if not os.path.exists(self.path):
            return 0
        with open(self.path, "rb") as file:
            file.readline()
            return sum(_decode(line.rstrip(b"\n")) is None for line in file)

    def rewrite(self, change: Callable[[list[Entry]], Iterable[Entry]]) -> None:
        """Start a new epoch that holds what `change` makes of the entries."""
        with self.lock():
            now = clock.stamp()
            self._restart(
                {"uid": os.urandom(8).hex(), "at": now} | entry | {"n": n}
                for n, entry in enumerate(change(self.read()[0]), 1)
            )

    def _restart(self, entries: Iterable[Entry]) -> None:
        write_atomic(self.path, encode(entries), sync=True)

    def _mark_cut(self, file: BinaryIO) -> None:
        """Change the epoch in place, since a reader may have passed the point that was cut."""
        file.seek(0)
        if len(file.readline(200)) == len(header := _header()):
            file.seek(0)
            file.write(header)

    def _epoch(self, file: BinaryIO) -> str:
        words = file.readline(200).decode(errors="replace").split()
        if len(words) != 3 or words[0] != "omni-memory-journal":
            return "damaged"
        if words[1].isdecimal() and int(words[1]) > FORMAT:
            raise OmniError(f"{self.path} was written by a newer omni-memory; upgrade to open it")
        return words[2]


def encode(entries: Iterable[Entry]) -> bytes:
    """Return the content of a journal with these entries."""
    return _header() + b"".join(map(_encode, entries))


def decode(content: bytes) -> list[Entry]:
    return [entry for line in content.splitlines() if (entry := _decode(line))]


def _header() -> bytes:
    return f"omni-memory-journal {FORMAT} {os.urandom(8).hex()}\n".encode()


def _encode(entry: Entry) -> bytes:
    body = json.dumps(entry, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    return b"%08x %s\n" % (crc32(body), body)


def _decode(line: bytes) -> Entry | None:
    if line[:9] != b"%08x " % crc32(line[9:]) or len(line) == 9:
        return None
    entry: Entry = json.loads(line[9:])
    return entry


def _last_number(file: BinaryIO, size: int) -> tuple[int, bool]:
    """Return the last sound entry's number, and whether the file ends in a whole line."""
    span = 4096
    while True:
        file.seek(max(0, size - span))
        tail = file.read()
        last = next(filter(None, map(_decode, reversed(tail.splitlines()))), None)
        if last or span >= size:
            return last["n"] if last else 0, tail.endswith(b"\n")
        span *= 8
