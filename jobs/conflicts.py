"""Memories that contradict each other, settling which holds, and what replaced what."""

from dataclasses import dataclass

from omni_memory.jobs.reading import open_reader, refresh
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import journals
from omni_memory.workspace.branches import ledger
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import read_state


@dataclass
class Conflict:
    #: Newest first.
    memories: list[Memory]


def settled_reader(checkout: Checkout | None) -> Reader:
    """Open memory after settling any merge that no job has looked at yet."""
    reader = open_reader(checkout)
    if checkout and reader.scope and reader.scope.merged:
        settled = read_state(checkout.in_store(ledger.SETTLED)).get("merged")
        if settled != reader.scope.merged and refresh(checkout):
            return open_reader(checkout)
    return reader


def conflicts(reader: Reader) -> list[Conflict]:
    """Return the groups of served memories that contradict each other, newest first."""
    groups: dict[str, dict[str, Memory]] = {}
    for memory in reader.find(Where(conflicted=True)):
        for rival in _served(reader, memory.conflicts):
            group = groups.setdefault(memory.id, {memory.id: memory})
            if (other := groups.get(rival.id, {rival.id: rival})) is not group:
                group.update(other)
                groups.update(dict.fromkeys(other, group))
    distinct = {id(group): group for group in groups.values()}.values()
    return [
        Conflict(sorted(group.values(), key=lambda m: m.created_at, reverse=True))
        for group in distinct
    ]


def resolve(reader: Reader, winner: Memory, *, both: bool) -> list[str]:
    """Make a memory supersede its rivals or, with `both`, stand beside them. Returns their ids."""
    accusers = (m.id for m in reader.find(Where(conflicted=True)) if winner.id in m.conflicts)
    rivals = _served(reader, [*winner.conflicts, *accusers])
    if winner.status != "active":
        raise OmniError(f"{winner.id} is {winner.status}; `omni-memory restore` it first")
    if not rivals:
        raise OmniError(f"{winner.id} is in no conflict; see `omni-memory conflicts`")
    ids = [rival.id for rival in rivals]
    add = {"compatible": ids} | ({} if both else {"supersedes": ids})
    writes = [(winner, entries.verdict("resolved", winner, add=add, remove={"conflicts": ids}))]
    for rival in rivals:
        cleared = {"add": {"compatible": [winner.id]}, "remove": {"conflicts": [winner.id]}}
        writes.append((rival, entries.verdict("resolved", rival, **cleared)))
        if not both:
            writes.append((rival, entries.superseded(rival, winner)))
    journals.record_each(reader.checkout, writes)
    return ids


def history(reader: Reader, memory: Memory) -> list[Memory]:
    """Return all that a memory replaced and was replaced by, and itself; oldest first."""
    found, waiting = {memory.id: memory}, [memory]
    while waiting:
        current = waiting.pop()
        for id_ in (*current.supersedes, current.superseded_by):
            if id_ and id_ not in found and (other := reader.get(id_)):
                found[id_] = other
                waiting.append(other)

    def generations_left(memory: Memory) -> int:
        seen = {memory.id}
        while (next_id := memory.superseded_by) in found and next_id not in seen:
            memory = found[next_id]
            seen.add(memory.id)
        return len(seen)

    return sorted(found.values(), key=lambda m: (-generations_left(m), m.created_at))


def _served(reader: Reader, ids: list[str]) -> list[Memory]:
    return [m for id_ in dict.fromkeys(ids) if (m := reader.get(id_)) and reader.serves(m)]
