"""Finding and mending faults in the store."""

import os
import shutil
import time
from dataclasses import dataclass, field
from glob import escape, glob

from omni_memory.workspace import team
from omni_memory.workspace.branches import ledger
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import DamagedStore
from omni_memory.workspace.files import remove
from omni_memory.workspace.journals import drain_inbox, journals
from omni_memory.workspace.locks import Busy, Lock
from omni_memory.workspace.text import plural

_DATABASE = "memory.duckdb"
_KEPT_ASIDE = 3


@dataclass
class Validation:
    ok: bool
    #: What is wrong now, and what was wrong before a repair.
    faults: list[str]
    repaired: list[str] = field(default_factory=list)
    #: Lines of the team's shards that are skipped. Only their authors can mend them.
    notes: list[str] = field(default_factory=list)


def validate(checkout: Checkout, *, repair: bool = False) -> Validation:
    found = faults(checkout, wait=True)
    left = found
    if repair and found:
        _repair(checkout)
        left = faults(checkout, wait=True)
    return Validation(not left, left, [f for f in found if f not in left], _shard_faults(checkout))


def faults(checkout: Checkout, *, wait: bool = False) -> list[str]:
    """Say what is wrong, and change nothing. Without `wait`, a busy database is passed over."""
    from omni_memory.jobs import keepsakes
    from omni_memory.query.reader import Reader

    found = [
        f"{journal.path} has {plural(count, 'damaged line')}"
        for journal in journals(checkout).values()
        if (count := journal.damaged_lines())
    ]
    if not checkout.token():
        return found
    try:
        if lost := _unjournalled(checkout, wait):
            found.append(f"the journal has lost {plural(len(lost), 'memory', 'memories')}")
    except DamagedStore as error:
        found.append(str(error).partition("; run ")[0])
    except Busy:
        pass
    if wait and not found and (count := _only_in_backup(checkout)):
        found.append(f"the journal lacks {plural(count, 'write')} that the last backup has")
    if ledger.is_lost(checkout):
        found.append(f"{checkout.in_store(ledger.FILE)} is damaged")
    cache = checkout.owned("cache")
    if cache and os.path.exists(os.path.join(cache, "manifest.json")):
        found += [] if Reader(checkout).published else [f"the index in {cache} is damaged"]
    return found + keepsakes.faults(checkout)


def recover(checkout: Checkout) -> None:
    """Set a damaged database aside. The next job builds one from the journal and git."""
    from omni_memory.jobs.recovery import mend_from_backup

    path = checkout.in_store(_DATABASE)
    with Lock(checkout.in_store("memory.lock")):
        aside = f"{path}.damaged-{time.time_ns()}"
        for ending in (".wal", ""):
            if os.path.exists(path + ending):
                os.replace(path + ending, aside + ending)
        for old in [p for p in set_aside_files(checkout) if not p.endswith(".wal")][:-_KEPT_ASIDE]:
            remove(old)
            remove(old + ".wal")
        mend_from_backup(checkout)


def set_aside_files(checkout: Checkout) -> list[str]:
    return sorted(glob(escape(checkout.in_store(_DATABASE)) + ".damaged-*"))


def _unjournalled(checkout: Checkout, wait: bool) -> set[str]:
    """Scan the database, and return the ids of its memories that no journal has heard of."""
    from omni_memory.pipeline.store import Store
    from omni_memory.schemas.tables.memories import STORED

    if not os.path.exists(checkout.in_store(_DATABASE)):
        return set()
    with Store(checkout, wait=wait) as db:
        db.verify()
        stored = set(db.read(STORED, "id")["id"].to_pylist())
        return stored - {e["id"] for each in journals(checkout).values() for e in each.read()[0]}


def _only_in_backup(checkout: Checkout) -> int:
    from omni_memory.jobs.recovery import backed_up, mended

    held = journals(checkout)["project"].read()[0]
    return len(mended(backed_up(checkout), held)) - len({entry["uid"] for entry in held})


def _repair(checkout: Checkout) -> None:
    from omni_memory.jobs import backups, keepsakes, recovery
    from omni_memory.jobs.run import last_run, run_job

    drain_inbox(checkout)
    try:
        _unjournalled(checkout, wait=True)
    except DamagedStore:
        recover(checkout)
    for store in (checkout, None):
        recovery.mend_from_backup(store)
    archive = backups.latest(checkout)
    recovery.recall_branches(checkout, archive.branches if archive else {})
    recovery.mend_from_tables(checkout)
    for store in (checkout, None):
        saved = backups.latest(store)
        keepsakes.repair(store, saved.keepsakes if saved else ())
    if cache := checkout.owned("cache"):
        shutil.rmtree(cache)
    run_job(checkout, "build" if last_run(checkout) else "check", options={"download": False})


def _shard_faults(checkout: Checkout) -> list[str]:
    from omni_memory.pipeline import shards

    found: list[str] = []
    for name in team.names(checkout):
        lines, unreadable = shards.read(checkout, name)
        found += unreadable
        shards.sound(lines, found)
    return found
