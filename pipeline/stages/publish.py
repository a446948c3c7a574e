"""The index that every read opens. Each part changes in one commit, and the manifest last."""

import json
import os
from typing import Any

from omni_memory.pipeline.publishing.code import CODE_PART
from omni_memory.pipeline.publishing.memories import MEMORY_PART
from omni_memory.pipeline.publishing.writer import sweep, update
from omni_memory.pipeline.stage import Context, Outputs, Stage
from omni_memory.query.published import MANIFEST, Publication
from omni_memory.schemas.index import LAYOUT
from omni_memory.schemas.tables.code import EDGES, SYMBOLS
from omni_memory.schemas.tables.files import FILES
from omni_memory.schemas.tables.memories import FOLDED, FRESHNESS, MEMORIES, TOPICS
from omni_memory.schemas.tables.published import GENERATIONS, PUBLISHED, PUBLISHED_CODE
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import write_atomic


def publish(ctx: Context) -> Outputs:
    cache = ctx.checkout.own("cache")
    before = Publication(ctx.checkout)
    generations = dict(ctx.db.rows("SELECT part, generation FROM generations"))
    positions = {name: [epoch, offset] for name, epoch, offset in ctx.db.rows("FROM folded")}
    if _rewritten(before, positions):
        generations.pop("memories", None)
    headers = {MEMORY_PART: {"positions": positions}, CODE_PART: {}}
    written = {
        source: update(ctx, before, source, generations.get(source.name), header)
        for source, header in headers.items()
    }
    parts = {source.name: result.listing for source, result in written.items()}
    manifest = {"layout": LAYOUT, "head": ctx.state.commit, "parts": parts}
    if manifest != before.manifest:
        write_atomic(os.path.join(cache, MANIFEST), json.dumps(manifest))
    sweep(cache, parts, keep=(listing["folder"] for listing in parts.values()))
    rows = ({"part": s.name, "generation": result.generation} for s, result in written.items())
    digests = {source.table: result.digests for source, result in written.items()}
    return {**digests, GENERATIONS: GENERATIONS.of(rows)}


def _rewritten(before: Publication, positions: dict[str, Any]) -> bool:
    """Whether a journal lost entries. Erased text must then leave the index's files too."""
    part = before.part("memories")
    held = part.header["positions"] if part else {}
    return any(epoch not in ("", positions.get(name, [""])[0]) for name, (epoch, _) in held.items())


def _condition(checkout: Checkout) -> str:
    found = Publication(checkout)
    return "sound" if found.part("memories") and found.sound("code") else "missing"


STAGE = Stage(
    "publish",
    "Write memories and the code graph to the index that queries and hooks read.",
    str(LAYOUT),
    publish,
    inputs=(MEMORIES, FRESHNESS, TOPICS, FOLDED, FILES, SYMBOLS, EDGES),
    outputs=(PUBLISHED, PUBLISHED_CODE, GENERATIONS),
    watches=("head",),
    probe=_condition,
)
