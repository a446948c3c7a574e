"""The index's vectors. New ones are appended; any other change writes the files afresh."""

from typing import Any

import pyarrow as pa

from omni_memory.pipeline import vectors
from omni_memory.pipeline.publishing.writer import listing, new_folder
from omni_memory.pipeline.stage import Context
from omni_memory.query.published import Publication

_SUMMARY = "SELECT count(*), bit_xor(hash(text_hash, model))::TEXT, min(model) FROM vectors"
_BATCH = 5000


def update_vectors(ctx: Context, before: Publication, *, append: bool) -> dict[str, Any] | None:
    """Return the listing of the vectors for the manifest, or None if there are none."""
    [(count, digest, model)] = ctx.db.rows(_SUMMARY)
    held = before.vectors() if append and before.untouched("vectors") else None
    folder = before.folder("vectors")
    if not count or (held and held["digest"] == digest):
        return held if count else None
    new = None
    if held and folder and held["model"] == model:
        keys = pa.py_buffer(vectors.Vectors(folder, held).keys)
        known = pa.table({"key": pa.Array.from_buffers(pa.binary(16), held["count"], [None, keys])})
        missing = "SELECT text_hash FROM vectors ANTI JOIN known ON unhex(text_hash) = key"
        new = ctx.db.sql(missing, known=known)
    if folder and held and new is not None and held["count"] + len(new) == count:
        rows = ctx.db.sql("FROM vectors WHERE text_hash IN (FROM new)", new=new)
    else:
        folder, rows = new_folder(ctx, "vectors"), ctx.db.sql("FROM vectors")
    for batch in rows.to_batches(_BATCH):
        vectors.append(folder, batch["text_hash"].to_pylist(), batch["vector"].to_pylist())
    size = {"count": count, "dimensions": len(rows["vector"][0].as_py()), "digest": digest}
    return listing(folder) | size | {"model": model, "name": model.rpartition("@")[0]}
