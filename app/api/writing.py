"""Storing, listing and retiring memories."""

import builtins
from collections.abc import Mapping, Sequence
from typing import Any

from omni_memory.api.base import Base
from omni_memory.query.verify import verified
from omni_memory.query.where import Where
from omni_memory.schemas.memory import STATUSES, Memory


class Writing(Base):
    def remember(
        self,
        text: str,
        *,
        kind: str = "fact",
        files: Sequence[str] = (),
        symbols: Sequence[str] = (),
        tags: Sequence[str] = (),
        entities: Sequence[str] = (),
        lock: bool = False,
        private: bool = False,
        is_global: bool = False,
        replaces: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Store a memory, anchored to the files and symbols as they are now."""
        from omni_memory.jobs.remember import remember

        return remember(
            self._checkout_if_any if is_global else self.checkout,
            text,
            kind=kind,
            files=files,
            symbols=symbols,
            tags=tags,
            entities=entities,
            lock=lock,
            private=private,
            is_global=is_global,
            replaces=replaces,
            metadata=metadata,
        )

    store = remember

    def list(
        self,
        *,
        all: bool = False,
        kinds: Sequence[str] = (),
        stale: bool = False,
        is_global: bool = False,
        limit: int | None = None,
    ) -> builtins.list[Memory]:
        """Return the active memories of this branch or, with `all`, every one; newest first."""
        where = Where(
            kinds=kinds,
            statuses=STATUSES if all else ("active",),
            any_branch=all,
            freshness=("stale",) if stale else (),
            scope="global" if is_global else None,
        )
        reader = self._reader(anywhere=is_global)
        found = verified(reader, reader.find(where, limit))
        return [memory for memory in found if not stale or memory.freshness == "stale"]

    def rejected(self, limit: int | None = None) -> builtins.list[Memory]:
        """Return what the filter dropped, each with the reason as its `status_reason`."""
        from omni_memory.jobs.rejected import rejected

        return rejected(self.checkout, limit)

    def forget(self, memory_id: str, *, erase: bool = False) -> Memory:
        """Hide a memory until it is restored or, with `erase`, delete its text everywhere."""
        from omni_memory.jobs.forget import forget

        return forget(self._checkout_if_any, self.show(memory_id), erase=erase)

    def restore(self, id_or_branch: str) -> builtins.list[Memory]:
        """Make a memory, or the quarantined ones of a branch, active again."""
        from omni_memory.jobs.restore import restore

        return restore(self._checkout_if_any, id_or_branch)
