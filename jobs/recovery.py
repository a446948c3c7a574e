"""Bringing memories back from a backup: all that it holds, or what a damaged journal has lost."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from omni_memory.jobs import archives, backups, keepsakes
from omni_memory.jobs.archives import BadBackup
from omni_memory.jobs.graph import stages
from omni_memory.jobs.reading import refresh
from omni_memory.jobs.run import run_job
from omni_memory.pipeline.store import Store
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import STORED, from_arrow, to_arrow
from omni_memory.workspace import clock, journals, settings
from omni_memory.workspace.branches import ledger, marks
from omni_memory.workspace.branches.survey import surveying
from omni_memory.workspace.checkout import Checkout

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

#: What reading a well-formed file of the wrong shape raises. Arrow's errors are among these.
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError)


@dataclass
class Restored:
    file: str
    restored: int
    unchanged: int
    #: The backup of the store as it was before.
    backup: str


def restore_backup(checkout: Checkout | None, path: str) -> Restored:
    """Put each memory of a backup back as it was then. Newer memories stay."""
    archive = archives.read(path)
    scope = backups.GLOBAL if archive.header["scope"] == backups.GLOBAL else "project"
    if scope == "project" and checkout is None:
        raise BadBackup(f"{path} is a project's backup; restore it inside that repository")
    store = checkout if scope == "project" else None
    try:
        then = entries.replay(held := archive.entries)
        for memory in then.values():
            clock.seconds(memory.created_at)
        to_arrow(then.values())
    except _MALFORMED as error:
        raise BadBackup(f"{path} holds something that is not a memory ({error})") from None
    before = backups.back_up(store)
    now = entries.replay(journals.journals(store)[scope].read()[0])
    changed = [memory for memory in then.values() if memory != now.get(memory.id)]
    if store:
        recall_branches(store, archive.branches)
    journals.record(store, restating(changed, judged_fields(held)), scope)
    keepsakes.import_records(store, archive.keepsakes)
    if checkout:
        refresh(checkout)
    return Restored(path, len(changed), len(then) - len(changed), before)


def recall_branches(checkout: Checkout, saved: Mapping[str, Any]) -> None:
    if saved.get("marks") or ledger.is_lost(checkout):
        with surveying(checkout, settings.load(checkout)) as survey:
            try:
                marks.recall(survey, saved)
            except _MALFORMED as error:
                raise BadBackup(f"the backup's branch records cannot be read ({error})") from None
            survey.judge()


def judged_fields(held: "Iterable[Entry]") -> dict[str, set[str]]:
    fields: dict[str, set[str]] = {}
    for entry in held:
        fields.setdefault(entry["id"], set()).update(entries.touched(entry))
    return fields


def restating(memories: Iterable[Memory], judged: Mapping[str, Iterable[str]]) -> "list[Entry]":
    """Return entries that give these memories. A mined one gets only the verdicts on it, so that
    it still comes and goes with its source."""
    found = []
    for memory in memories:
        names = set(judged.get(memory.id, "*"))
        if memory.origin == "mined" and "*" not in names:
            fields: dict[str, Any] = {n: getattr(memory, n) for n in {*names, "updated_at"}}
            found.append(entries.verdict("recovered", memory, **fields))
        else:
            found.append(entries.put(memory))
    return found


def backed_up(checkout: Checkout | None) -> "list[Entry]":
    archive = backups.latest(checkout)
    return archive.entries if archive else []


def mended(saved: "list[Entry]", held: "list[Entry]") -> "list[Entry]":
    """Return a journal's entries with those that only its backup has, unless they were purged."""
    by_uid = {entry["uid"]: entry for entry in held}
    purged = {entry["id"] for entry in held if entry["op"] == "purge"}
    earlier = (entry for entry in saved if entry["uid"] in by_uid or entry["id"] not in purged)
    return list(({entry["uid"]: entry for entry in earlier} | by_uid).values())


def mend_from_backup(checkout: Checkout | None) -> None:
    """Drop a journal's damaged lines, and put back those that the last backup has."""
    journal = journals.journals(checkout)["project" if checkout else backups.GLOBAL]
    saved, held = backed_up(checkout), journal.read()[0]
    if mended(saved, held) != held or journal.damaged_lines():
        journal.rewrite(lambda now: mended(saved, now))


def mend_from_tables(checkout: Checkout) -> None:
    """Write into the journals whatever only the database still knows."""
    run_job(checkout, "repair", stages=stages("fold"))
    with Store(checkout) as db:
        stored = from_arrow(db.read(STORED))
        query = "SELECT id, flatten(list(fields)) FROM verdicts GROUP BY id"
        judged = dict(db.rows(query))
        folded = {uid for (uid,) in db.rows("SELECT uid FROM verdicts")}
        for scope, journal in journals.journals(checkout).items():
            with journal.lock():
                held = journal.read()[0]
                told = entries.replay(entry for entry in held if entry["uid"] in folded)
                known = {memory.id: memory for memory in from_arrow(to_arrow(told.values()))}
                waiting = {entry["id"] for entry in held if entry["uid"] not in folded}
                own = (m for m in stored if m.scope == scope and m.id not in waiting)
                if lost := [memory for memory in own if memory != known.get(memory.id)]:
                    journal.write(restating(lost, judged))
