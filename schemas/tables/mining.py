"""The tables of mining: what was read, what it proposed, and how the memories relate."""

import pyarrow as pa

from omni_memory.schemas.tables.memories import ANCHOR, MEMORY, TEXTS
from omni_memory.schemas.tables.table import FLAG, INT, TEXT, Table, columns

COMMITS = Table(
    "commits",
    "shared",
    "commit",
    "Each commit that was read: its memory or why it has none. `fades` is why it goes when old.",
    columns(
        commit=TEXT,
        id=TEXT,
        created_at=TEXT,
        author=TEXT,
        text=TEXT,
        quote=TEXT,
        kind=TEXT,
        skipped=TEXT,
        reverts=TEXT,
        paths=TEXTS,
        anchors=pa.list_(ANCHOR),
        fades=TEXT,
    ),
)
REACHED = Table(
    "reached",
    "worktree",
    "commit",
    "The newest commits that HEAD reaches; `seq` grows towards it. `bounds` says where they end.",
    columns(commit=TEXT, seq=INT, bounds=TEXT),
)
HISTORY = Table("history", "worktree", "id", "Candidate memories from commits.", MEMORY)
BORN = Table(
    "born",
    "worktree",
    "path",
    "The time of each file's first commit, which dates the memories that are mined from it.",
    columns(path=TEXT, created_at=TEXT),
)
NOTED = Table(
    "noted",
    "worktree",
    "path",
    "The files whose comments or prose were read. `blank` marks their comments that say nothing.",
    columns(path=TEXT, blob=TEXT, created_at=TEXT, blank=pa.list_(pa.uint64())),
)
PASSAGES = Table(
    "passages",
    "worktree",
    "path",
    "Each comment or paragraph: its memory or why it has none. `names` are the code that it cites.",
    columns(
        path=TEXT,
        id=TEXT,
        type=TEXT,
        detail=TEXT,
        symbol=TEXT,
        names=TEXTS,
        text=TEXT,
        quote=TEXT,
        kind=TEXT,
        skipped=TEXT,
        mark=pa.uint64(),
    ),
)
NOTES = Table("notes", "worktree", "id", "Candidate memories from comments and docs.", MEMORY)
REJECTED = Table(
    "rejected", "worktree", "id", "What the filter dropped; `status_reason` says why.", MEMORY
)
STATEMENTS = Table(
    "statements",
    "worktree",
    "id",
    "Duplicates share a `wording`, and rivals a `subject`. The least `standing` is the keeper.",
    columns(
        id=TEXT,
        digest=TEXT,
        wording=TEXT,
        subject=TEXT,
        standing=TEXT,
        active=FLAG,
        created_at=TEXT,
        superseded_at=TEXT,
        superseded_by=TEXT,
        mark=pa.uint64(),
    ),
)
CLASHES = Table(
    "clashes",
    "worktree",
    "subject",
    "The pairs of statements on each subject that contradict each other.",
    columns(subject=TEXT, id=TEXT, other=TEXT),
)
#: The space of memories that have no vectors.
WORDS = "words"
LAYOUT = Table(
    "layout",
    "worktree",
    "space",
    "The last full clustering: its model (or `words`), its size, and the weights of the words.",
    columns(space=TEXT, size=INT, weights=pa.binary()),
)
CELLS = Table(
    "cells",
    "worktree",
    "cell",
    "Small groups of like memories within a topic, among which neighbours are looked for.",
    columns(cell=INT, topic=TEXT, centre=pa.binary()),
)
PLACED = Table(
    "placed",
    "worktree",
    "id",
    "Each memory's cell, and a hash of the text by which it was placed.",
    columns(id=TEXT, cell=INT, mark=pa.uint64()),
)
