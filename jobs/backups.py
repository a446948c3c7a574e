"""Backups, kept in the user's own folder so that they outlive a clone.

A backup is a zip file. Its journal holds all that the durable tables are made from.
"""

import json
import os
import time
from collections.abc import Callable
from glob import escape, glob
from hashlib import blake2b
from typing import TYPE_CHECKING

from omni_memory.jobs import archives
from omni_memory.jobs.archives import Archive
from omni_memory.workspace import clock, git
from omni_memory.workspace.branches import ledger
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotARepository, describe
from omni_memory.workspace.files import read_bytes, read_state, remove, signature, write_atomic
from omni_memory.workspace.home import ensure_home, home
from omni_memory.workspace.journals import drain_inbox, journals
from omni_memory.workspace.locks import Lock

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

#: How many automatic backups of a store are kept. Those that were asked for all are.
ROTATION = 7
GLOBAL = "global"
_AUTOMATIC = "-auto"
#: In a store, the time of its last `flush`. What was backed up before it is not recovered unasked.
FLUSHED = "flushed"
#: In a store, the id that its backups are filed under, and where it was when last backed up.
_IDENTITY = "identity.json"


def back_up(checkout: Checkout | None, *, automatic: bool = False) -> str:
    """Back up a project's store or, for None, the global one, and return the file."""
    from omni_memory.jobs.keepsakes import export_records

    if checkout:
        checkout.prepare()
        _keep_id(checkout)
        drain_inbox(checkout)
    scope, now = "project" if checkout else GLOBAL, clock.stamp()
    archive = Archive(
        header={"scope": scope, "created_at": now, "store": _store_id(checkout)},
        journal=read_bytes(journals(checkout)[scope].path) or b"",
        branches=dict(ledger.load(checkout)) if checkout else {},
        keepsakes=export_records(checkout),
    )
    folder = _folder(checkout)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    name = f"{now.replace(':', '')}-{_store_id(checkout)}{_AUTOMATIC * automatic}.zip"
    with _lock():
        archives.write(path := os.path.join(folder, name), archive)
        automatics = [file for file in _own(checkout) if file.endswith(f"{_AUTOMATIC}.zip")]
        for old in automatics[:-ROTATION]:
            remove(old)
    return path


def back_up_if_due(checkout: Checkout) -> list[str]:
    """Back up each store that has changed, at most once a day. Returns notes for the user."""
    try:
        return _back_up_changed(checkout)
    except OSError as error:
        return [f"No backup was made: {describe(error)}"]


def _back_up_changed(checkout: Checkout) -> list[str]:
    from omni_memory.jobs import keepsakes

    ensure_home()
    _keep_id(checkout)
    known, notes = read_state(_registry()), []
    now = known | {_store_id(checkout): {"root": checkout.root}}
    is_new = _store_id(checkout) not in known and not journals(checkout)["project"].read()[0]
    if is_new and (others := available(checkout)):
        notes.append(f"An earlier clone left a backup: omni-memory backup --restore {others[-1]}")
    for store, journal in zip((None, checkout), journals(checkout).values(), strict=True):
        id_, state = _store_id(store), signature(journal.path) + keepsakes.version(store)
        last = known.get(id_, {})
        now[id_] = last | now.get(id_, {})
        if state and state != last.get("journal") and time.time() - last.get("at", 0) >= clock.DAY:
            back_up(store, automatic=True)
            now[id_] |= {"journal": state, "at": time.time()}
    if now != known:
        with _lock():
            mine = {id_: now[id_] for id_ in (GLOBAL, _store_id(checkout))}
            write_atomic(_registry(), json.dumps(read_state(_registry()) | mine))
    return notes


def available(checkout: Checkout | None) -> list[str]:
    """Return the backups of this repository, from any clone; oldest first."""
    return sorted(glob(os.path.join(escape(_folder(checkout)), "*.zip")))


def latest(checkout: Checkout | None) -> Archive | None:
    """Return this very store's newest backup that can be read, unless it was flushed since."""
    flushed = (read_bytes(checkout.in_store(FLUSHED)) or b"").decode() if checkout else ""
    for path in reversed(_own(checkout)):
        try:
            archive = archives.read(path)
        except archives.BadBackup:
            continue
        return archive if archive.header["created_at"] > flushed else None
    return None


def rewrite_all(change: "Callable[[list[Entry]], list[Entry]]") -> None:
    """Change the entries of every backup, of every store."""
    with _lock():
        for path in glob(os.path.join(escape(_top()), "*", "*.zip")):
            archives.rewrite(path, change)


def drop_preference(key: str) -> None:
    """Take one key of the open profile out of every backup that can be read."""
    with _lock():
        for path in available(None):
            try:
                archive = archives.read(path)
            except archives.BadBackup:
                continue
            if any(row.get("id") == key for row in archive.keepsakes):
                archive.keepsakes = [row for row in archive.keepsakes if row.get("id") != key]
                archives.write(path, archive)


def known_projects() -> list[Checkout]:
    """Return the repositories that were built on this machine and are still where they were."""
    found = []
    for id_, record in read_state(_registry()).items():
        try:
            project = Checkout(record["root"]) if "root" in record else None
        except NotARepository:
            continue
        found += [project] if project and _store_id(project) == id_ else []
    return found


def _own(checkout: Checkout | None) -> list[str]:
    """A store's first backups may be filed under no root commit, so look in every folder."""
    paths = glob(os.path.join(escape(_top()), "*", f"*-{_store_id(checkout)}*.zip"))
    return sorted(paths, key=os.path.basename)


def _store_id(checkout: Checkout | None) -> str:
    """A store keeps its id when it is moved. A copy, whose original is still there, has its own."""
    if checkout is None:
        return GLOBAL
    held = read_state(checkout.in_store(_IDENTITY))
    if id_ := held.get("id"):
        was = held["folder"]
        if was == checkout.store_dir or read_state(os.path.join(was, _IDENTITY)) != held:
            return str(id_)
    fresh = os.fsencode(f"{checkout.token()}{checkout.store_dir}")
    return blake2b(fresh, digest_size=4).hexdigest()


def _keep_id(checkout: Checkout) -> None:
    identity = {"id": _store_id(checkout), "folder": checkout.store_dir}
    if read_state(path := checkout.in_store(_IDENTITY)) != identity:
        write_atomic(path, json.dumps(identity), sync=True)


def _folder(checkout: Checkout | None) -> str:
    if checkout is None:
        return os.path.join(_top(), GLOBAL)
    listing = ("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    root = git.text(checkout.root, *listing, ok=(0, 128))
    return os.path.join(_top(), root[:16] or f"no-commits-{_store_id(checkout)}")


def _top() -> str:
    return os.path.join(home(), "backups")


def _registry() -> str:
    return os.path.join(home(), "stores.json")


def _lock() -> Lock:
    return Lock(os.path.join(ensure_home(), "backups.lock"))
