"""The journals' new entries, applied to the durable tables. Replaying an entry is harmless."""

import pyarrow as pa

from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.entries import apply, touched
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import FOLDED, STORED, VERDICTS, from_arrow, to_arrow
from omni_memory.schemas.tables.table import TEXT
from omni_memory.workspace.journal import START
from omni_memory.workspace.journals import journals


def fold(ctx: Context) -> Outputs:
    positions = {name: (epoch, at) for name, epoch, at in ctx.db.rows("FROM folded")}
    entries = []
    for scope, journal in journals(ctx.checkout).items():
        more, positions[scope] = journal.read(positions.get(scope, START))
        entries += more
    keys = pa.table({key: pa.array([e[key] for e in entries], TEXT) for key in ("uid", "id")})
    done = {
        uid
        for (uid,) in ctx.db.rows("SELECT uid FROM verdicts SEMI JOIN keys USING (uid)", keys=keys)
    }
    new = {entry["uid"]: entry for entry in entries if entry["uid"] not in done}.values()

    held = from_arrow(ctx.db.sql("FROM stored SEMI JOIN keys USING (id)", keys=keys))
    before = {memory.id: memory for memory in held}
    after: dict[str, Memory | None] = {}
    for entry in new:
        after[entry["id"]] = apply(entry, after.get(entry["id"], before.get(entry["id"])))
    kept = to_arrow(memory for memory in after.values() if memory)
    return {
        STORED: Delta(kept, drop=[id_ for id_, memory in after.items() if memory is None]),
        VERDICTS: Delta(VERDICTS.of(entry | {"fields": touched(entry)} for entry in new)),
        FOLDED: FOLDED.of(
            {"journal": scope, "epoch": epoch, "offset": offset}
            for scope, (epoch, offset) in positions.items()
        ),
    }


STAGE = Stage(
    "fold",
    "Apply the journals' new entries to the durable tables.",
    "1",
    fold,
    outputs=(STORED, VERDICTS, FOLDED),
    watches=("journal",),
)
