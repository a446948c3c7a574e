"""Parting vectors into topics, and each topic into cells small enough to search through."""

import math
import warnings

import numpy as np

from omni_memory.pipeline.topics.features import Indices, Vectors, unit

MAX_TOPICS = 60
#: Fewer memories than this are one topic.
MIN_MEMORIES = 12
CELL_SIZE = 100
#: K-means is fitted to at most about this many vectors, and then labels them all.
_SAMPLE = 10_000


def partition(vectors: Vectors) -> list[list[Indices]]:
    """Return the rows of each cell of each topic. The same vectors always give the same parts."""
    count = len(vectors)
    wanted = min(MAX_TOPICS, round(math.sqrt(count / 2))) if count >= MIN_MEMORIES else 1
    if wanted == 1:
        return [[np.arange(count)]]
    topics = _groups(_themes(vectors, 2 * wanted), np.arange(count), wanted)
    return [_cells(vectors, rows) for rows in sorted(topics, key=len, reverse=True)]


def _themes(vectors: Vectors, count: int) -> Vectors:
    """Keep only the directions that many memories share, so that odd words do not make topics."""
    sample = vectors[:: 1 + len(vectors) // _SAMPLE]
    _, axes = np.linalg.eigh(sample.T @ sample)
    return unit(vectors @ axes[:, -count:])


def _cells(vectors: Vectors, rows: Indices) -> list[Indices]:
    """K-means cannot part vectors that are all but equal, so an outsize cell is then cut up."""
    groups = _groups(vectors, rows, len(rows) // CELL_SIZE)
    return [cell for g in groups for cell in np.array_split(g, 1 + len(g) // (3 * CELL_SIZE))]


def _groups(vectors: Vectors, rows: Indices, count: int) -> list[Indices]:
    if count < 2:
        return [rows]
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    tries = 10 if len(rows) < 2 * CELL_SIZE else 1
    model = KMeans(min(count, _SAMPLE // 20), n_init=tries, max_iter=30, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(vectors[rows[:: 1 + len(rows) // _SAMPLE]])
    parts = np.array_split(rows, 1 + len(rows) // _SAMPLE)
    labels = np.concatenate([model.predict(vectors[part]) for part in parts])
    return [rows[labels == label] for label in np.unique(labels)]
