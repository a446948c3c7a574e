"""The DuckDB file: creating, opening, migrating and compacting it, and what its errors mean."""

import os
import time

import duckdb

from omni_memory.schemas.migrations import MIGRATIONS, current_format
from omni_memory.workspace.errors import DamagedStore, OmniError
from omni_memory.workspace.files import remove

Connection = duckdb.DuckDBPyConnection

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "storage_compatibility_version": "v2.0.0",
}
_FOREIGN_LOCK_SECONDS = 3
_NO_ROOM = ("No space left", "File too large", "quota exceeded")
_NO_ACCESS = ("Permission denied", "Read-only file system")
_DAMAGE = ("Corrupt", "Serialization Error", "WAL", "not a valid DuckDB", "Could not read")


def connect(path: str) -> Connection:
    """Open the database at its current format. The caller holds the store's lock."""
    if not os.path.exists(path) or not os.path.getsize(path):
        # A crash while DuckDB creates a file leaves one that it will never open.
        draft = _clear(path + ".new")
        with _open(draft) as connection:
            _migrate(connection, 0)
        _replace(draft, path)
    connection = _open(path)
    try:
        found = _format(connection, path)
        if found > current_format():
            raise OmniError(
                f"{path} has format {found}, from a newer omni-memory (this one reads up to "
                f"{current_format()}); upgrade omni-memory to open it"
            )
        _migrate(connection, found)
    except BaseException:
        connection.close()
        raise
    return connection


def compact(path: str) -> None:
    """Rewrite a closed database, which alone frees its space and the bytes of deleted rows."""
    draft = _clear(path + ".new")
    with duckdb.connect(config=_CONFIG) as connection:
        for name, file in (("old", path), ("new", draft)):
            connection.execute(f"""ATTACH '{file.replace("'", "''")}' AS {name}""")
        connection.execute("CHECKPOINT old; COPY FROM DATABASE old TO new; CHECKPOINT new")
    _replace(draft, path)


def explain(error: duckdb.Error, path: str) -> BaseException:
    """Return the error to raise for one of DuckDB's, whose classes do not tell the cause."""
    said = str(error).partition("\n")[0]
    if isinstance(error, duckdb.InterruptException):
        return KeyboardInterrupt()
    if any(words in said for words in _NO_ROOM):
        return OmniError(f"no space left to write {path}; nothing is lost, free some and try again")
    if any(words in said for words in _NO_ACCESS):
        return PermissionError(13, "Permission denied", path)
    if "Could not set lock" in said:
        return OmniError(f"another program has {path} open; close it and try again")
    if "with version number" in said:
        return OmniError(f"{path} was written by a newer DuckDB; upgrade omni-memory to open it")
    if any(words in said for words in _DAMAGE):
        return DamagedStore(f"{path} is damaged ({said}); run `omni-memory validate --repair`")
    return error


def _open(path: str) -> Connection:
    deadline = time.monotonic() + _FOREIGN_LOCK_SECONDS
    while True:
        try:
            return duckdb.connect(path, config=_CONFIG | {"enable_external_access": False})
        except duckdb.IOException as error:
            if "Could not set lock" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def _format(connection: Connection, path: str) -> int:
    try:
        [(version,)] = connection.execute("SELECT version FROM main._format").fetchall()
    except duckdb.CatalogException:
        raise DamagedStore(f"{path} is not a store; run `omni-memory validate --repair`") from None
    return int(version)


def _migrate(connection: Connection, found: int) -> None:
    for version in range(found + 1, current_format() + 1):
        connection.execute(
            f"BEGIN; {MIGRATIONS[version]}; UPDATE main._format SET version = {version}; COMMIT"
        )
        connection.execute("CHECKPOINT")


def _clear(path: str) -> str:
    remove(path)
    remove(path + ".wal")
    return path


def _replace(draft: str, path: str) -> None:
    remove(path + ".wal")
    os.chmod(draft, 0o600)
    os.replace(draft, path)
