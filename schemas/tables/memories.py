"""The tables that hold memories, and their conversion to and from `Memory` records."""

import json
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import pyarrow as pa

from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.table import FLAG, INT, TEXT, Table, columns, record

TEXTS = pa.list_(TEXT)
CALLER = record(path=TEXT, symbol=TEXT, fingerprint=TEXT)
ANCHOR = record(
    path=TEXT,
    symbol=TEXT,
    fingerprint=TEXT,
    body=TEXT,
    blob=TEXT,
    line=INT,
    end_line=INT,
    commit=TEXT,
    callers=pa.list_(CALLER),
)
CHANGE = record(path=TEXT, symbol=TEXT, commit=TEXT, diff=TEXT, uncommitted=FLAG)

#: A `Memory` less its derived fields. `metadata` is JSON. `digest` is a hash of the other columns,
#: by which a later stage finds the rows that it has not seen.
MEMORY = columns(
    id=TEXT,
    text=TEXT,
    kind=TEXT,
    status=TEXT,
    status_reason=TEXT,
    anchors=pa.list_(ANCHOR),
    sources=pa.list_(record(type=TEXT, ref=TEXT, detail=TEXT, quote=TEXT)),
    tags=TEXTS,
    entities=TEXTS,
    metadata=TEXT,
    origin=TEXT,
    scope=TEXT,
    branch=TEXT,
    branch_id=TEXT,
    author=TEXT,
    created_at=TEXT,
    updated_at=TEXT,
    expires_at=TEXT,
    locked=FLAG,
    external=FLAG,
    private=FLAG,
    conflicts=TEXTS,
    compatible=TEXTS,
    links=pa.list_(record(id=TEXT, relation=TEXT)),
    supersedes=TEXTS,
    superseded_by=TEXT,
    superseded_on=TEXT,
    revisions=pa.list_(record(text=TEXT, at=TEXT)),
    uses=INT,
    last_used_at=TEXT,
    digest=TEXT,
)

STORED = Table("stored", "durable", "id", "What was said, imported, paid for or judged.", MEMORY)
VERDICTS = Table(
    "verdicts",
    "durable",
    "uid",
    "Each journal entry that was folded in, without the text that it carried.",
    columns(uid=TEXT, id=TEXT, op=TEXT, at=TEXT, fields=TEXTS),
)
FOLDED = Table(
    "folded",
    "shared",
    "journal",
    "How far the `project` and `global` journals have been folded in.",
    columns(journal=TEXT, epoch=TEXT, offset=INT),
)
ACCEPTED = Table("accepted", "worktree", "id", "Mined memories that passed the filter.", MEMORY)
RELATIONS = Table(
    "relations",
    "worktree",
    "id",
    "Pairs, each listed once. `duplicate`: `id` folds into `other`. `conflict`: they contradict.",
    columns(id=TEXT, other=TEXT, relation=TEXT),
)
MEMORIES = Table("memories", "worktree", "id", "Every memory that this worktree knows.", MEMORY)
FRESHNESS = Table(
    "freshness",
    "worktree",
    "id",
    "How each anchored memory stands against the code. `anchors` is set where they have moved, "
    "and `gone_at` once a commit has removed the last of them.",
    columns(
        id=TEXT,
        freshness=TEXT,
        stale_reason=TEXT,
        change=CHANGE,
        anchors=pa.list_(ANCHOR),
        gone_at=TEXT,
        standings=TEXTS,
        digest=TEXT,
    ),
)
TOPICS = Table(
    "topics",
    "worktree",
    "id",
    "Each memory's named topic and nearest neighbours.",
    columns(id=TEXT, topic=TEXT, neighbours=TEXTS),
)

_STORED_FIELDS = [name for name in MEMORY.names if name != "digest"]


def to_arrow(memories: Iterable[Memory]) -> pa.Table:
    return pa.Table.from_pylist([to_row(memory) for memory in memories], schema=MEMORY)


def to_row(memory: Memory) -> dict[str, Any]:
    row = {name: getattr(memory, name) for name in _STORED_FIELDS}
    row["metadata"] = json.dumps(memory.metadata) if memory.metadata else None
    row["digest"] = blake2b(repr(row).encode(), digest_size=8).hexdigest()
    return row


def from_arrow(table: pa.Table) -> list[Memory]:
    """Read memories from whichever of their columns `table` has."""
    return [from_row(row) for row in table.to_pylist()]


def from_row(row: dict[str, Any]) -> Memory:
    memory = Memory.from_dict(row | {"metadata": json.loads(row.get("metadata") or "{}")})
    for part in (*memory.anchors, *memory.sources):
        for name in [k for k, v in part.items() if v is None and k != "symbol"]:
            del part[name]  # type: ignore[misc]
    return memory
