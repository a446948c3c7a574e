"""A vector for each memory's text, from the local model. Without one, search works on words."""

import pyarrow as pa

from omni_memory.pipeline.downloads import fetch
from omni_memory.pipeline.models import available, locate
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.tables.memories import MEMORIES
from omni_memory.schemas.tables.vectors import VECTORS
from omni_memory.workspace import settings
from omni_memory.workspace.errors import OmniError

#: Texts between two commits: the most that an interrupted build has to embed again.
_BATCH = 5000
_STEP = 250
_MISSING = """
SELECT DISTINCT md5(text) AS text_hash, text FROM memories
WHERE md5(text) NOT IN (SELECT text_hash FROM vectors WHERE model = ?) ORDER BY text_hash
"""


def embed(ctx: Context) -> Outputs:
    name = ctx.settings["embedding_model"]
    if ctx.options.get("download") and (wanted := _absent(ctx)):
        with ctx.db.released():
            ctx.notes += filter(None, map(fetch, wanted))
    if not (model := available(ctx.settings)):
        return {} if name else {VECTORS: VECTORS.of()}
    missing = ctx.db.sql(_MISSING, [model])
    for start in range(0, len(missing), _BATCH):
        with ctx.db.released():
            try:
                rows = _embedded(ctx, model, missing, start)
            except OmniError as error:
                ctx.notes.append(str(error))
                break
        others = ctx.db.rows("SELECT 1 FROM vectors WHERE model <> ? LIMIT 1", [model])
        ctx.db.write({VECTORS: rows if others else Delta(rows)})
    return {}


def _absent(ctx: Context) -> list[str]:
    names = (ctx.settings["embedding_model"], ctx.settings["rerank_model"])
    return [name for name in names if name and not locate(name)]


def _embedded(ctx: Context, identity: str, missing: pa.Table, start: int) -> pa.Table:
    from omni_memory.pipeline.encoders import in_parallel, load
    from omni_memory.pipeline.vectors import quantise

    model = load(ctx.settings["embedding_model"])
    assert model
    batch, vectors = missing.slice(start, _BATCH), []
    for step in batch.to_batches(_STEP):
        vectors += in_parallel(lambda text: quantise(model.embed(text)), step["text"].to_pylist())
        ctx.progress(start + len(vectors), len(missing))
    return pa.table([batch["text_hash"], [identity] * len(batch), vectors], schema=VECTORS.schema)


STAGE = Stage(
    "embed",
    "Embed new texts with the local model, after fetching it if a direct build asks.",
    "1",
    embed,
    inputs=(MEMORIES,),
    outputs=(VECTORS,),
    watches=("embedding_model", "rerank_model", "day"),
    options=("download",),
    probe=lambda checkout: available(settings.load(checkout)),
)
