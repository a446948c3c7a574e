"""Small file operations that survive a crash and follow no link that a repository ships."""

from __future__ import annotations

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WINDOWS_TRIES = 100


def read_bytes(path: str, most: int = -1) -> bytes | None:
    """Return a file's content or the first `most` bytes of it, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read(most)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_state(path: str) -> dict[str, Any]:
    """Read a JSON object that we can work out again: a missing or damaged one is empty."""
    try:
        state = json.loads(read_bytes(path) or b"{}")
    except ValueError:
        return {}
    return state if isinstance(state, dict) else {}


def write_atomic(path: str, data: bytes | str, *, mode: int = 0o600, sync: bool = False) -> None:
    """Replace `path` in one step. A link at `path` is replaced, not followed."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data.encode() if isinstance(data, str) else data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, path)
    finally:
        remove(draft)
    if sync:
        sync_folder(os.path.dirname(path))


def _replace(draft: str, path: str) -> None:
    """Windows refuses while another process reads the file, which ours do only for a moment."""
    for _ in range(_WINDOWS_TRIES if os.name == "nt" else 0):
        try:
            return os.replace(draft, path)
        except PermissionError:
            time.sleep(0.005)
    return os.replace(draft, path)


def sync_folder(path: str) -> None:
    """Make a new name in the folder survive a power cut. Windows has no such call."""
    if os.name == "posix":
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def signature(path: str) -> str:
    """Return text that changes whenever the file does, and is empty if there is none."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}"
