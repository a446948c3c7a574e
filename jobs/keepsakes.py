"""What users keep beside their memories, as backups, erasing and repair need it."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from omni_memory.jobs.agents import open_board
from omni_memory.workspace import mail, profile
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes, write_atomic
from omni_memory.workspace.home import ensure_home, home
from omni_memory.workspace.records import Records

_STORE_FILES = ("tasks-done", "tasks", "entities")


def export_records(checkout: Checkout | None) -> list[dict[str, Any]]:
    """Return a store's tasks and entities or, for None, the profile, its private part sealed."""
    rows = [
        {"file": name, "id": id_, "record": record}
        for name, records in _files(checkout).items()
        for id_, record in records.read().items()
    ]
    sealed = None if checkout else read_bytes(os.path.join(home(), profile.PRIVATE_FILE))
    return rows + ([{"file": profile.PRIVATE_FILE, "sealed": sealed.hex()}] if sealed else [])


def import_records(checkout: Checkout | None, rows: Iterable[Mapping[str, Any]]) -> int:
    """Bring back those of `export_records` that are missing. Nothing present is overwritten."""
    rows, private = list(rows), os.path.join(ensure_home(), profile.PRIVATE_FILE)
    if checkout:
        with open_board(checkout):
            return _restore(_files(checkout), rows)
    sealed = [row["sealed"] for row in rows if "sealed" in row and not os.path.exists(private)]
    if sealed:
        write_atomic(private, bytes.fromhex(sealed[0]), sync=True)
    return _restore(_files(None), rows) + bool(sealed)


def scrub(checkout: Checkout, ids: Collection[str]) -> None:
    """Delete what may quote erased memories: messages that name one, and what agents are at."""
    with open_board(checkout) as board:
        for agent in board.agents.values():
            agent["doing"] = None
        box = mail.mailbox(checkout)
        quoting = [n for n, sent in box.read().items() if any(id_ in sent["text"] for id_ in ids)]
        if os.path.exists(box.journal.path):
            box.write(dict.fromkeys(quoting))
            box.compact()


def faults(checkout: Checkout) -> list[str]:
    return [
        f"{records.journal.path} has {count} damaged lines"
        for records in _every_file(checkout)
        if (count := records.journal.damaged_lines())
    ]


def repair(checkout: Checkout) -> None:
    """Drop the damaged lines, which no reader takes any notice of."""
    for records in _every_file(checkout):
        if records.journal.damaged_lines():
            records.compact()


def _files(checkout: Checkout | None) -> dict[str, Records]:
    if checkout is None:
        return {profile.FILE: profile.records()}
    return {name: Records(checkout.in_store(name)) for name in _STORE_FILES}


def _every_file(checkout: Checkout) -> list[Records]:
    return [*_files(checkout).values(), *_files(None).values()]


def _restore(files: Mapping[str, Records], rows: list[Mapping[str, Any]]) -> int:
    held = {name: records.read() for name, records in files.items()}
    tasks = held.get("tasks", {}).keys() | held.get("tasks-done", {}).keys()
    count = 0
    for name, records in files.items():
        present = tasks if name.startswith("tasks") else held[name].keys()
        own = (row for row in rows if row.get("file") == name and row["id"] not in present)
        records.write(missing := {row["id"]: row["record"] for row in own})
        count += len(missing)
    return count
