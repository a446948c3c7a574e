"""Export and import."""

import os
from typing import TYPE_CHECKING

from omni_memory.api.base import Base

if TYPE_CHECKING:
    from omni_memory.jobs.importing import ImportReport


class Transfer(Base):
    def export(self, file: str | os.PathLike[str] | None = None, *, is_global: bool = False) -> str:
        """Return every memory as JSON Lines, oldest first, and write that to `file` if given."""
        from omni_memory.jobs.exporting import export

        path = None if file is None else os.path.join(self.path, file)
        return export(self._reader(anywhere=is_global), "global" if is_global else "project", path)

    def import_(self, file: str | os.PathLike[str], *, is_global: bool = False) -> "ImportReport":
        """Import JSON Lines of memories (`-` is stdin), OMEGA's export or Markdown notes."""
        from omni_memory.jobs.formats import STDIN, read_records
        from omni_memory.jobs.importing import import_records

        checkout = self._checkout_if_any if is_global else self.checkout
        path = STDIN if file == STDIN else os.path.join(self.path, file)
        records, notes = read_records(path, None if is_global else checkout)
        report = import_records(checkout, records, "global" if is_global else "project")
        report.notes += notes
        return report
