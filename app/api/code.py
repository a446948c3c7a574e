"""Memory by the code that it is about."""

from typing import TYPE_CHECKING

from omni_memory.api.base import Base
from omni_memory.schemas.memory import Memory

if TYPE_CHECKING:
    from omni_memory.jobs.report import Progress, Report


class Code(Base):
    def check(
        self, *, base: str | None = None, strict: bool = False, progress: "Progress | None" = None
    ) -> "Report":
        """Compare memories with the code. With `base`, list those that the change since touches.

        `details["failed"]` says whether a `strict` check found a memory that blocks.
        """
        from omni_memory.jobs.check import check

        return check(self.checkout, base, strict, progress)

    def confirm(self, *memory_ids: str) -> list[Memory]:
        """Say that memories still hold, and pin them to the code as it is now."""
        from omni_memory.jobs.confirm import confirm

        return confirm(self.checkout, memory_ids)

    def why(self, path_or_symbol: str) -> list[Memory]:
        """Return what is known about a file, a folder, `path:line` or a symbol."""
        from omni_memory.jobs.why import why

        return why(self.checkout, path_or_symbol)
