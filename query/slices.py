"""The few memories that an agent is shown: whole, in whole chains, and within a budget."""

from __future__ import annotations

from omni_memory.query.lines import CLOSE, INSTRUCTION, OPEN, inert, line
from omni_memory.query.verify import verified
from omni_memory.query.where import Where

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from omni_memory.query.ranking import Encoder
    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Memory

#: Once this many chains were too long for what is left of the budget, the slice is full.
_MISFITS = 4


class Slice:
    """A block of text, the memories in it, and how many more there was no room for."""

    def __init__(self, text: str = "", memories: Iterable[Memory] = (), omitted: int = 0) -> None:
        self.text, self.memories, self.omitted = text, list(memories), omitted

    def to_dict(self) -> dict[str, Any]:
        memories = [memory.to_dict() for memory in self.memories]
        return {"text": self.text, "memories": memories, "omitted": self.omitted}


class _Block:
    """A slice being filled, which `total` memories would like to be in."""

    def __init__(self, budget: int, max_items: int, title: str, total: int) -> None:
        self._budget, self._max_items, self.total = budget, max_items, total
        self._lines = [OPEN, f"{inert(title)} {INSTRUCTION}".strip()]
        self.taken: dict[str, Memory] = {}

    @property
    def full(self) -> bool:
        return len(self.taken) >= self._max_items

    def add(self, memories: Sequence[Memory]) -> bool:
        """Take all of them or none."""
        count = len(self.taken) + len(memories)
        lines = self._lines + [line(memory) for memory in memories]
        # Chains may yet add to the total, so the count is given room for one more digit.
        if count > self._max_items or len(_text(lines, 10 * (self.total - count))) > self._budget:
            return False
        self._lines = lines
        self.taken |= {memory.id: memory for memory in memories}
        return True

    def close(self) -> Slice:
        omitted = self.total - len(self.taken)
        text = _text(self._lines, omitted) if self.taken else ""
        fitted = text if len(text) <= self._budget else _text(self._lines, 0)
        return Slice(fitted, self.taken.values(), omitted)


def compose(
    memories: Iterable[Memory], budget: int = 2000, max_items: int = 8, title: str = ""
) -> Slice:
    """Take memories in order while they fit. The whole text is at most `budget` characters."""
    every = list(memories)
    block = _Block(budget, max_items, title, len(every))
    for memory in every:
        if not block.full:
            block.add([memory])
    return block.close()


def relevant(
    reader: Reader,
    query: str = "",
    files: Sequence[str] = (),
    exclude: Collection[str] = (),
    budget: int | None = None,
    encoder: Encoder | None = None,
) -> Slice:
    """Return what fits a query and some files or, with neither, the files being edited."""
    from omni_memory.query.candidates import Candidates
    from omni_memory.query.fit import fitting
    from omni_memory.query.question import Question
    from omni_memory.query.ranking import rank

    most = reader.settings["max_items"]
    found = Candidates(reader, Question(query), Where())
    hits = fitting(rank(found, most, files, encoder, exclude))
    if not hits:
        return Slice()
    block = _Block(reader.settings["budget"] if budget is None else budget, most, "", 0)
    _fill(reader, block, [hit.memory for hit in hits], set(exclude), found.unfetched)
    return block.close()


def _fill(
    reader: Reader, block: _Block, ranked: list[Memory], shown: set[str], unfetched: int
) -> None:
    from omni_memory.query.chains import chain, distinct, linked

    waiting = [memory for memory in distinct(ranked) if memory.id not in shown]
    wanted, misfits = {memory.id for memory in waiting}, 0
    block.total = len(wanted) + unfetched
    while waiting and not block.full and misfits < _MISFITS:
        if (memory := waiting.pop(0)).id in block.taken:
            continue
        whole = chain(reader, memory, reader.settings["max_items"])
        missing = [m for m in whole if m.id not in shown and m.id not in block.taken]
        amended = [m for m in linked(reader, memory, "amends") if m.id not in shown]
        wanted.update(m.id for m in missing + amended)
        block.total = len(wanted) + unfetched
        if block.add(verified(reader, missing)):
            waiting[:0] = amended
        else:
            misfits += 1
            later = linked(reader, memory, "amended_by")  # an amendment can stand alone
            waiting[:0] = [m for m in later if m.id not in shown]


def _text(lines: list[str], omitted: int) -> str:
    return "\n".join([*lines, *([f"{omitted:,} more left out."] if omitted > 0 else []), CLOSE])
