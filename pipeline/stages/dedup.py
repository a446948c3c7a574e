"""Duplicates and conflicts. A memory is compared only with those that share a key with it."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pyarrow as pa

from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.pipeline.statements import relation, subject, wording
from omni_memory.schemas.memory import DELIBERATE, EPISODES
from omni_memory.schemas.tables.memories import ACCEPTED, RELATIONS, STORED
from omni_memory.schemas.tables.mining import CLASHES, STATEMENTS
from omni_memory.schemas.tables.table import TEXT

#: Each statement is compared with this many earlier ones on its subject.
EARLIER = 8
#: More statements of one shape than this are a series, such as one for each port, not a dispute.
MAX_RIVALS = 40

_CHANGED = """
WITH now AS (
    SELECT id, concat(s.digest, ':', a.digest) AS digest, a.digest IS NOT NULL AS proposed
    FROM (SELECT id, digest FROM stored) s FULL JOIN (SELECT id, digest FROM accepted) a USING (id)
)
SELECT id, now.digest, proposed, subject, mark FROM now FULL JOIN statements held USING (id)
WHERE now.digest IS DISTINCT FROM held.digest
"""
#: A mined memory's statement is the passage that it quotes, without the words that place it.
_WANTED = """
SELECT *, if(origin = 'mined' AND len(revisions) = 0, coalesce(sources[1].quote, text), text)
    AS statement
FROM (FROM stored SEMI JOIN wanted USING (id)
    UNION ALL FROM accepted SEMI JOIN wanted USING (id) ANTI JOIN stored USING (id))
"""
#: The keeper is the one that is served most widely and longest, or that somebody has judged.
_FACTS = f"""
SELECT id, w.digest, statement, scope, private, created_at, superseded_by,
    status = 'active' AS active,
    if(status = 'superseded', coalesce(updated_at, created_at), NULL) AS superseded_at,
    kind NOT IN {EPISODES} AND status IN ('active', 'forgotten', 'superseded')
        AND (origin <> 'mined' OR proposed OR locked OR status <> 'active') AS compared,
    concat((branch_id IS NOT NULL)::INT, (expires_at IS NOT NULL)::INT,
        CASE WHEN status = 'active' AND origin IN {DELIBERATE} THEN 1 - locked::INT
            WHEN status <> 'active' OR locked THEN 2
            WHEN origin <> 'mined' THEN 5
            WHEN sources[1].type = 'commit' THEN 4 ELSE 3 END,
        created_at, id) AS standing,
    hash(statement, scope, private, superseded_by, superseded_at, active, compared, standing,
        compatible, supersedes, [[a.path, a.symbol] FOR a IN anchors]) AS mark
FROM ({_WANTED}) JOIN wanted w USING (id)
"""
_NOW = "(FROM statements ANTI JOIN changed USING (id) UNION ALL FROM new)"
_RIVALS = f"""
SELECT subject, arg_min(id, standing) AS id, max(created_at) AS said_at FROM {_NOW}
WHERE active AND subject IN (FROM subjects) GROUP BY subject, wording
QUALIFY count(*) OVER (PARTITION BY subject) BETWEEN 2 AND {MAX_RIVALS}
"""
#: What was said before a statement was superseded goes with it; saying it later starts afresh.
_RELATIONS = f"""
WITH now AS {_NOW},
repeated AS (
    FROM now WHERE wording IN (
        SELECT wording FROM now WHERE wording IS NOT NULL GROUP BY wording HAVING count(*) > 1)
), alike AS (
    SELECT *, coalesce(created_at <= max(superseded_at) OVER (PARTITION BY wording), false) AS old
    FROM repeated r ANTI JOIN repeated s ON s.id = r.superseded_by AND s.wording = r.wording
)
SELECT id, arg_min(id, standing) OVER (PARTITION BY wording, old) AS other, 'duplicate' AS relation
FROM alike QUALIFY id <> other
UNION ALL SELECT id, other, 'conflict'
FROM (FROM clashes ANTI JOIN subjects USING (subject) UNION ALL FROM found)
"""


def dedup(ctx: Context) -> Outputs:
    changed = ctx.db.sql(_CHANGED)
    if not len(changed):
        return {}
    new = _statements(ctx, changed)
    statements = Delta(new, drop=changed["id"].to_pylist())
    if set(new["mark"].to_pylist()) == set(changed["mark"].to_pylist()):
        return {STATEMENTS: statements}  # nothing that relations depend on has changed
    touched = {*changed["subject"].to_pylist(), *new["subject"].to_pylist()} - {None}
    subjects = pa.table({"subject": pa.array(touched, TEXT)})
    views = {"changed": changed, "new": new, "subjects": subjects}
    found = CLASHES.of(_clashes(ctx, ctx.db.sql(_RIVALS, **views)))
    return {
        RELATIONS: ctx.db.sql(_RELATIONS, found=found, **views),
        STATEMENTS: statements,
        CLASHES: Delta(found, drop=touched),
    }


def _statements(ctx: Context, changed: pa.Table) -> pa.Table:
    facts = ctx.db.sql(_FACTS, wanted=changed)
    parts = [STATEMENTS.of()]
    for batch in facts.to_batches(max_chunksize=5000):
        ctx.progress(sum(map(len, parts)), len(facts))
        parts.append(STATEMENTS.of(map(_keyed, batch.to_pylist())))
    return pa.concat_tables(parts)


def _keyed(row: dict[str, Any]) -> dict[str, Any]:
    """A global or private memory folds only into its like, so that its evidence stays with it."""
    if not row["compared"]:
        return row
    audience = row["scope"][0] + "p" * row["private"]
    return row | {
        "wording": audience + wording(row["statement"]),
        "subject": subject(row["statement"]),
    }


def _clashes(ctx: Context, rivals: pa.Table) -> Iterator[dict[str, str]]:
    if not len(rivals):
        return
    rows = ctx.db.sql(
        f"""SELECT subject, id, statement, compatible || supersedes AS settled,
            if(origin = 'mined', sources[1].ref, NULL) AS mined_from,
            list_transform(anchors, lambda a: [a.path, a.symbol]) AS places
        FROM ({_WANTED}) JOIN wanted USING (id) ORDER BY subject, said_at, id""",
        wanted=rivals,
    ).to_pylist()
    for key, members in groupby(rows, lambda row: row["subject"]):
        group = list(members)
        for n, later in enumerate(group):
            for earlier in group[max(0, n - EARLIER) : n]:
                if _contradict(later, earlier):
                    yield {"subject": key, "id": later["id"], "other": earlier["id"]}


def _contradict(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Statements about different code do not, and nor do two passages of one file."""
    if one["id"] in other["settled"] or other["id"] in one["settled"]:
        return False
    mined = one["mined_from"] and other["mined_from"]
    if mined and one["mined_from"] == other["mined_from"]:
        return False
    places = [{tuple(p[: 2 if mined else 1]) for p in row["places"]} for row in (one, other)]
    if all(places) and places[0].isdisjoint(places[1]):
        return False
    return relation(one["statement"], other["statement"]) == "conflict"


STAGE = Stage(
    "dedup",
    "Find the memories that repeat or contradict each other.",
    "2",
    dedup,
    inputs=(STORED, ACCEPTED),
    outputs=(RELATIONS, STATEMENTS, CLASHES),
)
