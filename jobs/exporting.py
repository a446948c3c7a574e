"""Every memory as JSON Lines, with all that an import needs to give it back the same."""

import json
import os

from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.memory import STATUSES
from omni_memory.workspace.errors import NotFound
from omni_memory.workspace.files import write_atomic


def export(reader: Reader, scope: str, path: str | None) -> str:
    """Return the lines, oldest first, and write them to `path` if there is one."""
    memories = reader.find(Where(statuses=STATUSES, any_branch=True, scope=scope), stored=True)
    merged = set(reader.scope.merged.split()) if reader.scope else set()
    records = (m.to_dict() | {"merged": m.branch_id in merged} for m in reversed(memories))
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    if path and os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            device.write(lines.encode())
    elif path:
        if not os.path.isdir(folder := os.path.dirname(os.path.realpath(path))):
            raise NotFound(f"there is no folder {folder} to export into; create it first")
        write_atomic(os.path.realpath(path), lines, sync=True)
    return lines
