"""MEMORY.md: the memories of this branch by topic, the weightiest first."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from omni_memory.pipeline.pages.common import bullets, share
from omni_memory.pipeline.stage import Context
from omni_memory.query.scope import Scope
from omni_memory.schemas.tables.table import TEXT
from omni_memory.workspace import clock
from omni_memory.workspace.markdown import code, escaped
from omni_memory.workspace.text import plural, shorten

#: The page shows about so many memories, shared out among its topics.
_SHOWN, _TOPICS, _TEXT = 250, 40, 260
_LOCKED, _OTHER = "Locked", "Other"
#: Only narrow columns are read for every memory. `weight` sorts the best first: fresh before
#: changed, said before mined, reasons before plain facts, and then the newest.
_TOPIC_ROWS = f"""
SELECT CASE WHEN locked THEN '{_LOCKED}' ELSE coalesce(topic, '{_OTHER}') END AS section,
    count(*) AS total, max(weight, {_SHOWN}) AS best
FROM (
    SELECT locked, topic, concat(
        (coalesce(stale_reason, 'caller_changed') = 'caller_changed')::INT,
        (origin NOT IN ('mined', 'document'))::INT, (kind NOT IN ('fact', 'flow'))::INT,
        created_at, ' ', id) AS weight
    FROM memories LEFT JOIN topics USING (id) LEFT JOIN freshness USING (id)
    WHERE (status = 'active' OR (status = 'superseded' AND superseded_on IN (FROM hidden)))
        AND scope = 'project'
        AND (locked OR expires_at IS NULL OR expires_at > ?)
        AND (branch_id IS NULL OR branch_id NOT IN (FROM hidden)))
GROUP BY section
ORDER BY section <> '{_LOCKED}', section = '{_OTHER}', total DESC, section"""
_DETAILS = """
SELECT id, kind, text, stale_reason, len(conflicts) > 0 AS conflicted, external,
    sources[1] AS source, coalesce(f.anchors, m.anchors)[1].path AS path,
    coalesce(f.anchors, m.anchors)[1].symbol AS symbol
FROM (FROM memories SEMI JOIN shown USING (id)) m
LEFT JOIN (FROM freshness SEMI JOIN shown USING (id)) f USING (id)"""


def page(ctx: Context) -> Iterator[str]:
    hidden = pa.table({"id": pa.array(list(Scope(ctx.checkout, ctx.settings).hidden), TEXT)})
    topics = ctx.db.rows(_TOPIC_ROWS, [clock.stamp()], hidden=hidden)
    yield "# Memory"
    if not topics:
        yield 'Nothing yet. Add a memory with `omni-memory remember "…"`.'
        return
    count = plural(sum(total for _, total, _ in topics), "memory", "memories")
    yield f"{count}. `omni-memory show ID` gives the evidence, and `omni-memory recall` searches."
    most = share([total for _, total, _ in topics[:_TOPICS]], _SHOWN)
    shown = {
        topic: [weight.rpartition(" ")[2] for weight in best[: None if topic == _LOCKED else most]]
        for topic, _, best in topics[:_TOPICS]
    }
    ids = pa.table({"id": [id_ for held in shown.values() for id_ in held]})
    details = {row["id"]: row for row in ctx.db.sql(_DETAILS, shown=ids).to_pylist()}
    for topic, total, _ in topics[:_TOPICS]:
        yield f"## {escaped(topic)} ({total:,})"
        yield bullets((_item(details[id_]) for id_ in shown[topic]), total)
    if rest := topics[_TOPICS:]:
        yield "## Smaller topics"
        yield ", ".join(f"{escaped(topic)} ({total:,})" for topic, total, _ in rest[:_SHOWN])


def _item(row: dict[str, Any]) -> str:
    marks = [f"⚠ stale: {row['stale_reason'].replace('_', ' ')}"] if row["stale_reason"] else []
    marks += ["⚠ conflict"] * row["conflicted"] + ["↗ external"] * row["external"]
    notes = (
        [code(row["path"] + (f"::{row['symbol']}" if row["symbol"] else ""))] if row["path"] else []
    )
    if (source := row["source"]) and source["type"] == "commit":
        notes.append(f"commit {escaped(source['ref'][:10])}")
    label = ", ".join([row["kind"].replace("_", " "), *marks])
    text = escaped(shorten(row["text"], _TEXT))
    return f"**{label}**: {text} ({', '.join([*notes, code(row['id'])])})"
