"""The index that every read opens. Each part changes in one commit, and the manifest last."""

import json
import os
from typing import Any

from omni_memory.pipeline.publishing.code import CODE_PART
from omni_memory.pipeline.publishing.memories import MEMORY_PART
from omni_memory.pipeline.publishing.vectors import update_vectors
from omni_memory.pipeline.publishing.writer import sweep, update
from omni_memory.pipeline.stage import Context, Outputs, Stage
from omni_memory.query.published import MANIFEST, Publication
from omni_memory.schemas.index import LAYOUT
from omni_memory.schemas.tables.memories import FOLDED
from omni_memory.schemas.tables.published import GENERATIONS, PUBLISHED, PUBLISHED_CODE
from omni_memory.schemas.tables.vectors import VECTORS
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import write_atomic

_PARTS = ("memories", "code", "vectors")
_MOST_DIRTY = 50


def publish(ctx: Context) -> Outputs:
    cache = ctx.checkout.own("cache")
    before = Publication(ctx.checkout)
    generations = {row["part"]: row for row in ctx.db.read(GENERATIONS).to_pylist()}
    positions = {name: [epoch, offset] for name, epoch, offset in ctx.db.rows("FROM folded")}
    if _rewritten(before, positions):
        generations.pop("memories", None)
    [(average,)] = ctx.db.rows("SELECT round(avg(strlen(text))) FROM memories")
    headers = {MEMORY_PART: {"positions": positions, "average_bytes": average}, CODE_PART: {}}
    written = {
        source: update(ctx, before, source, generations.get(source.name, {}), header)
        for source, header in headers.items()
    }
    parts = {source.name: result.listing for source, result in written.items()}
    if vectors := update_vectors(ctx, before, append="memories" in generations):
        parts["vectors"] = vectors
    manifest = {"layout": LAYOUT, "token": ctx.checkout.token(), "parts": parts} | _worktree(ctx)
    if manifest != before.manifest:
        write_atomic(os.path.join(cache, MANIFEST), json.dumps(manifest))
    sweep(cache, _PARTS, keep=(listing["folder"] for listing in parts.values()))
    digests = {source.table: result.digests for source, result in written.items()}
    return {**digests, GENERATIONS: GENERATIONS.of(result.row for result in written.values())}


def _worktree(ctx: Context) -> dict[str, Any]:
    [(files,)] = ctx.db.rows("SELECT count(*) FROM files")
    dirty = ctx.db.rows(f"SELECT path FROM files WHERE dirty ORDER BY path LIMIT {_MOST_DIRTY}")
    return {"head": ctx.state.commit, "files": files, "dirty": [path for (path,) in dirty]}


def _rewritten(before: Publication, positions: dict[str, Any]) -> bool:
    """Whether a journal lost entries. Erased text must then leave the index's files too."""
    part = before.part("memories")
    held = part.header["positions"] if part else {}
    return any(epoch not in ("", positions.get(name, [""])[0]) for name, (epoch, _) in held.items())


def _condition(checkout: Checkout) -> str:
    found = Publication(checkout)
    return "sound" if found.whole() else "missing"


STAGE = Stage(
    "publish",
    "Write memories and the code graph to the index that queries and hooks read.",
    str(LAYOUT),
    publish,
    inputs=(*MEMORY_PART.inputs, *CODE_PART.inputs, FOLDED, VECTORS),
    outputs=(PUBLISHED, PUBLISHED_CODE, GENERATIONS),
    watches=("head",),
    probe=_condition,
)
