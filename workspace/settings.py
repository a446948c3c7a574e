"""Settings. A repository's private ones lead, then its committed ones, then the user's own."""

from __future__ import annotations

import json
import os
from binascii import crc32

from omni_memory.workspace.bindings import is_set_up
from omni_memory.workspace.errors import OmniError, UsageError
from omni_memory.workspace.files import read_bytes, read_state, write_atomic
from omni_memory.workspace.home import ensure_home, home
from omni_memory.workspace.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from omni_memory.workspace.checkout import Checkout

MAX_COMMITTED_BYTES = 100_000


class Setting:
    """`committed` allows it in `.omni-memory/config.toml`; `private` keeps it to one repository."""

    def __init__(
        self,
        default: Any,
        doc: str,
        *,
        choices: tuple[str, ...] = (),
        committed: bool = False,
        private: bool = False,
    ) -> None:
        self.default, self.doc, self.choices = default, doc, choices
        self.committed, self.private = committed, private

    def read(self, typed: str) -> object:
        """Turn what a user typed into a value, which may still have a `fault`."""
        if isinstance(self.default, list):
            return [item.strip() for item in typed.split(",") if item.strip()]
        if isinstance(self.default, str):
            return typed.lower() if self.choices else typed
        try:
            return json.loads({"on": "true", "off": "false"}.get(typed.lower(), typed.lower()))
        except ValueError:
            return typed

    def fault(self, value: object) -> str | None:
        """Say what the value should have been, or return None if it will do."""
        if self.choices:
            return None if value in self.choices else f"one of {', '.join(self.choices)}"
        if isinstance(self.default, bool):
            return None if isinstance(value, bool) else "true or false"
        if isinstance(self.default, list):
            fits = isinstance(value, list) and all(isinstance(item, str) for item in value)
            return None if fits else "a list of texts"
        if isinstance(self.default, str):
            return None if isinstance(value, str) else "text"
        whole = isinstance(self.default, int)
        number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
        fits = number and 0 <= value < 1e9  # type: ignore[operator]
        return None if fits else f"a {'whole ' if whole else ''}number, 0 or more"


SETTINGS = {
    "enabled": Setting(True, "Whether hooks do anything (`on`, `off`)."),
    "inject_mode": Setting(
        "session",
        "When hooks inject memory (`inject-mode`).",
        choices=("session", "auto", "manual"),
        committed=True,
    ),
    "budget": Setting(2000, "The most characters in a slice.", committed=True),
    "max_items": Setting(8, "The most memories in a slice.", committed=True),
    "exclude": Setting([], "Glob patterns of files that are not read.", committed=True),
    "branch_aware": Setting(True, "Whether memory is scoped by branch.", committed=True),
    "base_branch": Setting(
        "", "The base; by default the remote's default branch, else main or master.", committed=True
    ),
    "dormant_days": Setting(90, "Days without a commit or memory before a branch is dormant."),
    "summary_days": Setting(1, "The lifetime of a summary; 0 is for ever."),
    "checkpoint_days": Setting(7, "The lifetime of a checkpoint; 0 is for ever."),
    "task_completion_days": Setting(14, "The lifetime of a task completion; 0 is for ever."),
    "history_commits": Setting(20_000, "How many of the newest commits are mined."),
    "embedding_model": Setting(
        "Xenova/all-MiniLM-L6-v2", "A Hugging Face ONNX model or a folder; empty for words alone."
    ),
    "rerank_model": Setting("", "A cross-encoder for `recall`; empty for none."),
    "llm_providers": Setting([], "The providers that are on, in fallback order.", private=True),
    "llm_cheap_model": Setting("", "The model for filtering; by default the provider's."),
    "llm_strong_model": Setting("", "The model for synthesis; by default the provider's."),
    "llm_base_url": Setting("", "The address of the `local` OpenAI-compatible server."),
    "llm_daily_cap": Setting(1.0, "The most dollars spent on an LLM in a day."),
    "llm_max_requests": Setting(100, "The most requests to an LLM in one build or capture."),
    "llm_timeout": Setting(60.0, "Seconds to wait for an LLM's reply."),
    "lease_minutes": Setting(30.0, "How long a quiet agent keeps its claims and tasks."),
    "on_claimed_edit": Setting(
        "warn", "What an edit to another agent's claim meets.", choices=("warn", "deny")
    ),
}


