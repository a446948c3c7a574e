"""Importing memories: all of a file or none of it, and never over one that is there."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from omni_memory.jobs.branches import stamp
from omni_memory.jobs.reading import open_reader, refresh
from omni_memory.jobs.remember import identify
from omni_memory.pipeline.anchors import pin
from omni_memory.pipeline.records import parse_record
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.redact import redact


@dataclass
class ImportReport:
    imported: int = 0
    unchanged: int = 0
    #: Ids that a different memory already has. Those records were left out.
    clashes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_records(
    checkout: Checkout | None, records: Iterable[dict[str, Any]], scope: str = "project"
) -> ImportReport:
    memories = [parse_record(record, f"record {n}") for n, record in enumerate(records, 1)]
    reader, report, now = open_reader(checkout), ImportReport(), clock.stamp()
    here = stamp(checkout) if checkout and scope == "project" else (None, None)
    new: dict[str, Memory] = {}
    for memory in memories:
        memory.text, memory.scope = redact(memory.text), scope
        memory.id = memory.id or next(identify(memory))
        memory.created_at = memory.created_at or now
        if scope == "global":
            memory.anchors, memory.branch, memory.branch_id = [], None, None
        elif memory.origin == "imported" and memory.branch is None:
            memory.branch, memory.branch_id = here
        held = new.get(memory.id) or reader.get(memory.id)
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
    if checkout and new:
        refresh(checkout)
    report.imported = len(new)
    return report


def _judged_otherwise(held: Memory, brought: Memory) -> bool:
    """Whether an export brings verdicts on a mined memory that nobody has judged here."""

    def judged(memory: Memory) -> bool:
        marks = (memory.locked, memory.uses, memory.updated_at, memory.private, memory.compatible)
        return any(marks) or any(link["relation"] != "similar" for link in memory.links)

    return brought.origin == "mined" and judged(brought) and not judged(held)
