"""Journal entries, and the one rule by which jobs and readers apply them to a memory.

An entry is a JSON object with `op`, the `id` of its memory, and from the journal `n`, `uid`, `at`:

- `put` stores `memory`, in place of any with that id.
- `purge` deletes the memory for good.
- Any other `op` is a verdict, such as `locked` or `used`. It has fields to `set`, and items to
  `add` to or `remove` from list fields (a number under `add` is summed). A verdict on a mined
  memory carries a copy as `memory`, so that it outlives its source.
"""

from __future__ import annotations

from omni_memory.schemas.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Entry = dict[str, Any]

#: Fields that `check` and `cluster` work out afresh for each worktree, so no entry stores them.
DERIVED = {"freshness": "unanchored", "stale_reason": None, "change": None, "topic": None}


def put(memory: Memory) -> Entry:
    return {"op": "put", "id": memory.id, "memory": memory.replace(**DERIVED).compact()}


def purge(memory_id: str) -> Entry:
    return {"op": "purge", "id": memory_id}


def verdict(
    op: str,
    memory: Memory,
    *,
    add: dict[str, Any] | None = None,
    remove: dict[str, list[Any]] | None = None,
    **fields: Any,
) -> Entry:
    parts = {"op": op, "id": memory.id, "set": fields, "add": add, "remove": remove}
    if memory.origin == "mined":
        links = [link for link in memory.links if link["relation"] != "similar"]
        parts["memory"] = put(memory.replace(conflicts=[], links=links))["memory"]
    return {name: part for name, part in parts.items() if part}


def superseded(old: Memory, new: Memory, reason: str | None = None) -> Entry:
    """Retire `old` wherever `new` is served."""
    fields = {"superseded_by": new.id, "superseded_on": new.branch_id, "status_reason": reason}
    return verdict("superseded", old, **fields, status="superseded")  # type: ignore[arg-type]


def apply(entry: Entry, current: Memory | None) -> Memory | None:
    """Return what `entry` makes of its memory. Anchors that it pins count as fresh."""
    if entry["op"] == "purge":
        return None
    if entry["op"] == "put" or (current is None and "memory" in entry):
        current = _just_pinned(Memory.from_dict(entry["memory"]))
    if entry["op"] == "put" or current is None:
        return current
    changes = dict(entry.get("set", {}))
    for name, more in entry.get("add", {}).items():
        held = getattr(current, name)
        changes[name] = held + (more if isinstance(more, int) else _without(more, held))
    for name, gone in entry.get("remove", {}).items():
        changes[name] = _without(changes.get(name, getattr(current, name)), gone)
    if changes.keys() & {"text", "anchors", "status"}:
        changes.setdefault("updated_at", entry["at"])
    changed = current.replace(**changes)
    return _just_pinned(changed) if "anchors" in changes else changed


def replay(journalled: Iterable[Entry]) -> dict[str, Memory]:
    """Return the memories that entries make from nothing. A repeated entry counts once."""
    found: dict[str, Memory | None] = {}
    for entry in {entry["uid"]: entry for entry in journalled}.values():
        found[entry["id"]] = apply(entry, found.get(entry["id"]))
    return {id_: memory for id_, memory in found.items() if memory}


def touched(entry: Entry) -> list[str]:
    """Return the fields that an entry decides, or `*` for all."""
    if entry["op"] == "put":
        return ["*"]
    return [name for part in ("set", "add", "remove") for name in entry.get(part, ())]


def _without(items: list[Any], others: list[Any]) -> list[Any]:
    return [item for item in items if item not in others]


def _just_pinned(memory: Memory) -> Memory:
    freshness = "fresh" if memory.anchors else "unanchored"
    return memory.replace(freshness=freshness, stale_reason=None, change=None)
