"""Documents as a source of memory."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from omni_memory.api.base import Base

if TYPE_CHECKING:
    from omni_memory.jobs.ingest import Ingested


class Sources(Base):
    def ingest(
        self,
        *paths: str | os.PathLike[str],
        entities: Sequence[str] = (),
        tags: Sequence[str] = (),
    ) -> "Ingested":
        """Store the passages of documents, or of those in folders, in place of earlier ones."""
        from omni_memory.jobs.ingest import ingest

        return ingest(self.checkout, [os.fspath(path) for path in paths], entities, tags)
