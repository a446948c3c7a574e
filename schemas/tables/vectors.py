"""What `embed` writes."""

import pyarrow as pa

from omni_memory.schemas.tables.table import TEXT, Table, columns

#: SQL for the key of a memory's vector: `JOIN vectors ON vectors.text_hash = md5(m.text)`.
TEXT_HASH = "md5(text)"

VECTORS = Table(
    "vectors",
    "shared",
    "text_hash",
    "The embedding of each text, by its MD5: a signed byte a dimension, scaled to fill the range.",
    columns(text_hash=TEXT, model=TEXT, vector=pa.binary()),
)
