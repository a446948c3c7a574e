"""Named topics and nearest neighbours. New memories join the topics that there are."""

from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.tables.memories import MEMORIES, TOPICS
from omni_memory.schemas.tables.mining import CELLS, LAYOUT, PLACED, WORDS
from omni_memory.schemas.tables.vectors import VECTORS

#: Everything is clustered again once there are this many times more, or fewer, memories.
GROWTH = 1.5
#: Vectors are used once this share of the memories has one. The others wait for theirs.
COVERED = 0.9

_CHANGED = """
SELECT id, m.mark IS NOT NULL AS active
FROM (SELECT id, hash(text) AS mark FROM memories WHERE status = 'active') m
FULL JOIN placed p USING (id) WHERE m.mark IS DISTINCT FROM p.mark
"""


def cluster(ctx: Context) -> Outputs:
    [(count, model, was, size)] = ctx.db.rows(
        """SELECT (SELECT count(*) FROM memories WHERE status = 'active'),
        (SELECT model FROM vectors LIMIT 1), max(space), coalesce(max(size), 0) FROM layout"""
    )
    if not count:
        return {table: table.of() for table in STAGE.outputs}
    again = ctx.options.get("recluster") or not size / GROWTH < count < size * GROWTH
    space = model if model and ((model == was and not again) or _covered(ctx, count)) else WORDS
    if again or space != was:
        from omni_memory.pipeline.topics.placing import cluster_all

        return cluster_all(ctx, space)
    changed = ctx.db.rows(_CHANGED)
    gone = [id_ for id_, active in changed if not active]
    todo = [id_ for id_, active in changed if active] + _bereft(ctx, gone)
    if not todo:
        return {table: Delta(table.of(), drop=gone) for table in (TOPICS, PLACED)}
    from omni_memory.pipeline.topics.placing import place

    return place(ctx, space, todo, gone)


def _covered(ctx: Context, count: int) -> bool:
    [(having,)] = ctx.db.rows(
        """SELECT count(*) FROM memories SEMI JOIN vectors ON text_hash = md5(text)
        WHERE status = 'active'"""
    )
    return bool(having >= COVERED * count)


def _bereft(ctx: Context, gone: list[str]) -> list[str]:
    """Return the memories that have lost a neighbour."""
    if not gone:
        return []
    rows = ctx.db.rows(
        """SELECT DISTINCT id FROM (SELECT id, unnest(neighbours) AS other FROM topics)
        WHERE other IN (SELECT id FROM gone) AND id NOT IN (SELECT id FROM gone)""",
        gone=PLACED.of({"id": id_} for id_ in gone),
    )
    return [id_ for (id_,) in rows]


STAGE = Stage(
    "cluster",
    "Group memories into named topics, and link each to its nearest neighbours.",
    "1",
    cluster,
    inputs=(MEMORIES, VECTORS),
    outputs=(TOPICS, PLACED, CELLS, LAYOUT),
    options=("recluster",),
)
