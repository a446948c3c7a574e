"""The log of what hooks and background work did. It holds memories' ids, never their text."""

from __future__ import annotations

import json
import os

from omni_memory.workspace import clock
from omni_memory.workspace.errors import OmniError, describe
from omni_memory.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from omni_memory.workspace.checkout import Checkout

#: Past this size the log becomes the previous log, and the one before it is dropped.
MAX_BYTES = 1_000_000
_MAX_DETAIL = 2000


def note(checkout: Checkout, action: str, **fields: object) -> None:
    """Append one line. The fields must hold nothing that could be secret."""
    path = _path(checkout)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    line = json.dumps({"at": clock.stamp(), "action": action, **fields}) + "\n"
    with open(path, "ab", buffering=0) as file:
        file.write(line.encode())
        full = file.tell() > MAX_BYTES
    if full:
        os.replace(path, path + ".1")


def failed(checkout: Checkout, error: BaseException, **fields: object) -> None:
    """Log a failure that nobody is there to see."""
    note(checkout, "failed", detail=explain(error), **fields)


def explain(error: BaseException) -> str:
    """Say what went wrong, without secrets. An error that we did not expect gets its place."""
    from omni_memory.workspace.redact import redact

    if isinstance(error, OmniError | OSError):
        return redact(describe(error))[:_MAX_DETAIL]
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f" at {trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}" if trace else ""
    return redact(f"{type(error).__name__}{place}: {error}")[:_MAX_DETAIL]


def read(checkout: Checkout) -> list[dict[str, Any]]:
    """Return the entries, oldest first, less any line that a crash tore."""
    path, entries = _path(checkout), []
    for line in b"\n".join(read_bytes(name) or b"" for name in (path + ".1", path)).splitlines():
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        if isinstance(entry, dict) and entry.keys() >= {"at", "action"}:
            entries.append(entry)
    return entries


def _path(checkout: Checkout) -> str:
    return checkout.in_store("logs", "activity.jsonl")
