"""What `embed` writes."""

import pyarrow as pa

from omni_memory.schemas.tables.table import TEXT, Table, columns

VECTORS = Table(
    "vectors",
    "shared",
    "text_hash",
    "The embedding of each text, by its MD5: a signed byte a dimension, scaled to fill the range.",
    columns(text_hash=TEXT, model=TEXT, vector=pa.binary()),
)
