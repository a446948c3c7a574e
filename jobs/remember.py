"""Storing one memory, which is served as soon as this returns."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from omni_memory.jobs.entities import canonical, mentioned
from omni_memory.jobs.lifetimes import expiry
from omni_memory.jobs.reading import open_reader
from omni_memory.pipeline.statements import relation
from omni_memory.query.reader import Reader
from omni_memory.schemas import entries
from omni_memory.schemas.memory import (
    DELIBERATE,
    EPISODES,
    KINDS,
    MAX_TEXT,
    Memory,
    branch_of,
    memory_id,
)
from omni_memory.workspace import clock, git, journals
from omni_memory.workspace.branches.stamps import stamp
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, UsageError
from omni_memory.workspace.redact import redact_all

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry
    from omni_memory.schemas.memory import Anchor, Source

_CANDIDATES = 10


def remember(
    checkout: Checkout | None,
    text: str,
    *,
    kind: str = "fact",
    files: Sequence[str] = (),
    symbols: Sequence[str] = (),
    tags: Sequence[str] = (),
    entities: Sequence[str] = (),
    lock: bool = False,
    private: bool = False,
    is_global: bool = False,
    replaces: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    sources: Sequence["Source"] = (),
    origin: str = "remembered",
) -> Memory:
    """Store a memory. Saying the same thing again adds to the first, and makes no second."""
    said: dict[str, Any] = {"text": checked_text(text), "tags": list(dict.fromkeys(tags))}
    said |= {"metadata": dict(metadata or {}), "sources": list(sources)}
    if kind not in KINDS:
        raise UsageError(f"the kind must be one of {', '.join(KINDS)}, not {kind!r}")
    reader = open_reader(checkout) if symbols or replaces else Reader(checkout)
    memory = Memory(**redact_all(said), kind=kind, locked=lock, private=private, origin=origin)
    memory.created_at = clock.stamp()
    memory.expires_at = expiry(kind, memory.created_at, reader.settings)
    memory.author = git.author(checkout.root) if checkout else None
    if checkout and not is_global:
        if kind != "reminder":  # it falls due on whichever branch is checked out then
            memory.branch, memory.branch_id = stamp(checkout)
        memory.anchors = _anchors(checkout, reader, files, symbols)
        named = [*canonical(checkout, entities), *mentioned(checkout, memory.text)]
        memory.entities = list(dict.fromkeys(named))
    elif files or symbols or entities:
        raise UsageError("a global memory belongs to no project's files, symbols or entities")
    else:
        memory.scope = "global"
    return _write(reader, memory, replaces)


def checked_text(text: str) -> str:
    """Return a memory's text with plain line ends, or say why it will not do."""
    clean = text.encode(errors="replace").decode("utf-8-sig").replace("\r\n", "\n").strip()
    if not clean:
        raise UsageError("a memory needs some text")
    if len(clean) > MAX_TEXT:
        raise UsageError(f"a memory holds at most {MAX_TEXT:,} characters; `ingest` a document")
    return clean


def find_rivals(reader: Reader, memory: Memory) -> list[Memory]:
    """Return the memories in view that `memory` contradicts."""
    if memory.kind in EPISODES:
        return []
    return [
        other
        for other in reader.search(memory.text, limit=_CANDIDATES)
        if other.id not in (memory.id, *memory.compatible, *memory.supersedes)
        and other.kind not in EPISODES
        and _same_subject(memory, other)
        and relation(memory.text, other.text) == "conflict"
    ]


def identify(memory: Memory) -> Iterator[str]:
    """Yield ids for what a memory says and where; a later one serves if an edit took the first."""
    places = sorted(f"{anchor['path']}::{anchor['symbol']}" for anchor in memory.anchors)
    what = [memory.scope, branch_of(memory), memory.kind, " ".join(memory.text.split())]
    details = json.dumps(memory.metadata, sort_keys=True)
    return (memory_id(*what, *places, details, str(n)) for n in count())


def _anchors(
    checkout: Checkout, reader: Reader, files: Sequence[str], symbols: Sequence[str]
) -> "list[Anchor]":
    if not files and not symbols:
        return []
    from omni_memory.pipeline.anchors import resolve

    return resolve(checkout, reader, files, symbols)


def _same_subject(one: Memory, other: Memory) -> bool:
    paths = [{anchor["path"] for anchor in memory.anchors} for memory in (one, other)]
    return not all(paths) or not paths[0].isdisjoint(paths[1])


def _write(reader: Reader, memory: Memory, replaces: str | None) -> Memory:
    replaced = reader.get(replaces) if replaces else None
    if replaces and not replaced:
        raise NotFound(f"no memory has the id {replaces!r}")
    for id_ in identify(memory):
        memory.id, earlier = id_, reader.get(id_)
        same = earlier and earlier.text.split() == memory.text.split()
        if not earlier or (same and (not reader.scope or reader.scope.serves(earlier))):
            break
    if earlier and earlier.status != "active" and memory.origin not in DELIBERATE:
        return earlier
    if replaced and replaced.id == memory.id:
        replaced = None
    memory.supersedes = [replaced.id] if replaced else []
    memory.compatible = earlier.compatible if earlier else []
    rivals = find_rivals(reader, memory)
    memory.conflicts = [rival.id for rival in rivals]

    entry = _repeat(earlier, memory) if earlier else entries.put(memory)
    writes = [(memory, entry)]
    writes += [
        (rival, entries.verdict("conflicted", rival, add={"conflicts": [memory.id]}))
        for rival in rivals
        if branch_of(memory) in ("", branch_of(rival))  # the others hear of it at the merge
    ]
    if replaced:
        writes.append((replaced, entries.superseded(replaced, memory)))
    journals.record_each(reader.checkout, writes)
    return entries.apply(entry | {"at": memory.created_at}, earlier) or memory


def _repeat(earlier: Memory, again: Memory) -> "Entry":
    """Bring back and renew a memory that was said again, with whatever is new about it."""
    lists = ("tags", "entities", "sources", "supersedes", "conflicts")
    return entries.verdict(
        "repeated",
        earlier,
        add={name: getattr(again, name) for name in lists if getattr(again, name)},
        status="active",
        status_reason=None,
        superseded_by=None,
        superseded_on=None,
        anchors=again.anchors,
        expires_at=again.expires_at,
        locked=earlier.locked or again.locked,
        private=earlier.private or again.private,
        origin=again.origin if again.origin in DELIBERATE else earlier.origin,
    )
