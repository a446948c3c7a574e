"""What a merge does to memories: duplicates collapse, and contradictions become conflicts."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from omni_memory.pipeline.stage import Tables
from omni_memory.pipeline.statements import MAX_CLAIM, relation
from omni_memory.schemas import entries
from omni_memory.schemas.memory import EPISODES, Memory
from omni_memory.schemas.tables.memories import from_arrow

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

#: Each memory that has just arrived, with each on the base that has its letters, shares a symbol
#: with it, or was its rival on the branch.
_PAIRS = rf"""
WITH served AS (
    SELECT id, anchors, conflicts, split_part(coalesce(branch_id, ''), '.', 1) AS branch,
        coalesce(branch_id IN (SELECT branch_id FROM arrived), false) AS new,
        hash(regexp_replace(lower(text), '\b(an?|the)\b|[^\pL\pN]', '', 'g')) AS letters
    FROM stored
    WHERE status = 'active' AND scope = 'project' AND origin <> 'mined' AND kind NOT IN {EPISODES}
        AND (branch_id IS NULL OR branch_id IN (SELECT branch_id FROM merged))
), places AS (
    SELECT id, branch, new, anchor.path, anchor.symbol
    FROM (SELECT *, unnest(anchors) AS anchor FROM served) WHERE anchor.symbol IS NOT NULL
)
SELECT a.id, b.id FROM served a JOIN served b USING (letters) WHERE a.new AND a.branch <> b.branch
UNION SELECT a.id, b.id FROM places a JOIN places b USING (path, symbol)
    WHERE a.new AND a.branch <> b.branch
UNION SELECT a.id, b.id FROM (SELECT id, unnest(conflicts) AS rival FROM served WHERE new) a
    JOIN served b ON b.id = a.rival
ORDER BY ALL
"""
#: Two statements about one symbol diverge if they differ in one place of at most this many words,
_MAX_SWAPPED = 3
#: and agree in at least this many, which are the greater part of each.
_MIN_SHARED = 3
_FILLER = {"a", "an", "the", "always", "now", "also"}


def settle(db: Tables, arrived: pa.Table, merged: pa.Table) -> "list[Entry]":
    """Return the verdicts on the memories of marks that have just `arrived` on the base."""
    pairs = db.rows(_PAIRS, arrived=arrived, merged=merged)
    if not pairs:
        return []
    ids = pa.table({"id": [id_ for pair in pairs for id_ in pair]})
    held = {m.id: m for m in from_arrow(db.sql("FROM stored SEMI JOIN ids USING (id)", ids=ids))}
    writes: list[Entry] = []
    retired: set[str] = set()
    for one, other in ((held[a], held[b]) for a, b in pairs):
        if retired.isdisjoint((one.id, other.id)) and is_duplicate(one, other):
            writes += collapse(one, other)
            retired.add(one.id)
    for one, other in ((held[a], held[b]) for a, b in pairs):
        if retired.isdisjoint((one.id, other.id)) and _contradict(one, other):
            writes += _marks(one, other)
    return writes


def is_duplicate(one: Memory, other: Memory) -> bool:
    """Whether two say the same of the same code, and nobody has chosen to keep them apart."""
    places = [{(a["path"], a["symbol"]) for a in memory.anchors} for memory in (one, other)]
    return (
        (not all(places) or places[0] == places[1])
        and (one.metadata, one.private, one.external)
        == (other.metadata, other.private, other.external)
        and one.id not in other.compatible
        and other.id not in one.compatible
        and relation(one.text, other.text) == "duplicate"
    )


def collapse(duplicate: Memory, keeper: Memory) -> "list[Entry]":
    """Retire a duplicate, and give the keeper what only the duplicate had."""
    more = {name: getattr(duplicate, name) for name in ("tags", "entities", "sources")}
    more |= {"uses": duplicate.uses, "supersedes": [duplicate.id]}
    taken: dict[str, Any] = {"locked": True} if duplicate.locked else {}
    taken |= {"anchors": duplicate.anchors} if duplicate.anchors and not keeper.anchors else {}
    add = {name: value for name, value in more.items() if value}
    return [
        entries.verdict("absorbed", keeper, add=add, **taken),
        entries.superseded(duplicate, keeper, "duplicate"),
    ]


def _contradict(one: Memory, other: Memory) -> bool:
    if one.id in other.compatible or other.id in one.compatible:
        return False
    if other.id in one.conflicts or relation(one.text, other.text) == "conflict":
        return True
    return max(len(one.text), len(other.text)) <= MAX_CLAIM and _diverge(one.text, other.text)


def _diverge(one: str, other: str) -> bool:
    """Whether two texts fill one slot of the same sentence differently."""
    a, b = (
        [word for raw in text.lower().split() if (word := raw.strip(".,;:`")) not in _FILLER]
        for text in (one, other)
    )
    if len(set(a) & set(b)) < _MIN_SHARED:
        return False
    changes = [op for op in SequenceMatcher(None, a, b).get_opcodes() if op[0] != "equal"]
    if len(changes) != 1 or changes[0][0] != "replace":
        return False
    _, start, end, other_start, other_end = changes[0]
    swapped = max(end - start, other_end - other_start)
    return swapped <= _MAX_SWAPPED and swapped < len(a) - (end - start)


def _marks(one: Memory, other: Memory) -> "Iterator[Entry]":
    for memory, rival in ((one, other), (other, one)):
        if rival.id not in memory.conflicts:
            yield entries.verdict("conflicted", memory, add={"conflicts": [rival.id]})
