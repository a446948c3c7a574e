"""Mined candidates, parted into those that are accepted and those that are not, with the reason."""

import pyarrow as pa

from omni_memory.pipeline.noise import rejection
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.tables.code import FLOWS
from omni_memory.schemas.tables.memories import ACCEPTED, MEMORY
from omni_memory.schemas.tables.mining import HISTORY, NOTES, REJECTED
from omni_memory.schemas.tables.table import TEXT

_PROPOSED = "(FROM history UNION ALL FROM notes UNION ALL FROM flows)"
_JUDGED = "(SELECT id, digest FROM accepted UNION ALL SELECT id, digest FROM rejected)"


def filter_(ctx: Context) -> Outputs:
    changed = ctx.db.rows(
        f"""SELECT id, p.digest IS NOT NULL FROM {_PROPOSED} p FULL JOIN {_JUDGED} j USING (id)
        WHERE p.digest IS DISTINCT FROM j.digest"""
    )
    ids = [id_ for id_, _ in changed]
    if not any(proposed for _, proposed in changed):
        return {table: Delta(table.of(), drop=ids) for table in (ACCEPTED, REJECTED)}
    keys = pa.table({"id": pa.array(ids, TEXT)})
    rows = ctx.db.sql(f"FROM {_PROPOSED} SEMI JOIN keys USING (id)", keys=keys).cast(MEMORY)
    reasons = [
        row["status_reason"] or rejection(row["text"], row["kind"])
        for row in rows.select(["text", "kind", "status_reason"]).to_pylist()
    ]
    column = MEMORY.get_field_index("status_reason")
    rows = rows.set_column(column, "status_reason", pa.array(reasons, TEXT))
    return {
        table: Delta(ctx.db.sql(f"FROM judged WHERE status_reason {test}", judged=rows), drop=ids)
        for table, test in ((ACCEPTED, "IS NULL"), (REJECTED, "IS NOT NULL"))
    }


STAGE = Stage(
    "filter",
    "Drop mined noise, and record why.",
    "1",
    filter_,
    inputs=(HISTORY, NOTES, FLOWS),
    outputs=(ACCEPTED, REJECTED),
)
