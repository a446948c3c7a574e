"""What has to be shown together, and what need be shown only once."""

from __future__ import annotations

import re

from omni_memory.query.where import Where
from omni_memory.schemas.index import moment, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Memory

#: Two texts repeat each other if one has this share of the other's words, and no word of its own.
SAME_WORDING = 0.8
#: A much-commented symbol would bury its decisions, so only this many mined caveats come along.
MINED_CAVEATS = 2

_CAVEATS = Where(kinds=("gotcha", "constraint"))
_FILLER = frozenset(("a", "an", "the", "that", "is", "are", "we", "also", "please", "note"))
_TURNING = frozenset(("no", "not", "never", "t", "except", "unless", "without", "only", "cannot"))
_RIVALS = 3
_ANCHORS = 10
_READ = 24


def chain(reader: Reader, memory: Memory, most: int) -> list[Memory]:
    """Return a memory with what amends it, what contradicts it and, for a decision, its caveats.

    The newest word on the matter comes first. Caveats stop where there would be over `most`.
    """
    memory = reader.settled(memory)
    versions = {memory.id: memory}
    waiting = [memory]
    while waiting:
        for later in linked(reader, waiting.pop(), "amended_by"):
            if versions.setdefault(later.id, later) is later:
                waiting.append(later)
    rivals = _served(reader, memory.conflicts[-_RIVALS:])
    core = {**versions, **{rival.id: rival for rival in rivals[: max(most - len(versions), 0)]}}
    newest = sorted(core.values(), key=lambda m: moment(m.created_at))[::-1]
    caveats = [m for m in _caveats(reader, versions.values()) if m.id not in core]
    return newest + distinct(caveats)[: max(most - len(core), 0)]


def linked(reader: Reader, memory: Memory, relation: str) -> list[Memory]:
    return _served(reader, [link["id"] for link in memory.links if link["relation"] == relation])


def distinct(memories: Iterable[Memory]) -> list[Memory]:
    """Leave out each memory that says again what an earlier one says."""
    kept: list[tuple[Memory, list[str], set[str]]] = []
    for memory in memories:
        every = re.findall(r"\w+|[<>!]=?|[=+*%&|]+", memory.text.casefold().rstrip("!"))
        wording = [word for word in every if word not in _FILLER]
        own = set(wording)
        alike = ((m, said) for m, said, theirs in kept if own <= theirs or theirs <= own)
        if not any(_repeats(wording, said) and m.id not in memory.conflicts for m, said in alike):
            kept.append((memory, wording, own))
    return [memory for memory, _, _ in kept]


def _repeats(one: list[str], other: list[str]) -> bool:
    """Whether the shorter is the longer less a few words, none a number, a sign or a negation."""
    shorter, longer = sorted((one, other), key=len)
    if not shorter or len(shorter) < SAME_WORDING * len(longer):
        return False
    at = 0
    for word in longer:
        if at < len(shorter) and word == shorter[at]:
            at += 1
        elif word in _TURNING or not word.isalpha():
            return False
    return at == len(shorter)


def _caveats(reader: Reader, versions: Iterable[Memory]) -> list[Memory]:
    anchors = [a for m in versions if m.kind == "decision" for a in m.anchors if a["symbol"]]
    places = {place(anchor["path"], anchor["symbol"]) for anchor in anchors[:_ANCHORS]}
    found = [
        memory
        for memory in reader.keyed("anchor", places, _CAVEATS, limit=_READ)
        if any(place(anchor["path"], anchor["symbol"]) in places for anchor in memory.anchors)
    ]
    mined = [memory for memory in found if memory.origin == "mined"]
    return [memory for memory in found if memory.origin != "mined"] + mined[:MINED_CAVEATS]


def _served(reader: Reader, ids: Iterable[str]) -> list[Memory]:
    return [memory for id_ in ids if (memory := reader.get(id_)) and reader.serves(memory)]
