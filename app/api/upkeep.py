"""Clean-up, backups and repair."""

import os
from typing import TYPE_CHECKING

from omni_memory.api.base import Base
from omni_memory.schemas.memory import Memory

if TYPE_CHECKING:
    from omni_memory.jobs.recovery import Restored
    from omni_memory.jobs.repair import Validation
    from omni_memory.jobs.report import Progress, Report
    from omni_memory.jobs.tidying import Consolidation, Reflection


class Upkeep(Base):
    def gc(
        self, *, dry_run: bool = False, purge: bool = False, progress: "Progress | None" = None
    ) -> "Report":
        """Quarantine what is no longer wanted and, with `purge`, back up and delete that."""
        from omni_memory.jobs.gc import gc

        return gc(self.checkout, dry_run=dry_run, purge=purge, progress=progress)

    def consolidate(self, *, dry_run: bool = False) -> "Consolidation":
        """Retire word-for-word duplicates, and mend links that lead nowhere."""
        from omni_memory.jobs.tidying import consolidate

        return consolidate(self.checkout, dry_run=dry_run)

    def compact(self, *, dry_run: bool = False) -> list[Memory]:
        """Write a summary for each cluster of like memories, and return the new ones."""
        from omni_memory.jobs.compacting import compact

        return compact(self.checkout, dry_run=dry_run)

    def reflect(self) -> "Reflection":
        """Report duplicates, contradictions, and much-changed code that has no memory."""
        from omni_memory.jobs.tidying import reflect

        return reflect(self.checkout)

    def backup(self, *, is_global: bool = False) -> str:
        """Back up this project's memory, or the global memory and profile; return the file."""
        from omni_memory.jobs.backups import back_up

        return back_up(None if is_global else self.checkout)

    def backups(self, *, is_global: bool = False) -> list[str]:
        """Return the backups of this repository, from any clone on this machine; oldest first."""
        from omni_memory.jobs.backups import available

        return available(None if is_global else self.checkout)

    def restore_backup(self, file: str | os.PathLike[str]) -> "Restored":
        """Put each memory of a backup back as it was then. Newer memories stay."""
        from omni_memory.jobs.recovery import restore_backup

        return restore_backup(self._checkout_if_any, os.path.join(self.path, file))

    def validate(self, *, repair: bool = False) -> "Validation":
        """Check the store and, with `repair`, mend it from backup, journal and git."""
        from omni_memory.jobs.repair import validate

        return validate(self.checkout, repair=repair)
