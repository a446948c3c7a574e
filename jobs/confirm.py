"""Confirming memories: they still hold, so they are pinned to the code as it is now."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from omni_memory.jobs.reading import open_reader, refresh
from omni_memory.pipeline.anchors import pin
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, UsageError

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Anchor


def confirm(checkout: Checkout, ids: Sequence[str]) -> list[Memory]:
    """Confirm all of the memories or none. An anchor whose code is gone is dropped."""
    refresh(checkout)  # so that moves and renames are followed, and the callers are today's
    reader, memories = open_reader(checkout), []
    for id_ in dict.fromkeys(typed.strip().strip("[]") for typed in ids):
        memory = reader.get(id_)
        if memory is None:
            raise NotFound(f"no memory in {checkout.root} has the id {id_!r}")
        if memory.status != "active":
            raise UsageError(
                f"{id_} is {memory.status}; `omni-memory restore {id_}` brings it back"
            )
        memories.append(memory)
    places = list(dict.fromkeys(place for memory in memories for place in _places(memory)))
    pinned = pin(checkout, [{"path": path, "symbol": symbol} for path, symbol in places])
    found = {place: a for place, a in zip(places, pinned, strict=True) if _exists(checkout, a)}
    verdicts = {
        m.id: entries.verdict("confirmed", m, anchors=[found[p] for p in _places(m) if p in found])
        for m in memories
        if m.anchors
    }
    journals.record(checkout, verdicts.values())
    at = {"at": clock.stamp()}
    return [(m.id in verdicts and entries.apply(verdicts[m.id] | at, m)) or m for m in memories]


def _places(memory: Memory) -> list[tuple[str, str | None]]:
    return list(dict.fromkeys((anchor["path"], anchor["symbol"]) for anchor in memory.anchors))


def _exists(checkout: Checkout, anchor: "Anchor") -> bool:
    if anchor["symbol"]:
        return bool(anchor.get("fingerprint"))
    return os.path.lexists(os.path.join(checkout.root, anchor["path"]))
