"""The backup file."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from omni_memory.workspace import journal
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import write_atomic

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

FORMAT = 1
MAX_UNPACKED_BYTES = 2_000_000_000
_HEADER = "backup.json"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


class BadBackup(OmniError):
    pass


@dataclass
class Archive:
    #: `scope`, `created_at` and `store`.
    header: dict[str, Any]
    journal: bytes
    branches: dict[str, Any]
    #: Tasks and entities or, in a global backup, the profile.
    keepsakes: list[dict[str, Any]]

    @property
    def entries(self) -> "list[Entry]":
        return journal.decode(self.journal)


def write(path: str, archive: Archive) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(_HEADER, json.dumps({"omni_memory_backup": FORMAT} | archive.header))
        file.writestr("journal", archive.journal)
        file.writestr("branches.json", json.dumps(archive.branches))
        file.writestr("keepsakes.json", json.dumps(archive.keepsakes))
    write_atomic(path, packed.getvalue(), sync=True)


def read(path: str) -> Archive:
    try:
        with zipfile.ZipFile(path) as file:
            if sum(member.file_size for member in file.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB")
            parts = (_HEADER, "branches.json", "keepsakes.json")
            header, branches, keepsakes = (json.loads(file.read(part)) for part in parts)
            archive = Archive(header, file.read("journal"), branches, keepsakes)
        found = header["omni_memory_backup"]
        if found <= FORMAT and not all(isinstance(header[k], str) for k in ("scope", "created_at")):
            raise ValueError("its header is incomplete")
        if found <= FORMAT and not (isinstance(branches, dict) and isinstance(keepsakes, list)):
            raise ValueError("its records have another shape")
    except (KeyError, TypeError, *_UNREADABLE) as error:
        cause = error.args[0] if error.args else "it is cut short"
        raise BadBackup(
            f"{path} is not a whole omni-memory backup ({cause}); for an export, use `import`"
        ) from None
    if found > FORMAT:
        raise BadBackup(f"{path} was written by a newer omni-memory; upgrade to restore it")
    return archive


def rewrite(path: str, change: "Callable[[list[Entry]], list[Entry]]") -> None:
    """Change a backup's entries. One that cannot be read is left as it is."""
    try:
        archive = read(path)
    except BadBackup:
        return
    before = archive.entries
    damaged = len(archive.journal.splitlines()) > len(before) + 1  # such a line could hold anything
    if (after := change(before)) != before or damaged:
        write(path, replace(archive, journal=journal.encode(after)))
