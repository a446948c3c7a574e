"""Mined and stored memories as one set: verdicts laid over, duplicates folded, conflicts marked."""

from typing import Any

import pyarrow as pa

from omni_memory.pipeline import entities
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.memory import DELIBERATE, Memory
from omni_memory.schemas.tables.memories import (
    ACCEPTED,
    MEMORIES,
    MEMORY,
    RELATIONS,
    STORED,
    VERDICTS,
    from_arrow,
    to_row,
)
from omni_memory.schemas.tables.upkeep import MERGES
from omni_memory.workspace import mentions

#: For each memory that should exist, what it is made of, and a digest of that. A mined memory
#: outlives its source only if somebody locked, retired, edited, confirmed or imported it.
#: What was said on an `unmerged` branch neither folds with the others nor marks them.
_RECIPES = f"""
WITH judged AS (
    SELECT id, list_sort(list_distinct(flatten(list(fields)))) AS fields
    FROM verdicts SEMI JOIN (FROM stored WHERE origin = 'mined') USING (id) GROUP BY id
), alive AS (
    SELECT id, concat(s.digest, ':', a.digest) AS parts, j.fields,
        coalesce(s.origin, a.origin) AS origin, s.compatible,
        CASE WHEN s.branch_id NOT IN (SELECT branch_id FROM merges)
            THEN split_part(s.branch_id, '.', 1) END AS unmerged,
        coalesce(s.locked OR s.status <> 'active' OR len(s.revisions) > 0, false) AS decided
    FROM stored s FULL JOIN accepted a USING (id) LEFT JOIN judged j USING (id)
    WHERE a.digest IS NOT NULL OR s.origin <> 'mined' OR s.locked OR s.status <> 'active'
        OR list_has_any(j.fields, ['*', 'text', 'anchors'])
), folds AS (
    SELECT r.id, min(r.other) AS keeper, any_value(own.parts) AS parts
    FROM relations r JOIN alive own USING (id) JOIN alive kept ON kept.id = r.other
    WHERE relation = 'duplicate' AND own.origin NOT IN {DELIBERATE} AND NOT own.decided
        AND own.unmerged IS NOT DISTINCT FROM kept.unmerged
        AND NOT coalesce(list_contains(own.compatible, r.other), false)
    GROUP BY r.id
), absorbed AS (
    SELECT keeper AS id, list_sort(list(id)) AS ids, sum(hash(parts)) AS parts
    FROM folds GROUP BY keeper
), rivals AS (
    SELECT r.id, list_sort(list_distinct(list(other))) AS ids
    FROM (SELECT id, other FROM relations WHERE relation = 'conflict'
        UNION ALL SELECT other, id FROM relations WHERE relation = 'conflict') r
    JOIN alive own USING (id) JOIN alive rival ON rival.id = r.other
    WHERE rival.unmerged IS NULL OR own.unmerged = rival.unmerged
    GROUP BY r.id
)
SELECT id, alive.fields, folds.keeper, absorbed.ids AS absorbed, rivals.ids AS rivals,
    hash(concat_ws('|', alive.parts, alive.fields, folds.keeper, absorbed.parts, rivals.ids))::TEXT
        AS digest
FROM alive LEFT JOIN folds USING (id) LEFT JOIN absorbed USING (id) LEFT JOIN rivals USING (id)
WHERE folds.keeper IS NULL OR origin <> 'mined'
"""
_PLAIN = "fields IS NULL AND keeper IS NULL AND absorbed IS NULL AND rivals IS NULL"
_MAX_SOURCES = 50


def reconcile(ctx: Context) -> Outputs:
    names = mentions.names(ctx.checkout)
    recipes = entities.marked(ctx, ctx.db.sql(_RECIPES), names)
    gone = ctx.db.rows("SELECT id FROM memories ANTI JOIN recipes USING (id)", recipes=recipes)
    todo = ctx.db.sql("FROM recipes ANTI JOIN memories USING (id, digest)", recipes=recipes)
    rows = (
        pa.concat_tables([_plain(ctx, todo), _composed(ctx, todo)]) if len(todo) else MEMORIES.of()
    )
    return {MEMORIES: Delta(entities.linked(rows, names), drop=[id_ for (id_,) in gone])}


def _plain(ctx: Context, todo: pa.Table) -> pa.Table:
    """Copy the memories that are made of one row, without turning them into Python objects."""
    select = "SELECT m.* REPLACE (t.digest AS digest) FROM {} m JOIN plain t USING (id)"
    return ctx.db.sql(
        f"""WITH plain AS (FROM todo WHERE {_PLAIN})
        {select.format("stored")}
        UNION ALL {select.format("accepted")} ANTI JOIN stored USING (id)""",
        todo=todo,
    ).cast(MEMORY)


def _composed(ctx: Context, todo: pa.Table) -> pa.Table:
    recipes = ctx.db.sql(f"FROM todo WHERE NOT ({_PLAIN})", todo=todo)
    if not len(recipes):
        return MEMORIES.of()
    needed = "id IN (SELECT id FROM recipes UNION SELECT unnest(absorbed) FROM recipes)"
    stored, mined = (
        {m.id: m for m in from_arrow(ctx.db.sql(f"FROM {name} WHERE {needed}", recipes=recipes))}
        for name in (STORED.name, ACCEPTED.name)
    )
    return MEMORIES.of(
        to_row(_compose(recipe, stored, mined)) | {"digest": recipe["digest"]}
        for recipe in recipes.to_pylist()
    )


def _compose(recipe: dict[str, Any], stored: dict[str, Memory], mined: dict[str, Memory]) -> Memory:
    id_, fields = recipe["id"], recipe["fields"]
    memory = stored.get(id_) or mined[id_]
    if id_ in mined and fields and "*" not in fields:
        judged = {name: getattr(memory, name) for name in (*fields, "updated_at")}
        memory = mined[id_].replace(**judged)
    for other in recipe["absorbed"] or ():
        memory = _absorb(memory, mined.get(other) or stored[other])
    if recipe["keeper"]:
        keeper = recipe["keeper"]
        return memory.replace(status="superseded", status_reason="duplicate", superseded_by=keeper)
    rivals = dict.fromkeys([*memory.conflicts, *(recipe["rivals"] or ())])
    return memory.replace(conflicts=[id_ for id_ in rivals if id_ not in memory.compatible])


def _absorb(keeper: Memory, duplicate: Memory) -> Memory:
    """Give the keeper the duplicate's evidence, and its anchors if both have one origin."""
    sources = keeper.sources + [s for s in duplicate.sources if s not in keeper.sources]
    places = {(anchor["path"], anchor["symbol"]) for anchor in keeper.anchors}
    more = [a for a in duplicate.anchors if (a["path"], a["symbol"]) not in places]
    anchors = keeper.anchors + (more if keeper.origin == duplicate.origin else [])
    return keeper.replace(sources=sources[:_MAX_SOURCES], anchors=anchors[:_MAX_SOURCES])


STAGE = Stage(
    "reconcile",
    "Join mined and stored memories, with verdicts, duplicates and conflicts.",
    "1",
    reconcile,
    inputs=(STORED, VERDICTS, ACCEPTED, RELATIONS, MERGES),
    outputs=(MEMORIES,),
    probe=mentions.version,
)
