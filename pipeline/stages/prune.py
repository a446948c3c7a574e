"""Dropping the shared derived rows that no worktree reaches. All can be worked out again."""

from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.pipeline.staleness import excerpts
from omni_memory.schemas.tables.code import COMMENTS, OUTLINES
from omni_memory.schemas.tables.files import BLOBS, FILES
from omni_memory.schemas.tables.memories import MEMORIES
from omni_memory.schemas.tables.mining import COMMITS, REACHED
from omni_memory.schemas.tables.table import Table
from omni_memory.schemas.tables.vectors import VECTORS

_IN_USE = {FILES: "blob", MEMORIES: "unnest(anchors).blob"}
#: For each shared table, the column by which its rows are reached and what in a worktree does so.
_ROOTS: dict[Table, tuple[str, dict[Table, str]]] = {
    BLOBS: ("blob", {FILES: "blob"}),
    OUTLINES: ("blob", _IN_USE),
    COMMENTS: ("blob", _IN_USE),
    COMMITS: ("commit", {REACHED: "commit"}),
    VECTORS: ("text_hash", {MEMORIES: "md5(text)"}),
}


def prune(ctx: Context) -> Outputs:
    listed = ctx.db.rows("SELECT home, name, layout FROM _tables")
    present = {(name, layout) for _, name, layout in listed}
    outputs = {}
    for table, (column, roots) in _ROOTS.items():
        reached = _reached(listed, roots)
        if reached and (table.name, table.layout) in present:
            rows = ctx.db.rows(
                f"""SELECT DISTINCT "{table.key}" FROM {table.name} t
                ANTI JOIN ({reached}) r(value) ON r.value = t."{column}" """
            )
            outputs[table] = Delta(table.of(), drop=[key for (key,) in rows])
    dropped = {table.name: len(delta.drop) for table, delta in outputs.items()}
    if pinned := _reached(listed, {MEMORIES: "unnest(anchors).fingerprint"}):
        wanted = {fingerprint for (fingerprint,) in ctx.db.rows(pinned)}
        dropped["pinned copies"] = excerpts.discard(ctx.checkout, keep=wanted)
    if said := ", ".join(f"{count:,} of {name}" for name, count in dropped.items() if count):
        ctx.notes.append(f"dropped {said}")
    return outputs


def _reached(listed: list[tuple[str, str, str]], roots: dict[Table, str]) -> str:
    """Return a query for the roots' values in every worktree, or nothing if none has them."""
    return " UNION ALL ".join(
        f'SELECT {value} FROM {home}."{name}"'
        for root, value in roots.items()
        for home, name, layout in listed
        if (name, layout) == (root.name, root.layout)
    )


STAGE = Stage(
    "prune", "Drop derived rows that no worktree reaches.", "1", prune, options=("started_at",)
)
