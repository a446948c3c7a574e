"""Small verdicts on one memory: citing, locking, editing and linking."""

from collections.abc import Iterable

from omni_memory.query.reader import Reader
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.checkout import Checkout


def cite(checkout: Checkout | None, ids: Iterable[str]) -> list[Memory]:
    """Count one use of each memory, and return them. Ids that name none are passed over."""
    reader, now = Reader(checkout), clock.stamp()
    cited = [memory for id_ in dict.fromkeys(ids) if (memory := reader.get(id_))]
    for scope in {memory.scope for memory in cited}:
        own = (memory for memory in cited if memory.scope == scope)
        used = [entries.verdict("used", m, add={"uses": 1}, last_used_at=now) for m in own]
        journals.record(checkout, used, scope)
    return [memory.replace(uses=memory.uses + 1, last_used_at=now) for memory in cited]
