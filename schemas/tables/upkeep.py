"""The tables by which memory follows merges and is cleaned up."""

from omni_memory.schemas.tables.table import TEXT, Table, columns

MERGES = Table(
    "merges",
    "durable",
    "branch_id",
    "Each point on a branch whose memories have reached the base, and the commit that took them.",
    columns(branch_id=TEXT, how=TEXT, commit=TEXT, at=TEXT),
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
