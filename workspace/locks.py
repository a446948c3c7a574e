"""An exclusive lock between processes and threads, which the system frees if its holder dies."""

from __future__ import annotations

import os
import sys
import time

from omni_memory.workspace.errors import OmniError

if sys.platform == "win32":
    import msvcrt

    def _take(handle: int, wait: bool) -> bool:
        while True:
            try:
                msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
            except PermissionError:
                if not wait:
                    return False
                time.sleep(0.005)
            else:
                return True

else:
    import fcntl

    def _take(handle: int, wait: bool) -> bool:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        return True


class Busy(OmniError):
    """A lock was not free in time."""


class Lock:
    """Use as `with Lock(path):`. With a `timeout` in seconds it raises `Busy` once that passes."""

    def __init__(self, path: str, timeout: float | None = None) -> None:
        self.path, self.timeout = path, timeout
        self._handle: int | None = None

    def acquire(self, timeout: float | None = None) -> bool:
        handle = os.open(self.path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)
        deadline = time.monotonic() + (timeout or 0)
        try:
            while not _take(handle, wait=timeout is None):
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.002)
            self._handle = handle
        finally:
            if self._handle != handle:
                os.close(handle)
        return True

    def release(self) -> None:
        if self._handle is not None:
            os.close(self._handle)
            self._handle = None

    def __enter__(self) -> Lock:
        if not self.acquire(self.timeout):
            raise Busy(f"another omni-memory process holds {self.path}; try again")
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
