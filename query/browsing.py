"""Listing memory without ranking it: by a phrase, by day, by kind or chat, and along links."""

from __future__ import annotations

import re
from itertools import islice

from omni_memory.query.ranking import folded
from omni_memory.query.where import Where, all_of
from omni_memory.schemas.analysis import stems, words
from omni_memory.schemas.index import moment
from omni_memory.schemas.memory import KINDS, STATUSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from tantivy import Query

    from omni_memory.query.published import Part
    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Memory

NO_CHAT = "no chat"
_EVERY = Where(statuses=STATUSES)


def with_phrase(reader: Reader, phrase: str, where: Where, limit: int) -> list[Memory]:
    """Return the newest memories that hold a substring, but for letter case and line breaks."""
    wanted = folded(phrase)
    found = [memory for memory in reader.unindexed(where) if wanted in folded(memory.text)]
    if index := reader.index:
        query = reader.narrowed(where, *_inner_words(index, phrase))
        records = index.holding(query, max(re.findall("[a-z0-9]*", wanted), key=len).encode())
        holding = (record for record in records if wanted in folded(record["text"]))
        found += [reader.memory(r, where) for r in islice(holding, limit)]
    return [reader.settled(memory, where) for memory in newest_first(found)[:limit]]


def _inner_words(index: Part, phrase: str) -> list[Query]:
    """Narrow the scan by the words that stand whole: the phrase may cut its first and last."""
    inner = [word for word in phrase.split()[1:-1] if word.isascii() and word.isalpha()]
    terms = stems(words(" ".join(word.lower() for word in inner[:8])))
    return [all_of(map(index.term, terms))] if terms else []


def newest_first(memories: Iterable[Memory]) -> list[Memory]:
    return sorted(memories, key=lambda memory: -moment(memory.created_at))


def grouped(memories: Iterable[Memory], by: str) -> dict[str, list[Memory]]:
    """Group by `day`, `kind` or `chat`. Kinds come in their usual order, the rest as they occur."""
    groups: dict[str, list[Memory]] = {kind: [] for kind in KINDS} if by == "kind" else {}
    for memory in memories:
        groups.setdefault(_heading(memory, by), []).append(memory)
    return {heading: members for heading, members in groups.items() if members}


def _heading(memory: Memory, by: str) -> str:
    if by == "chat":
        return next((s["ref"] for s in memory.sources if s["type"] == "session"), NO_CHAT)
    return memory.kind if by == "kind" else memory.created_at[:10]


def neighbours(reader: Reader, memory: Memory) -> Iterator[tuple[str, Memory]]:
    """Yield each memory that one is tied to, in either direction, with the name of the tie."""
    ties = [(link["relation"], link["id"]) for link in memory.links]
    ties += [("conflicts", id_) for id_ in memory.conflicts]
    ties += [("replaces", id_) for id_ in memory.supersedes]
    ties += [("replaced_by", memory.superseded_by)] if memory.superseded_by else []
    for relation, id_ in ties:
        other = reader.get(id_)
        statuses = _EVERY if relation in ("replaces", "replaced_by") else Where()
        if other and other.status != "forgotten" and reader.serves(other, statuses):
            yield relation, other
    for other in reader.keyed("link", [memory.id]):
        yield next(link["relation"] for link in other.links if link["id"] == memory.id), other
