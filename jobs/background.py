"""Asking for work that a detached process does later. Hooks import this, so it stays light.

A request is a file named after its subject, so repeats coalesce. Each lane has one worker at a
time, which ends when its lane is empty. Captures have their own, and never queue behind a build.
"""

from __future__ import annotations

import json
import os
import sys
from binascii import crc32

from omni_memory.workspace.files import read_state, remove, write_atomic
from omni_memory.workspace.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout

LANES = ("build", "capture")
#: Captures that are held back, and have no worker.
_MID_TURN = "mid-turn"


def queue_build(checkout: Checkout) -> None:
    """Have this worktree built soon. Returns at once."""
    _write(checkout, "build", checkout.worktree, {})
    _wake(checkout, "build")


def queue_capture(
    checkout: Checkout, transcript: str, client: str, session: str, *, mid_turn: bool = False
) -> None:
    """Have a chat's transcript read soon or, `mid_turn`, only if its turn never ends."""
    request = {"transcript": transcript, "client": client, "session": session}
    subject = f"{client}-{session}"
    if mid_turn:
        _write(checkout, _MID_TURN, subject, request)
    else:
        _write(checkout, "capture", subject, request)
        remove(_path(checkout, _MID_TURN, subject))
        _wake(checkout, "capture")


def queue_unfinished(checkout: Checkout) -> None:
    """Have the chats read that are in mid-turn, since their clients may have been killed."""
    for path in waiting(checkout, _MID_TURN):
        request = read_state(path)
        if os.path.isfile(request.get("transcript", "")):
            _write(checkout, "capture", f"{request['client']}-{request['session']}", request)
        remove(path)
    _wake(checkout, "capture")


def waiting(checkout: Checkout, lane: str) -> list[str]:
    """Return the paths of a lane's requests."""
    folder = checkout.in_store("queue", lane)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".json")]


def lane_lock(checkout: Checkout, lane: str) -> Lock:
    """Return the lock that a lane's worker holds. Whoever frees it looks at the lane again."""
    return Lock(checkout.in_store("queue", f"{lane}.lock"))


def _wake(checkout: Checkout, lane: str) -> None:
    """Start a lane's worker if there are requests and none is running."""
    lock = lane_lock(checkout, lane)
    if waiting(checkout, lane) and lock.acquire(0):
        lock.release()
        # -P keeps the repository's own files off the worker's import path.
        _detach(
            [sys.executable, "-P", "-Xutf8", "-m", "omni_memory.jobs.worker", lane, checkout.root]
        )


def file_name(subject: str) -> str:
    """Return a name that is safe on every system, and differs between subjects."""
    plain = "".join(c if c.isascii() and c.isalnum() else "-" for c in subject[:80])
    return f"{plain}-{crc32(subject.encode(errors='replace')):08x}"


def _path(checkout: Checkout, lane: str, subject: str) -> str:
    return checkout.in_store("queue", lane, file_name(subject) + ".json")


def _write(checkout: Checkout, lane: str, subject: str, request: dict[str, str]) -> None:
    checkout.prepare()
    os.makedirs(checkout.in_store("queue", lane), exist_ok=True)
    write_atomic(_path(checkout, lane, subject), json.dumps({"root": checkout.root} | request))


def _detach(command: list[str]) -> None:
    """Start a process that outlives its caller's client, and holds none of its pipes."""
    if sys.platform == "win32":
        import subprocess

        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        nothing = subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=nothing, stdout=nothing, stderr=nothing, creationflags=flags
        )
    else:
        # The shell ends at once and leaves the worker to init, so the caller gets no zombie.
        streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
        shell = ["sh", "-c", '"$@" &', "sh", *command]
        child = os.posix_spawn("/bin/sh", shell, os.environ, file_actions=streams, setsid=True)
        os.waitpid(child, 0)
