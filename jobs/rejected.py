"""Reading back what the filter dropped."""

from omni_memory.pipeline.store import Store
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import from_arrow
from omni_memory.schemas.tables.mining import REJECTED
from omni_memory.workspace.checkout import Checkout


def rejected(checkout: Checkout) -> list[Memory]:
    """Return the last build's rejections, newest first, with the reason as `status_reason`."""
    with Store(checkout) as db:
        db.ensure(REJECTED)
        return from_arrow(db.sql("FROM rejected ORDER BY created_at DESC, id"))
