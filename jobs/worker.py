"""The detached process that empties one lane of the background queue, and then ends."""

import os
import sys
import time
from contextlib import suppress
from typing import Any

from omni_memory.jobs.background import lane_lock, queue_build, waiting
from omni_memory.workspace import activity, clock, settings
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import read_state, remove

_NICENESS = 10
_CHAT_DAYS = 30
_INHERITED_FILES = 1024


def drain(checkout: Checkout, lane: str) -> None:
    """Do a lane's requests, unless another process is doing them."""
    lock = lane_lock(checkout, lane)
    while waiting(checkout, lane) and lock.acquire(0):
        try:
            for path in waiting(checkout, lane):
                _take(checkout, lane, path)
        finally:
            lock.release()


def _take(checkout: Checkout, lane: str, path: str) -> None:
    """Do one request. It stays on disk meanwhile, so the next worker redoes it if this one dies."""
    taken = path.removesuffix(".taken.json").removesuffix(".json") + ".taken.json"
    if not os.path.exists(path):
        return
    os.replace(path, taken)
    request = read_state(taken)
    try:
        if os.path.exists(os.path.join(request.get("root", ""), ".git")):
            where = Checkout(request["root"])
        else:
            where = checkout  # the worktree is gone, and its chat is still worth reading
        if settings.load(where)["enabled"]:
            _build(where) if lane == "build" else _capture(where, request)
    except Exception as error:  # noqa: BLE001  (nobody is watching: the log is the boundary)
        activity.failed(checkout, error, event=lane)
    remove(taken)


def _build(checkout: Checkout) -> None:
    from omni_memory.jobs.backups import back_up_if_due
    from omni_memory.jobs.run import run_job

    _sweep(checkout.in_store("seen"))
    report = run_job(checkout, "build", options={"download": False, "llm": None})
    if any(stage.status == "ran" for stage in report.stages):
        back_up_if_due(checkout)
        activity.note(checkout, "built", detail=f"in {report.seconds:.1f} s")


def _sweep(folder: str) -> None:
    """Drop what hooks kept for chats that are too old to be resumed."""
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        with suppress(FileNotFoundError):  # a hook's draft, which has taken its place since
            if entry.stat().st_mtime < time.time() - _CHAT_DAYS * clock.DAY:
                os.unlink(entry.path)


def _capture(checkout: Checkout, request: dict[str, Any]) -> None:
    from omni_memory.jobs.capture import capture_transcript

    client, session = request["client"], request["session"]
    report = capture_transcript(checkout, request["transcript"], client=client, session=session)
    if report.details.get("queued"):
        activity.failed(checkout, OmniError(" ".join(report.notes)), event="capture", client=client)
    if ids := [memory.id for memory in report.details["memories"]]:
        activity.note(checkout, "captured", client=client, session=session, ids=ids)
        queue_build(checkout)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.closerange(3, _INHERITED_FILES)
        os.nice(_NICENESS)
    drain(Checkout(sys.argv[2]), sys.argv[1])
