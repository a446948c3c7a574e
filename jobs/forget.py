"""Forgetting one memory."""

from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import journals
from omni_memory.workspace.checkout import Checkout


def forget(checkout: Checkout | None, memory: Memory, *, erase: bool = False) -> Memory:
    """Return the memory as it is left: an erased one is only its id."""
    if erase:
        from omni_memory.jobs.erase import erase as erase_all

        erase_all(checkout, [memory.id])
        return Memory(id=memory.id, kind=memory.kind, status="forgotten", status_reason="erased")
    entry = entries.verdict("forgotten", memory, status="forgotten", status_reason=None)
    journals.record(checkout, [entry], memory.scope)
    return memory.replace(**entry["set"])
