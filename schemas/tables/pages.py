"""The generated docs."""

from omni_memory.schemas.tables.table import TEXT, Table, columns

PAGES = Table(
    "pages",
    "worktree",
    "name",
    "Each generated page, with what it was made from.",
    columns(name=TEXT, basis=TEXT, text=TEXT),
)
