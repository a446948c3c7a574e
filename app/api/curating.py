"""Editing, locking, linking and citing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from omni_memory.api.base import Base
from omni_memory.schemas.memory import Memory

if TYPE_CHECKING:
    from omni_memory.query.reports import Usage


class Curating(Base):
    def edit(
        self,
        memory_id: str,
        text: str | None = None,
        *,
        kind: str | None = None,
        tags: Sequence[str] | None = None,
        private: bool | None = None,
    ) -> Memory:
        """Change a memory's text, kind, tags or privacy. Its id and earlier text are kept."""
        from omni_memory.jobs.curate import edit

        return edit(self._reader(anywhere=True), self.show(memory_id), text, kind, tags, private)

    def lock(self, memory_id: str) -> Memory:
        """Keep a memory from decaying and expiring, and put it at the head of the briefing."""
        from omni_memory.jobs.curate import set_lock

        return set_lock(self._checkout_if_any, self.show(memory_id), True)

    def unlock(self, memory_id: str) -> Memory:
        """Let a memory age again. If its kind has a lifetime, that starts now."""
        from omni_memory.jobs.curate import set_lock

        return set_lock(self._checkout_if_any, self.show(memory_id), False)

    def link(self, one: str, other: str, relation: str = "related") -> list[Memory]:
        """Link two memories. If `one` `amends` the other, it is shown whenever that is."""
        from omni_memory.jobs.curate import link

        return link(self._checkout_if_any, self.show(one), self.show(other), relation)

    def used(self, *memory_ids: str) -> list[Memory]:
        """Say that memories helped, which ranks them higher from now on."""
        from omni_memory.jobs.curate import cite

        return cite(self._checkout_if_any, [self.show(id_).id for id_ in memory_ids])

    def usage(self, *, max_items: int | None = None, budget: int | None = None) -> "Usage":
        """Report what slices have cost and how much was cited, after setting any limit given."""
        from omni_memory.query.reports import usage
        from omni_memory.workspace import settings

        for name, value in (("max_items", max_items), ("budget", budget)):
            if value is not None:
                settings.save(self.checkout, name, value)
        return usage(self._reader())