def load(checkout: Checkout | None) -> dict[str, Any]:
    """Return every setting. A committed file's other keys are ignored: it is untrusted."""
    values = {name: setting.default for name, setting in SETTINGS.items()}
    values |= {k: v for k, v in _read(_own_file(None)).items() if not SETTINGS[k].private}
    if checkout:
        if committed := checkout.local("config.toml"):
            values |= _committed(checkout, committed)
        values |= _read(_own_file(checkout))
    return values


def save(checkout: Checkout | None, name: str, value: object) -> None:
    """Set one private setting of a repository or, with no checkout, the user's. None unsets it."""
    setting = lookup(name)
    if value is not None and (fault := setting.fault(value)):
        raise UsageError(f"{name} must be {fault}, not {value!r}")
    if checkout is None and setting.private:
        raise UsageError(f"{name} is set for one repository at a time")
    checkout.prepare() if checkout else ensure_home()
    path = _own_file(checkout)
    with Lock(path + ".lock"):
        values = {k: v for k, v in (_read(path) | {name: value}).items() if v is not None}
        write_atomic(path, json.dumps(values, indent=2) + "\n", sync=True)


def files(checkout: Checkout) -> list[str]:
    """Return the paths that settings are read from."""
    return [*filter(None, [_own_file(None), checkout.local("config.toml"), _own_file(checkout)])]


def lookup(name: str) -> Setting:
    if name not in SETTINGS:
        raise UsageError(f"there is no setting {name!r}; `omni-memory config` lists them")
    return SETTINGS[name]


def _own_file(checkout: Checkout | None) -> str:
    # JSON, because a hook would spend a fifth of its time loading the TOML reader.
    return os.path.join(checkout.store_dir if checkout else home(), "settings.json")


def _committed(checkout: Checkout, path: str) -> dict[str, Any]:
    """Read the committed file by way of a copy in the store, which spares hooks the TOML reader."""
    if not (content := read_bytes(path, MAX_COMMITTED_BYTES + 1)):
        return {}
    if len(content) > MAX_COMMITTED_BYTES:
        raise OmniError(f"cannot read the settings in {path}: it is over 100 kB")
    allowed = " ".join(name for name, setting in SETTINGS.items() if setting.committed)
    mark = [len(content), crc32(content + allowed.encode())]
    copy_path = checkout.in_store(f"committed-settings@{checkout.worktree}.json")
    copy = read_state(copy_path)
    if copy.get("mark") != mark or not isinstance(copy.get("values"), dict):
        copy = {"mark": mark, "values": _parse(path, content, committed=True)}
        if is_set_up(checkout):
            from contextlib import suppress

            with suppress(OSError):  # a read-only or full store only makes the next read slower
                write_atomic(copy_path, json.dumps(copy))
    return dict(copy["values"])


def _read(path: str) -> dict[str, Any]:
    return _parse(path, read_bytes(path))


def _parse(path: str, content: bytes | None, *, committed: bool = False) -> dict[str, Any]:
    if not content:
        return {}
    try:
        if committed:
            from tomllib import loads

            found = loads(content.decode("utf-8-sig"))
        else:
            found = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise OmniError(f"cannot read the settings in {path}: {error}") from None
    if not isinstance(found, dict):
        raise OmniError(f"cannot read the settings in {path}: it must hold one object")
    values = {}
    for key, value in found.items():
        name = key.lower().replace("-", "_")
        setting = SETTINGS.get(name)
        if setting and (setting.committed or not committed):
            values[name] = value.lower() if setting.choices and isinstance(value, str) else value
            if fault := setting.fault(values[name]):
                raise OmniError(f"{key} in {path} must be {fault}, not {value!r}")
    return values
