"""Setting and reading the profile. A private value goes to the caller, and no further."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from omni_memory.workspace import profile
from omni_memory.workspace.errors import NotFound, UsageError
from omni_memory.workspace.redact import redact, redact_all
from omni_memory.workspace.text import one_line

if TYPE_CHECKING:
    from omni_memory.jobs.vault import Ask

MAX_KEY, MAX_VALUE, MAX_KEYS = 100, 20_000, 1000


@dataclass(frozen=True)
class Preference:
    """A private `value` is None unless it was asked for. `allowed` lets MCP clients read it."""

    key: str
    value: str | None = field(repr=False)
    private: bool = False
    allowed: bool = False


def put(key: str, value: str) -> Preference:
    key, records = _key(key), profile.records()
    if redact(key) != key:
        raise UsageError("that key looks like a secret; use --private")
    _check_size(value, len(records.read().keys() - {key}))
    value = redact_all({key: value.strip().encode(errors="replace").decode()})[key]
    records.write({key: {"value": value}})
    records.compact()  # so that no earlier value stays in the file
    return Preference(key, value)


def get(key: str) -> Preference:
    if (value := profile.preferences().get(_key(key))) is None:
        raise NotFound(f"the profile has no {_key(key)!r}; `omni-memory profile list` shows it all")
    return Preference(_key(key), value)


def every() -> list[Preference]:
    return [Preference(key, value) for key, value in profile.preferences().items()]


def delete(key: str) -> Preference:
    found, records = get(key), profile.records()
    records.write({found.key: None})
    records.compact()
    return found


def put_private(key: str, value: str, allow: bool, ask: "Ask | None") -> Preference:
    """Store a value under encryption. An open value of that key goes, as it may be the same."""
    from omni_memory.jobs import backups, vault

    key = _key(key)
    _check_size(value, 0)
    with vault.editing(ask) as values:
        _check_size(value, len(values.keys() - {key}))
        values[key] = {"value": value, "allowed": allow}
    if key in profile.preferences():
        delete(key)
    backups.drop_preference(key)
    return Preference(key, None, True, allow)


def get_private(key: str, ask: "Ask | None") -> Preference:
    from omni_memory.jobs import vault

    if held := vault.read(ask).get(_key(key)):
        return Preference(_key(key), held["value"], True, held["allowed"])
    raise _missing(key)


def every_private(ask: "Ask | None") -> list[Preference]:
    """Return the private keys, without their values."""
    from omni_memory.jobs import vault

    return [Preference(k, None, True, v["allowed"]) for k, v in sorted(vault.read(ask).items())]


def allowed() -> list[Preference]:
    """Return the private values that the user lets an MCP client read."""
    from omni_memory.jobs import vault

    values = sorted(vault.read().items())
    return [Preference(key, held["value"], True, True) for key, held in values if held["allowed"]]


def change_private(key: str, allow: bool | None, ask: "Ask | None") -> Preference:
    """Allow or deny a private value to MCP clients or, for None, delete it."""
    from omni_memory.jobs import vault

    key = _key(key)
    if not vault.exists():
        raise _missing(key)
    with vault.editing(ask) as values:
        if key not in values:
            raise _missing(key)
        if allow is None:
            del values[key]
        else:
            values[key]["allowed"] = allow
    return Preference(key, None, True, bool(allow))


def _missing(key: str) -> NotFound:
    return NotFound(f"the private profile has no {_key(key)!r}")


def _key(typed: str) -> str:
    if not 0 < len(key := one_line(typed.encode(errors="replace").decode()).lower()) <= MAX_KEY:
        raise UsageError(f"a profile key has from 1 to {MAX_KEY} characters")
    return key


def _check_size(value: str, others: int) -> None:
    if not value.strip() or len(value) > MAX_VALUE:
        raise UsageError(f"a profile value has from 1 to {MAX_VALUE:,} characters")
    if others >= MAX_KEYS:
        raise UsageError(f"a profile holds at most {MAX_KEYS:,} keys")
