"""What an agent is told at the start of a chat."""

from __future__ import annotations

from omni_memory.query.slices import compose
from omni_memory.query.where import Where

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.query.reader import Reader
    from omni_memory.query.slices import Slice


def briefing(reader: Reader, *, rules_only: bool = False) -> Slice:
    budget, most = reader.settings["budget"], reader.settings["max_items"]
    memories = reader.find(Where(locked=True), most)
    if not rules_only:
        memories += reader.find(Where(locked=False), most)
    return compose(memories, budget=budget, max_items=most, title="Briefing")
