"""The tables by which memory follows merges and is cleaned up."""

import pyarrow as pa

from omni_memory.schemas.tables.table import TEXT, Table, columns

MERGES = Table(
    "merges",
    "durable",
    "branch_id",
    "Each point on a branch whose memories have reached the base, and the commit that took them.",
    columns(branch_id=TEXT, how=TEXT, commit=TEXT, at=TEXT),
)
SYNCED = Table(
    "synced",
    "shared",
    "line",
    "A hash of each shard line that was read, with its memory's id and the time of that version.",
    columns(line=TEXT, id=TEXT, version=pa.float64()),
)
MISSING = Table(
    "missing",
    "worktree",
    "id",
    "Memories whose anchors are all gone, and when that was first flagged.",
    columns(id=TEXT, since=TEXT),
)
SWEPT = Table(
    "swept",
    "worktree",
    "id",
    "What the last `gc` found to quarantine, and why.",
    columns(id=TEXT, reason=TEXT),
)
