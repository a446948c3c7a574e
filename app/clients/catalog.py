"""The clients that `bind` knows, and which of them are in use here."""

import os
import shutil
import sys
import tomllib
from dataclasses import dataclass, field
from functools import cache
from glob import escape, glob
from importlib.resources import files
from typing import Any

from omni_memory.schemas.dialects import ALIASES
from omni_memory.workspace.errors import UsageError


@dataclass(frozen=True)
class Client:
    """One table of `clients.toml`, which explains the fields."""

    name: str
    title: str
    signs: list[str]
    mcp: dict[str, Any]
    programs: list[str] = field(default_factory=list)
    hooks: dict[str, Any] = field(default_factory=dict)
    rules: dict[str, list[str]] = field(default_factory=dict)
    strict_json: bool = False
    note: str = ""


def resource(name: str) -> str:
    return files("omni_memory.clients").joinpath(name).read_text(encoding="utf-8")


@cache
def clients() -> dict[str, Client]:
    tables = tomllib.loads(resource("clients.toml"))
    return {name: Client(name, **table) for name, table in tables.items()}


def lookup(typed: str) -> Client:
    name = "-".join(typed.lower().replace("_", " ").split())
    if client := clients().get(ALIASES.get(name, name)):
        return client
    raise UsageError(f"there is no client {typed!r}; choose from {', '.join(clients())}")


def detected(root: str) -> list[Client]:
    def shows(sign: str) -> bool:
        base, rest = _split(root, sign)
        return bool(glob(os.path.join(escape(base), rest)))

    return [
        client
        for client in clients().values()
        if any(map(shows, client.signs)) or any(map(shutil.which, client.programs))
    ]


def locate(root: str, names: str | list[str]) -> str:
    """Return the first of these files that exists, or else the first."""
    listed = [names] if isinstance(names, str) else names
    paths = [os.path.normpath(os.path.join(*_split(root, name))) for name in listed]
    return next(filter(os.path.isfile, paths), paths[0])


def is_personal(names: str | list[str]) -> bool:
    """Whether the file is the user's own, for all of their projects."""
    return (names if isinstance(names, str) else names[0]).startswith(("~", "$"))


def config_folder() -> str:
    if sys.platform == "win32":
        folder = os.environ.get("APPDATA") or "~/AppData/Roaming"
    elif sys.platform == "darwin":
        folder = "~/Library/Application Support"
    else:
        folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return os.path.expanduser(folder)


def _split(root: str, name: str) -> tuple[str, str]:
    first, _, rest = name.partition("/")
    if first == "~":
        return os.path.expanduser("~"), rest
    return (config_folder(), rest) if first == "$CONFIG" else (root, name)
