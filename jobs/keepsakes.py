"""What users keep beside their memories, as backups, erasing and repair need it."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from omni_memory.jobs.agents import open_board
from omni_memory.jobs.queue import Queue, number, task_files
from omni_memory.workspace import mail, profile
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes, signature, write_atomic
from omni_memory.workspace.home import ensure_home, home
from omni_memory.workspace.mentions import entity_records
from omni_memory.workspace.records import Records
from omni_memory.workspace.text import plural

_TASK_FILES, _ENTITIES = ("tasks", "tasks-done"), "entities"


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
        with open_board(checkout) as board:
            tasks = _restore_tasks(Queue(board, whole=True), rows)
            return tasks + _restore(entity_records(checkout), _ENTITIES, rows)
    sealed = [row["sealed"] for row in rows if "sealed" in row and not os.path.exists(private)]
    if sealed:
        write_atomic(private, bytes.fromhex(sealed[0]), sync=True)
    return _restore(profile.records(), profile.FILE, rows) + bool(sealed)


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
        f"{records.journal.path} has {plural(lines, 'damaged line')}"
        for records in (_files(checkout) | _files(None)).values()
        if (lines := records.journal.damaged_lines())
    ]


def repair(checkout: Checkout | None, saved: Iterable[Mapping[str, Any]]) -> None:
    """Drop damaged lines, and bring back what those files lack from a backup's `saved` rows."""
    damaged = {n: file for n, file in _files(checkout).items() if file.journal.damaged_lines()}
    if damaged:
        import_records(checkout, (row for row in saved if row["file"] in damaged))
    for records in damaged.values():
        records.compact()


def version(checkout: Checkout | None) -> str:
    """Return text that changes when there is something new to back up, and is empty if nothing."""
    paths = [records.journal.path for records in _files(checkout).values()]
    paths += [] if checkout else [os.path.join(home(), profile.PRIVATE_FILE)]
    return "".join(map(signature, paths))


def _files(checkout: Checkout | None) -> dict[str, Records]:
    if checkout is None:
        return {profile.FILE: profile.records()}
    tasks = dict(zip(_TASK_FILES, task_files(checkout), strict=True))
    return tasks | {_ENTITIES: entity_records(checkout)}


def _restore(records: Records, name: str, rows: Sequence[Mapping[str, Any]]) -> int:
    held = records.read()
    saved = {row["id"]: row["record"] for row in rows if row["file"] == name}
    records.write(missing := {id_: record for id_, record in saved.items() if id_ not in held})
    return len(missing)


def _restore_tasks(queue: Queue, rows: Sequence[Mapping[str, Any]]) -> int:
    """A task whose id another has taken meanwhile, as in a fresh clone, gets a new one."""
    saved = {row["id"]: row["record"] for row in rows if row["file"] in _TASK_FILES}
    here = {record["uid"]: id_ for id_, record in queue.records.items()}
    missing = {id_: record for id_, record in saved.items() if record["uid"] not in here}
    free = count(max(map(number, queue.records | saved), default=0) + 1)
    ids = {id_: here.get(record["uid"], id_) for id_, record in saved.items()}
    ids |= {id_: f"t{next(free)}" for id_ in missing if id_ in queue.records}
    Queue(queue.board).save(
        *(
            record | {"id": ids[id_], "after": [ids.get(old, old) for old in record["after"]]}
            for id_, record in missing.items()
        )
    )
    return len(missing)
