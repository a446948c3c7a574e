"""Taking back a change to a memory."""

from collections.abc import Callable
from typing import Any

from omni_memory.jobs.reading import open_reader, refresh
from omni_memory.schemas import entries
from omni_memory.schemas.memory import FIELDS, Memory
from omni_memory.workspace import journals
from omni_memory.workspace.checkout import Checkout


def undoable(
    checkout: Checkout, memory: Memory, change: Callable[[], object]
) -> Callable[[], None]:
    """Make a change to a memory and its rivals, and return the function that takes it back.

    Only the fields that the change set go back, so what others did meanwhile is kept.
    """
    before = [memory, *filter(None, map(open_reader(checkout).get, memory.conflicts))]
    change()
    reader = open_reader(checkout)
    reversals = [
        (old, entries.verdict("undone", new, **fields))
        for old in before
        if (new := reader.get(old.id)) and (fields := _changed(old, new))
    ]

    def undo() -> None:
        journals.record_each(checkout, reversals)
        if any("anchors" in entry["set"] for _, entry in reversals):
            refresh(checkout)  # only a check can say how the earlier anchors stand

    return undo


def _changed(old: Memory, new: Memory) -> dict[str, Any]:
    names = (name for name in FIELDS if name not in entries.DERIVED)
    return {name: getattr(old, name) for name in names if getattr(old, name) != getattr(new, name)}
