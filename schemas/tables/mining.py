"""The tables of mining: what was read, what it proposed, and what the filter made of that."""

from omni_memory.schemas.tables.memories import MEMORY
from omni_memory.schemas.tables.table import Table

REJECTED = Table(
    "rejected", "worktree", "id", "What the filter dropped; `status_reason` says why.", MEMORY
)
