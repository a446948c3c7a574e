"""What `check` keeps between runs, so that it looks only at what a change could affect."""

from omni_memory.schemas.tables.memories import ANCHOR, CHANGE, TEXTS
from omni_memory.schemas.tables.table import FLAG, TEXT, Table, columns

STANDINGS = Table(
    "standings",
    "worktree",
    "key",
    "Each distinct anchor: where its file (`home`) and its code are now, why it is stale, and "
    "the paths and names to `watch`. `provisional` marks a change that is not committed yet.",
    columns(
        key=TEXT,
        anchor=ANCHOR,
        exact=FLAG,
        home=TEXT,
        path=TEXT,
        symbol=TEXT,
        reason=TEXT,
        unverified=FLAG,
        change=CHANGE,
        changed_at=TEXT,
        provisional=FLAG,
        basis=TEXT,
        watch=TEXTS,
    ),
)
CHECKED = Table(
    "checked",
    "worktree",
    "path",
    "The files as the last check saw them. The row with an empty path has that check's commit.",
    columns(path=TEXT, blob=TEXT, skipped=TEXT),
)
