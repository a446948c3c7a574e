"""Making retired memories active again."""

from omni_memory.jobs.reading import open_reader
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound


def restore(checkout: Checkout | None, id_or_branch: str) -> list[Memory]:
    """Restore one memory, or the quarantined ones of a branch, and return them."""
    reader = open_reader(checkout)
    one = reader.get(id_or_branch)
    where = Where(statuses=("quarantined",), branch=id_or_branch, any_branch=True)
    found = [one] if one else reader.find(where)
    if not found:
        raise NotFound(f"{id_or_branch!r} is neither a memory's id nor a quarantined branch")
    fields = {"status": "active", "status_reason": None, "superseded_by": None, "expires_at": None}
    writes = [entries.verdict("restored", memory, **fields) for memory in found]
    journals.record(checkout, writes, found[0].scope)
    return [memory.replace(**fields) for memory in found]
