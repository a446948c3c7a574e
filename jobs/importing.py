"""Importing memories: all of a file or none of it, and never over one that is there."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, cast

from omni_memory.jobs.lifetimes import expiry
from omni_memory.jobs.reading import open_reader, refresh
from omni_memory.jobs.remember import identify
from omni_memory.pipeline.anchors import pin
from omni_memory.pipeline.records import parse_record
from omni_memory.query.reader import Reader
from omni_memory.query.scope import Scope
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.branches import ledger
from omni_memory.workspace.branches.stamps import named, stamp
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.redact import redact

MAX_RECORDS = 1_000_000


@dataclass
class ImportReport:
    imported: int = 0
    unchanged: int = 0
    #: Ids that a different memory already has. Those records were left out.
    clashes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_records(
    checkout: Checkout | None, records: Iterable[tuple[str, object]], scope: str = "project"
) -> ImportReport:
    """Each record comes after the place where it stands, by which a fault is reported."""
    reader, report = open_reader(checkout), ImportReport()
    filer, new = _Filer(reader, scope), dict[str, Memory]()
    for count, (where, record) in enumerate(records, 1):
        if count > MAX_RECORDS:
            raise OmniError(
                f"{where} is past the limit of {MAX_RECORDS:,} memories; split the file"
            )
        memory = filer.file(parse_record(record, where), cast(dict[str, Any], record))
        held = new.get(memory.id) or reader.stored(memory.id)
        if held is None or (held.origin == "mined" and _judged_otherwise(held, memory)):
            new[memory.id] = memory
        elif memory.text in (held.text, *(revision["text"] for revision in held.revisions)):
            report.unchanged += 1
        else:
            report.clashes.append(memory.id)
    if checkout:
        pinned = iter(pin(checkout, [a for memory in new.values() for a in memory.anchors]))
        for memory in new.values():
            memory.anchors = [next(pinned) for _ in memory.anchors]
    journals.record(checkout, map(entries.put, new.values()), scope)
    report.imported, marks = len(new), Counter(memory.branch_id for memory in new.values())
    new.clear()  # the job below needs the room
    if checkout and report.imported:
        refresh(checkout)
        hidden = Scope(checkout, reader.settings).hidden
        if elsewhere := sum(count for id_, count in marks.items() if id_ in hidden):
            report.notes.append(f"On unmerged branches, and not served here: {elsewhere:,}.")
    return report


class _Filer:
    """Gives a record what it lacks: an id, a date, a lifetime and a branch."""

    def __init__(self, reader: Reader, scope: str) -> None:
        self.checkout, self.settings, self.scope = reader.checkout, reader.settings, scope
        self.now = clock.stamp()
        self.marks = ledger.load(self.checkout)["marks"] if self.checkout else {}
        self._branches: dict[str | None, tuple[str | None, str | None]] = {}

    def file(self, memory: Memory, record: dict[str, Any]) -> Memory:
        memory.text, memory.scope = redact(memory.text), self.scope
        memory.created_at = memory.created_at or self.now
        if "expires_at" not in record and not memory.expires_at:
            memory.expires_at = expiry(memory.kind, min(memory.created_at, self.now), self.settings)
        if self.checkout is None or self.scope == "global":
            memory.anchors, memory.branch, memory.branch_id = [], None, None
        elif record.get("merged") is True and memory.branch_id not in self.marks:
            memory.branch_id = None
        memory.id = memory.id or next(identify(memory))
        unplaced = (
            memory.origin == "imported" and not memory.branch_id and "branch_id" not in record
        )
        if self.checkout and self.scope == "project" and unplaced:
            memory.branch, memory.branch_id = self._branch(self.checkout, memory.branch)
        return memory

    def _branch(self, checkout: Checkout, name: str | None) -> tuple[str | None, str | None]:
        if name not in self._branches:
            self._branches[name] = (name, named(checkout, name)[1]) if name else stamp(checkout)
        return self._branches[name]


def _judged_otherwise(held: Memory, brought: Memory) -> bool:
    """Whether an export brings verdicts on a mined memory that nobody has judged here."""

    def judged(memory: Memory) -> bool:
        marks = (memory.locked, memory.uses, memory.updated_at, memory.private, memory.compatible)
        return any(marks) or any(link["relation"] != "similar" for link in memory.links)

    return brought.origin == "mined" and judged(brought) and not judged(held)
