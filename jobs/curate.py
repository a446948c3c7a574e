"""Small verdicts on one memory: citing, locking, editing and linking."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from omni_memory.query.reader import Reader
from omni_memory.schemas import entries
from omni_memory.schemas.memory import KINDS, Memory
from omni_memory.workspace import clock, journals, settings
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError, UsageError
from omni_memory.workspace.redact import redact_all

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

#: Each relation that can be set, with its name from the other end.
RELATIONS = {"related": "related", "amends": "amended_by"}


def cite(checkout: Checkout | None, ids: Iterable[str]) -> list[Memory]:
    """Count one use of each memory, and return them. Ids that name none are passed over."""
    reader, now = Reader(checkout), clock.stamp()
    cited = [memory for id_ in dict.fromkeys(ids) if (memory := reader.get(id_))]
    for scope in {memory.scope for memory in cited}:
        own = (memory for memory in cited if memory.scope == scope)
        used = [entries.verdict("used", m, add={"uses": 1}, last_used_at=now) for m in own]
        journals.record(checkout, used, scope)
    return [memory.replace(uses=memory.uses + 1, last_used_at=now) for memory in cited]


def set_lock(checkout: Checkout | None, memory: Memory, locked: bool) -> Memory:
    """Lock a memory, which also brings back one that has expired, or unlock it."""
    fields: dict[str, Any] = {"locked": locked}
    if locked and memory.status == "expired":
        fields |= {"status": "active", "status_reason": None}
    elif locked and memory.status != "active":
        raise OmniError(f"{memory.id} is {memory.status}; `omni-memory restore` it first")
    elif memory.locked and not locked and memory.expires_at:
        from omni_memory.jobs.lifetimes import expiry

        fields["expires_at"] = expiry(memory.kind, clock.stamp(), settings.load(checkout))
    return _decide(
        checkout, memory, entries.verdict("locked" if locked else "unlocked", memory, **fields)
    )


def edit(
    reader: Reader,
    memory: Memory,
    text: str | None,
    kind: str | None,
    tags: Sequence[str] | None,
    private: bool | None,
) -> Memory:
    """Change a memory under its id. The earlier text is kept, and conflicts are judged afresh."""
    from omni_memory.jobs.remember import checked_text, find_rivals

    if kind is not None and kind not in KINDS:
        raise UsageError(f"the kind must be one of {', '.join(KINDS)}, not {kind!r}")
    given = {"text": None if text is None else checked_text(text), "kind": kind, "private": private}
    wanted = redact_all(given | {"tags": None if tags is None else list(dict.fromkeys(tags))})
    changes: dict[str, Any] = {
        k: v for k, v in wanted.items() if v is not None and v != getattr(memory, k)
    }
    if "kind" in changes:
        from omni_memory.jobs.lifetimes import expiry

        changes["expires_at"] = expiry(changes["kind"], clock.stamp(), reader.settings)
    if "text" in changes:
        changes["revisions"] = [*memory.revisions, {"text": memory.text, "at": clock.stamp()}]
        rivals = find_rivals(reader, memory.replace(**changes))
        changes["conflicts"] = [rival.id for rival in rivals]
        mark = {"conflicts": [memory.id]}
        for rival in rivals:
            _decide(reader.checkout, rival, entries.verdict("conflicted", rival, add=mark))
        for id_ in set(memory.conflicts).difference(changes["conflicts"]):
            if other := reader.get(id_):
                _decide(reader.checkout, other, entries.verdict("agreed", other, remove=mark))
    if not changes:
        return memory
    return _decide(reader.checkout, memory, entries.verdict("edited", memory, **changes))


def link(checkout: Checkout | None, one: Memory, other: Memory, relation: str) -> list[Memory]:
    """Tie two memories together, in both directions."""
    if relation not in RELATIONS:
        raise UsageError(f"the relation must be one of {', '.join(RELATIONS)}, not {relation!r}")
    if one.id == other.id:
        raise UsageError(f"{one.id} cannot be linked to itself")
    linked = []
    for memory, to, name in ((one, other, relation), (other, one, RELATIONS[relation])):
        entry = entries.verdict("linked", memory, add={"links": [{"id": to.id, "relation": name}]})
        linked.append(_decide(checkout, memory, entry))
    return linked


def _decide(checkout: Checkout | None, memory: Memory, entry: "Entry") -> Memory:
    journals.record(checkout, [entry], memory.scope)
    return entries.apply(entry | {"at": clock.stamp()}, memory) or memory
