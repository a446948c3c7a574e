"""Asking memory."""

from collections.abc import Sequence

from omni_memory.api.base import Base
from omni_memory.query.slices import Slice, relevant
from omni_memory.schemas.memory import Memory


class Searching(Base):
    def recall(self, query: str = "", limit: int = 10, fast: bool = False) -> list[Memory]:
        return self._reader().search(query, limit)

    def query(self, query: str = "", *, files: Sequence[str] = ()) -> Slice:
        return relevant(self._reader(), query, [self.checkout.relative(path) for path in files])

    def inject(self, query: str, *, budget: int | None = None) -> Slice:
        return relevant(self._reader(), query, budget=budget)
