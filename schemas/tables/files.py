"""The tables that `scan` writes."""

from omni_memory.schemas.tables.table import FLAG, TEXT, Table, columns

FILES = Table(
    "files",
    "worktree",
    "path",
    "Git's file set with uncommitted edits. `skipped` says why a file is not read.",
    columns(path=TEXT, blob=TEXT, dirty=FLAG, skipped=TEXT),
)
BLOBS = Table(
    "blobs",
    "shared",
    "blob",
    "Contents that were looked at, and whether they are binary, generated or oversized.",
    columns(blob=TEXT, skipped=TEXT),
)
