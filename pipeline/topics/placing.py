"""Giving memories their topics and neighbours: all at once, or new ones into the cells there are.

Neighbours are looked for only in a memory's own cell and the nearest others.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from omni_memory.pipeline.stage import Context, Delta, Outputs
from omni_memory.pipeline.topics import features
from omni_memory.pipeline.topics.features import Indices, Vectors
from omni_memory.schemas.tables.memories import TOPICS
from omni_memory.schemas.tables.mining import CELLS, LAYOUT, PLACED, WORDS
from omni_memory.schemas.tables.table import INT, TEXT

NEIGHBOURS = 3
#: The least cosine at which two memories count as similar.
_SIMILAR_WORDS, _SIMILAR_VECTORS = 0.17, 0.35
#: How many cells are searched, in a full clustering and for a new memory.
_CELLS_FULL, _CELLS_NEW = 30, 4


def cluster_all(ctx: Context, space: str) -> Outputs:
    from omni_memory.pipeline.topics.naming import name_topics
    from omni_memory.pipeline.topics.partition import partition

    rows = _members(ctx, space, "status = 'active'")
    ids, texts, old = (rows[name].to_pylist() for name in ("id", "text", "topic"))
    weights = features.word_weights(texts) if space == WORDS else None
    vectors = _vectors(rows, weights)
    topics = partition(vectors)
    members = [np.concatenate(cells) for cells in topics]
    names = name_topics(*([[own[n] for n in m] for m in members] for own in (texts, old)))
    cells = [(name, cell) for name, own in zip(names, topics, strict=True) for cell in own]
    centres = features.unit(np.stack([vectors[cell].mean(axis=0) for _, cell in cells]))
    placed: list[dict[str, Any]] = []
    marks = rows["mark"].to_pylist()
    for number, (name, cell) in enumerate(cells):
        near = {number, *_nearest(centres, centres[number], _CELLS_FULL)}
        pool = np.concatenate([cells[n][1] for n in sorted(near)])
        for row, others in zip(cell, _neighbours(vectors, cell, pool, space), strict=True):
            own = {"id": ids[row], "mark": marks[row], "cell": number, "topic": name}
            placed.append(own | {"neighbours": [ids[n] for n in others]})
    return {
        TOPICS: TOPICS.of(placed),
        PLACED: PLACED.of(placed),
        CELLS: CELLS.of(
            {"cell": n, "topic": name, "centre": features.packed(centres[n])}
            for n, (name, _) in enumerate(cells)
        ),
        LAYOUT: LAYOUT.of([{"space": space, "size": len(ids), "weights": weights}]),
    }


def place(ctx: Context, space: str, todo: Sequence[str], gone: Sequence[str]) -> Outputs:
    """Put new memories in their nearest cells, and find neighbours for all of `todo`."""
    [(weights,)] = ctx.db.rows("SELECT weights FROM layout")
    topics, packed = zip(*ctx.db.rows("SELECT topic, centre FROM cells ORDER BY cell"), strict=True)
    wanted = pa.table({"id": pa.array(todo, TEXT)})
    own = _members(ctx, space, "id IN (FROM wanted)", wanted=wanted)
    if not len(own):
        return {table: Delta(table.of(), drop=gone) for table in (TOPICS, PLACED)}
    centres, own_vectors = features.unpacked(packed), _vectors(own, weights)
    near = [_nearest(centres, vector, _CELLS_NEW) for vector in own_vectors]
    around = _members(
        ctx,
        space,
        """status = 'active'
        AND id IN (SELECT id FROM placed SEMI JOIN near USING (cell) EXCEPT FROM wanted)""",
        near=pa.table({"cell": pa.array({n for cells in near for n in cells}, INT)}),
        wanted=wanted,
    )
    rows = pa.concat_tables([own, around]).drop_columns(["text", "vector"]).to_pylist()
    vectors = (
        np.concatenate([own_vectors, _vectors(around, weights)]) if len(around) else own_vectors
    )
    for row, cells in zip(rows, near, strict=False):
        row["cell"] = cells[0] if row["cell"] is None else row["cell"]
        row["topic"] = topics[row["cell"]]
    changed = list(_linked(rows, vectors, near, space))
    return {table: Delta(table.of(changed), drop=gone) for table in (TOPICS, PLACED)}


def _linked(
    rows: list[dict[str, Any]], vectors: Vectors, near: list[list[int]], space: str
) -> Iterator[dict[str, Any]]:
    """Yield the first rows with their neighbours, and those others that now have one of them."""
    by_cell: dict[int, list[int]] = {}
    for number, row in enumerate(rows):
        by_cell.setdefault(row["cell"], []).append(number)
    at = {row["id"]: number for number, row in enumerate(rows)}
    met: dict[int, list[int]] = {}
    for number, cells in enumerate(near):
        pool = np.array([number, *(n for c in cells for n in by_cell.get(c, ()) if n != number)])
        [others] = _neighbours(vectors, np.array([number]), pool, space)
        yield rows[number] | {"neighbours": [rows[n]["id"] for n in others]}
        for other in others:
            met.setdefault(other, []).append(number)
    for number, new in met.items():
        held = rows[number]["neighbours"] or []
        if number >= len(near) and all(id_ in at for id_ in held):
            pool = np.array(sorted({*new, *(at[id_] for id_ in held)}))
            [others] = _neighbours(vectors, np.array([number]), pool, space)
            yield rows[number] | {"neighbours": [rows[n]["id"] for n in others]}


def _members(ctx: Context, space: str, where: str, **views: pa.Table) -> pa.Table:
    """Return those of these memories that have a place in `space`. An edit unsets the cell."""
    words = space == WORDS
    return ctx.db.sql(
        f"""SELECT id, text, hash(text) AS mark, topic, neighbours,
            if(p.mark = hash(text), cell, NULL) AS cell,
            {"NULL::BLOB" if words else "vector"} AS vector
        FROM (SELECT id, text FROM memories WHERE {where}) m
        {"" if words else "JOIN vectors ON text_hash = md5(text)"}
        LEFT JOIN placed p USING (id) LEFT JOIN topics USING (id) ORDER BY id""",
        **views,
    )


def _vectors(rows: pa.Table, weights: bytes | None) -> Vectors:
    if weights:
        return features.word_vectors(rows["text"].to_pylist(), weights)
    return features.unpacked(rows["vector"].to_pylist())


def _nearest(centres: Vectors, vector: Vectors, count: int) -> list[int]:
    return [int(n) for n in np.argsort(-(centres @ vector), kind="stable")[:count]]


def _neighbours(vectors: Vectors, rows: Indices, pool: Indices, space: str) -> list[list[int]]:
    """Return for each row its most similar others in the pool."""
    scores = vectors[rows] @ vectors[pool].T
    scores[rows[:, None] == pool[None, :]] = -1
    least = _SIMILAR_WORDS if space == WORDS else _SIMILAR_VECTORS
    found: list[list[int]] = [[] for _ in rows]
    every = np.arange(len(rows))
    for _ in range(NEIGHBOURS):
        best = scores.argmax(axis=1)
        for n in np.flatnonzero(scores[every, best] >= least):
            found[n].append(int(pool[best[n]]))
        scores[every, best] = -1
    return found
