"""Asking for work that a detached process does later. Hooks import this, so it stays light.

A request is a file named after its subject, so repeats coalesce. Each lane has one worker at a
time, which ends when its lane is empty. Captures have their own, and never queue behind a build.
"""

from __future__ import annotations

import json
import os
import sys

from omni_memory.workspace.files import write_atomic
from omni_memory.workspace.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout

LANES = ("build", "capture")


def queue_build(checkout: Checkout) -> None:
    """Have this worktree built soon. Returns at once."""
    _queue(checkout, "build", checkout.worktree, {})


def queue_capture(checkout: Checkout, transcript: str, client: str, session: str) -> None:
    """Have a chat's transcript read soon. Returns at once."""
    request = {"transcript": transcript, "client": client, "session": session}
    _queue(checkout, "capture", f"{client}-{session}", request)


def waiting(checkout: Checkout, lane: str) -> list[str]:
    """Return the paths of a lane's requests."""
    folder = checkout.in_store("queue", lane)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".json")]


def lane_lock(checkout: Checkout, lane: str) -> Lock:
    """Return the lock that a lane's worker holds. Whoever frees it looks at the lane again."""
    return Lock(checkout.in_store("queue", f"{lane}.lock"))


def wake(checkout: Checkout, lane: str) -> None:
    """Start a lane's worker if there are requests and none is running."""
    lock = lane_lock(checkout, lane)
    if waiting(checkout, lane) and lock.acquire(0):
        lock.release()
        # -P keeps the repository's own files off the worker's import path.
        _detach([sys.executable, "-P", "-m", "omni_memory.jobs.worker", lane, checkout.root])


def file_name(subject: str) -> str:
    """Return a name that is safe on every system, and differs between subjects."""
    from zlib import crc32

    plain = "".join(c if c.isascii() and c.isalnum() else "-" for c in subject[:80])
    return f"{plain}-{crc32(subject.encode(errors='replace')):08x}"


def _queue(checkout: Checkout, lane: str, subject: str, request: dict[str, str]) -> None:
    checkout.prepare()
    folder = checkout.in_store("queue", lane)
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, file_name(subject) + ".json")
    write_atomic(path, json.dumps(request | {"root": checkout.root}))
    wake(checkout, lane)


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
