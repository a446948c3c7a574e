"""Export and import."""

import json
import os
from typing import TYPE_CHECKING

from omni_memory.api.base import Base
from omni_memory.query.where import Where
from omni_memory.schemas.memory import STATUSES
from omni_memory.workspace.files import write_atomic

if TYPE_CHECKING:
    from omni_memory.jobs.importing import ImportReport


class Transfer(Base):
    def export(self, file: str | os.PathLike[str] | None = None, *, is_global: bool = False) -> str:
        """Return every memory as JSON Lines, oldest first, and write that to `file` if given."""
        scope = "global" if is_global else "project"
        where = Where(statuses=STATUSES, any_branch=True, scope=scope)
        memories = reversed(self._reader(anywhere=is_global).find(where))
        lines = "".join(json.dumps(m.to_dict(), ensure_ascii=False) + "\n" for m in memories)
        if file is not None:
            write_atomic(os.path.realpath(os.path.join(self.path, file)), lines, sync=True)
        return lines

    def import_(self, file: str | os.PathLike[str], *, is_global: bool = False) -> "ImportReport":
        """Import JSON Lines of memories, OMEGA's export or Markdown notes."""
        from omni_memory.jobs.formats import read_records
        from omni_memory.jobs.importing import import_records

        checkout = self._checkout_if_any if is_global else self.checkout
        records, notes = read_records(os.path.join(self.path, file), checkout)
        report = import_records(checkout, records, "global" if is_global else "project")
        report.notes += notes
        return report
