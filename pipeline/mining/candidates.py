"""Candidate memories as a query's result, so that only the rows which changed are written."""

import pyarrow as pa

from omni_memory.pipeline.stage import Context, Delta
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import ANCHOR, MEMORY, to_arrow
from omni_memory.schemas.tables.table import Table

#: What a query for candidates selects. A `status_reason` tells the filter to drop the row.
GIVEN = ("id", "text", "kind", "status_reason", "anchors", "sources", "author", "created_at")


def anchor(**fields: str) -> str:
    """Return SQL for an anchor with these fields; the others are null."""
    return "{" + ", ".join(f"'{f.name}': {fields.get(f.name, 'NULL')}" for f in ANCHOR) + "}"


def candidates(ctx: Context, table: Table, query: str, **views: pa.Table) -> Delta:
    """Return the change that makes `table` hold the memories that `query` selects."""
    given = ", ".join(f"c.{name} AS {name}" for name in GIVEN)
    changes = ctx.db.sql(
        f"""WITH wanted AS (SELECT *, hash(own)::TEXT AS digest FROM ({query}) own)
        SELECT blank.* REPLACE ({given}, c.digest AS digest), held.id AS held
        FROM wanted c FULL JOIN {table.name} held USING (id), blank
        WHERE c.digest IS DISTINCT FROM held.digest""",
        blank=to_arrow([Memory(origin="mined")]),
        **views,
    )
    if not len(changes):
        return Delta(table.of())
    rows = ctx.db.sql("SELECT * EXCLUDE held FROM changes WHERE id IS NOT NULL", changes=changes)
    return Delta(rows.cast(MEMORY), drop=[id_ for id_ in changes["held"].to_pylist() if id_])
