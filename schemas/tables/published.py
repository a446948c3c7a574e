"""What `publish` has written to a worktree's index, so that it writes only what differs."""

import pyarrow as pa

from omni_memory.schemas.tables.table import TEXT, Table, columns

_DIGESTS = columns(key=TEXT, digest=pa.uint64())

PUBLISHED = Table("published", "worktree", "key", "Each memory in the index, by id.", _DIGESTS)
PUBLISHED_CODE = Table(
    "published_code", "worktree", "key", "Each file in the index, by path.", _DIGESTS
)
GENERATIONS = Table(
    "generations",
    "worktree",
    "part",
    "The commit of each part of the index that the digests describe, and its inputs' revisions.",
    columns(part=TEXT, generation=TEXT, inputs=TEXT),
)
