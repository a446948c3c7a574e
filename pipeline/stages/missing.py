"""Since when each memory's code has been gone, which `gc` goes by."""

from omni_memory.pipeline.stage import Context, Outputs, Stage
from omni_memory.schemas.tables.memories import FRESHNESS
from omni_memory.schemas.tables.upkeep import MISSING
from omni_memory.workspace import clock


def missing(ctx: Context) -> Outputs:
    query = """SELECT id, coalesce(since, ?) AS since
        FROM freshness LEFT JOIN missing USING (id) WHERE gone_at IS NOT NULL"""
    return {MISSING: ctx.db.sql(query, [clock.stamp()])}


STAGE = Stage(
    "missing",
    "Note when the code of a memory was first found to be gone.",
    "1",
    missing,
    inputs=(FRESHNESS,),
    outputs=(MISSING,),
)
