"""Memories as unit vectors: a model's where there is one, else their weighted words, hashed."""

from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from omni_memory.schemas.analysis import query_terms

Vectors = NDArray[np.float32]
Indices = NDArray[np.intp]

_DIMENSIONS = 512
#: Each word goes to several dimensions, so that one collision does not make two words alike.
_SPREADS = (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F)
_BUCKETS = 1 << 16
_MAX_TEXT = 2000
_BATCH = 5000
_WEIGHT_SCALE = 16
#: A word in fewer of the texts than this share weighs no more for it.
_RARE = 0.01


def unit(vectors: Vectors) -> Vectors:
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)[:, None]
    return vectors


def unpacked(vectors: Sequence[bytes]) -> Vectors:
    """Read vectors of one signed byte a dimension."""
    flat = np.frombuffer(b"".join(vectors), np.int8)
    return unit(flat.reshape(len(vectors), -1).astype(np.float32))


def packed(vector: Vectors) -> bytes:
    scaled = vector * (127 / max(float(np.abs(vector).max()), 1e-9))
    return scaled.round().astype(np.int8).tobytes()


def word_weights(texts: Sequence[str]) -> bytes:
    """Return the inverse document frequency of each bucket of words, from a sample of the texts."""
    sample = texts[:: 1 + len(texts) // (4 * _BATCH)]
    counts = np.zeros(_BUCKETS)
    for _, hashes in _hashed(sample):
        counts += np.bincount(hashes % _BUCKETS, minlength=_BUCKETS)
    weights = np.log(1 + len(sample) / np.maximum(counts, 2 + len(sample) * _RARE))
    return (weights * _WEIGHT_SCALE).astype(np.uint8).tobytes()


def word_vectors(texts: Sequence[str], weights: bytes) -> Vectors:
    vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
    by_bucket = np.frombuffer(weights, np.uint8).astype(np.float32)
    for rows, hashes in _hashed(texts):
        weight = by_bucket[hashes % _BUCKETS]
        for spread in _SPREADS:
            mixed = (hashes * spread >> 16) & 0xFFFF
            np.add.at(vectors, (rows, (mixed >> 1) % _DIMENSIONS), weight * (mixed % 2 * 2 - 1))
    return unit(vectors)


def _hashed(texts: Sequence[str]) -> Iterator[tuple[Indices, Indices]]:
    """Yield, a batch at a time, the row and the hash of each text's distinct terms."""
    for start in range(0, len(texts), _BATCH):
        own = [set(query_terms(text[:_MAX_TEXT])) for text in texts[start : start + _BATCH]]
        rows = np.repeat(np.arange(start, start + len(own)), [len(terms) for terms in own])
        hashes = [crc32(term.encode()) >> 1 for terms in own for term in sorted(terms)]
        yield rows, np.array(hashes, np.intp)
