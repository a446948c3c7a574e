"""Vectors as they are published: files of fixed-size rows that only ever grow."""

import os
from collections.abc import Mapping, Sequence
from hashlib import md5
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

#: Each row's text hash, the inverse of its length, and its signed bytes.
KEYS, SCALES, ROWS = "keys", "scales", "rows"
_KEY_BYTES = 16
#: Rows are read this many at a time, which keeps them in the cache and the process small.
_CHUNK = 512
#: The rows that stand for all when their mean is taken.
_SAMPLE = 1000


def quantise(vector: Floats) -> bytes:
    return np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8).tobytes()


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def append(folder: str, hashes: Sequence[str], vectors: Sequence[bytes]) -> None:
    data = b"".join(vectors)
    rows = np.frombuffer(data, np.int8).reshape(len(vectors), -1)
    scales = 1 / np.maximum(np.linalg.norm(rows.astype(np.float32), axis=1), 1)
    contents = {KEYS: bytes.fromhex("".join(hashes)), SCALES: scales.astype("<f4").tobytes()}
    for name, content in (contents | {ROWS: data}).items():
        with open(os.path.join(folder, name), "ab") as file:
            file.write(content)


class Vectors:
    """The first `count` rows of a folder, as its listing in the manifest describes them."""

    def __init__(self, folder: str, listing: Mapping[str, Any]) -> None:
        self._folder, self._count, self._width = folder, listing["count"], listing["dimensions"]
        with open(os.path.join(folder, KEYS), "rb") as file:
            self.keys = file.read(self._count * _KEY_BYTES)
        self._starts = np.frombuffer(self.keys, "<u8")[::2]

    def mean(self) -> Floats:
        """Return the mean of a sample, which is drawn by hash so that row order does not matter."""
        sample = np.argpartition(self._starts, min(_SAMPLE, self._count) - 1)[:_SAMPLE]
        read = []
        with open(os.path.join(self._folder, ROWS), "rb", buffering=0) as file:
            for row in sorted(sample.tolist()):
                file.seek(row * self._width)
                read.append(file.read(self._width))
        rows = np.frombuffer(b"".join(read), np.int8).reshape(len(read), -1)
        mean: Floats = unit(rows.astype(np.float32)).mean(axis=0)
        return mean

    def products(self, vectors: Floats) -> Floats:
        """Return, for each of the vectors, its dot product with every row at unit length."""
        found = np.empty((len(vectors), self._count), np.float32)
        with open(os.path.join(self._folder, ROWS), "rb") as file:
            for start in range(0, self._count, _CHUNK):
                size = min(_CHUNK, self._count - start)
                rows = np.frombuffer(file.read(size * self._width), np.int8).reshape(size, -1)
                floats = rows.astype(np.float32)
                found[:, start : start + size] = [floats @ vector for vector in vectors]
        scales: Floats = np.fromfile(os.path.join(self._folder, SCALES), "<f4", self._count)
        return found * scales

    def row(self, text: str) -> int | None:
        start = np.frombuffer(md5(text.encode(), usedforsecurity=False).digest(), "<u8")[0]
        return next(map(int, np.flatnonzero(self._starts == start)), None)

    def text_hash(self, row: int) -> str:
        return self.keys[row * _KEY_BYTES : (row + 1) * _KEY_BYTES].hex()
