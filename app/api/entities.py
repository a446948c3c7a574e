"""Services, people, organisations and projects. Any of an entity's aliases serves as its name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from omni_memory.api.base import Base

if TYPE_CHECKING:
    from omni_memory.jobs.directory import Entity


class Entities(Base):
    def entity_add(
        self,
        name: str,
        *,
        kind: str | None = None,
        aliases: Sequence[str] = (),
        description: str | None = None,
    ) -> "Entity":
        """Add an entity, by default a service, or add to the one that has this name."""
        from omni_memory.jobs.directory import add

        return add(self.checkout, name, kind, aliases, description)

    def entities(self, kind: str | None = None) -> "list[Entity]":
        from omni_memory.jobs.directory import every

        return every(self.checkout, kind)

    def entity_show(self, name: str, *, limit: int = 20) -> "Entity":
        """Return an entity with its relations and its newest memories."""
        from omni_memory.jobs.directory import show

        return show(self.checkout, name, limit)

    def entity_link(
        self, source: str, relation: str, target: str, *, remove: bool = False
    ) -> "Entity":
        """Relate two entities, as in `billing depends_on ledger`, and return the first."""
        from omni_memory.jobs.directory import link

        return link(self.checkout, source, relation, target, remove=remove)

    def entity_remove(self, name: str, *, aliases: Sequence[str] = ()) -> "Entity":
        """Remove an entity and its relations, or only some aliases. Its memories stay."""
        from omni_memory.jobs.directory import remove

        return remove(self.checkout, name, aliases)
