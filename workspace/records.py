"""Records by id, kept in a journal: synced, checksummed, and compacted as changes pile up.

An entry is `{"op": "put", "id": …, "record": {…}}`, or `{"op": "drop", "id": …}`.
"""

from __future__ import annotations

from omni_memory.workspace.journal import Journal
from omni_memory.workspace.redact import redact_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from omni_memory.schemas.entries import Entry

    Record = dict[str, Any]

#: Outdated entries that are let stand before the file is written anew.
_SLACK = 500


class Records:
    def __init__(self, path: str) -> None:
        self.journal = Journal(path)
        self._outdated = 0

    def read(self) -> dict[str, Record]:
        """Return the records, in the order in which they were first written."""
        entries = self.journal.read()[0]
        records = _fold(entries)
        self._outdated = len(entries) - len(records)
        return records

    def write(self, changes: Mapping[str, Record | None]) -> None:
        """Redact and store each record, or drop it for None."""
        if self._outdated > _SLACK:  # first, so that a failure here leaves the change unmade
            self.compact()
        if changes:
            self.journal.append(_entry(id_, redact_all(record)) for id_, record in changes.items())

    def compact(self) -> None:
        self.journal.rewrite(lambda old: [_entry(*item) for item in _fold(old).items()])
        self._outdated = 0


def _entry(id_: str, record: Record | None) -> Entry:
    if record is None:
        return {"op": "drop", "id": id_}
    return {"op": "put", "id": id_, "record": record}


def _fold(entries: Iterable[Entry]) -> dict[str, Record]:
    records = {}
    for entry in entries:
        if entry["op"] == "put":
            records[entry["id"]] = entry["record"]
        else:
            records.pop(entry["id"], None)
    return records
