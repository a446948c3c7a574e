"""Mined candidates, parted into those that are accepted and those that are not, with the reason."""

import pyarrow as pa

from omni_memory.pipeline.noise import rejection
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.tables.code import FLOWS
from omni_memory.schemas.tables.memories import ACCEPTED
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
    rows = ctx.db.sql(f"FROM {_PROPOSED} SEMI JOIN keys USING (id)", keys=keys).to_pylist()
    for row in rows:
        row["status_reason"] = row["status_reason"] or rejection(row["text"], row["kind"])
    return {
        ACCEPTED: Delta(ACCEPTED.of(row for row in rows if not row["status_reason"]), drop=ids),
        REJECTED: Delta(REJECTED.of(row for row in rows if row["status_reason"]), drop=ids),
    }


STAGE = Stage(
    "filter",
    "Drop mined noise, and record why.",
    "1",
    filter_,
    inputs=(HISTORY, NOTES, FLOWS),
    outputs=(ACCEPTED, REJECTED),
)
