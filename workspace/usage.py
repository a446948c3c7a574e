"""A log of what agents were shown, from which `usage` works out what memory costs."""

from __future__ import annotations

import json
import os

from omni_memory.workspace import clock
from omni_memory.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from omni_memory.workspace.checkout import Checkout

#: Past this size the log starts again, and the one before it is kept.
MAX_BYTES = 2_000_000
_NAMES = ("shown.log.1", "shown.log")


def log_shown(
    checkout: Checkout, ids: Iterable[str], chars: int, *, via: str, session: str | None = None
) -> bool:
    """Note a slice. Returns False if that cannot be done, which must never cost the slice."""
    entry = {"at": clock.stamp(), "ids": list(ids), "chars": chars, "via": via, "session": session}
    if not chars:
        return True
    older, path = map(checkout.in_store, _NAMES)
    try:
        with open(path, "ab", buffering=0) as file:
            file.write(json.dumps(entry).encode() + b"\n")
            full = file.tell() > MAX_BYTES
        if full:
            os.replace(path, older)
    except OSError:
        return False
    return True


def read_shown(checkout: Checkout) -> list[dict[str, Any]]:
    """Return the slices that were noted, oldest first, less any line that a crash tore."""
    lines = b"\n".join(read_bytes(checkout.in_store(name)) or b"" for name in _NAMES).splitlines()
    return [entry for entry in map(_entry, lines) if entry]


def _entry(line: bytes) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except ValueError:
        return None
    return entry if isinstance(entry, dict) and entry.keys() >= {"at", "ids", "chars"} else None
