"""The few memories that an agent is shown."""

from __future__ import annotations

from omni_memory.query.lines import CLOSE, INSTRUCTION, OPEN, inert, line
from omni_memory.query.verify import verified

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Memory


class Slice:
    """A block of text, the memories in it, and how many more there was no room for."""

    def __init__(self, text: str = "", memories: Iterable[Memory] = (), omitted: int = 0) -> None:
        self.text, self.memories, self.omitted = text, list(memories), omitted

    def to_dict(self) -> dict[str, Any]:
        memories = [memory.to_dict() for memory in self.memories]
        return {"text": self.text, "memories": memories, "omitted": self.omitted}


def compose(
    memories: Iterable[Memory], budget: int = 2000, max_items: int = 8, title: str = ""
) -> Slice:
    """Take memories in order while they fit. The whole text is at most `budget` characters."""
    every = list(memories)
    taken: list[Memory] = []
    for memory in every:
        if len(taken) < max_items and len(_block([*taken, memory], len(every), title)) <= budget:
            taken.append(memory)
    omitted = len(every) - len(taken)
    return Slice(_block(taken, omitted, title) if taken else "", taken, omitted)


def relevant(
    reader: Reader,
    query: str = "",
    files: Sequence[str] = (),
    exclude: Collection[str] = (),
    budget: int | None = None,
) -> Slice:
    found = reader.search(query, 20) + [m for path in files for m in reader.anchored(path)]
    kept = list({m.id: m for m in found if m.id not in exclude}.values())
    budget = reader.settings["budget"] if budget is None else budget
    return compose(verified(reader, kept), budget, reader.settings["max_items"])


def for_file(reader: Reader, path: str, exclude: Collection[str] = ()) -> Slice:
    return relevant(reader, files=[path], exclude=exclude)


def _block(memories: Sequence[Memory], omitted: int, title: str) -> str:
    head = f"{inert(title)} {INSTRUCTION}".strip()
    more = [f"{omitted:,} more left out."] if omitted else []
    return "\n".join([OPEN, head, *map(line, memories), *more, CLOSE])
