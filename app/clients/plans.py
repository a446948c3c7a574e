"""The parts that bind one client: its MCP entry, its hooks and its rules."""

import os
import re
import shlex
import sys
from typing import Any

from omni_memory.clients import catalog, changes, jsonc, program
from omni_memory.clients.catalog import Client
from omni_memory.clients.parts import (
    MARKDOWN_MARKS,
    SHELL_MARKS,
    SIGNATURE,
    Block,
    Entry,
    Item,
    Part,
    Script,
    TomlEntry,
    Version,
    Whole,
)
from omni_memory.jobs.background import file_name
from omni_memory.schemas.dialects import DIALECTS
from omni_memory.workspace import git
from omni_memory.workspace.checkout import Checkout

RULES_FILE = "AGENTS.md"


def server_parts(checkout: Checkout, client: Client) -> list[Part]:
    spec, name, command, args = client.mcp, program.NAME, program.NAME, ["mcp"]
    if catalog.is_personal(spec["file"]):
        # One file serves all of the user's projects, and the server is not started in any of them.
        root = checkout.root
        label = "-".join(
            [*re.findall("[A-Za-z0-9]+", os.path.basename(root)[:16]), file_name(root)[-4:]]
        )
        name, command, args = f"{name}-{label}", program.absolute(), ["-C", root, "mcp"]
    elif "folder" in spec:
        args = ["-C", spec["folder"], "mcp"]
    shapes: dict[str, dict[str, Any]] = {
        "plain": {"command": command, "args": args},
        "typed": {"type": "stdio", "command": command, "args": args},
        "local": {"type": "local", "command": [command, *args]},
    }
    path = catalog.locate(checkout.root, spec["file"])
    for variable, rest in reversed(spec.get("moved_by", {}).items()):
        if moved := os.environ.get(variable):
            path = os.path.abspath(os.path.join(moved, rest))
    kind = TomlEntry if path.endswith(".toml") else Entry
    return [kind(path, (spec["key"], name), shapes[spec["shape"]])]


def hook_parts(checkout: Checkout, client: Client) -> list[Part]:
    if not (spec := client.hooks) or file_in_the_way(checkout, client):
        return []
    path, command = catalog.locate(checkout.root, spec["file"]), hook_command(checkout, client)
    if spec["shape"] == "module":
        return [Whole(path, catalog.resource(f"templates/{client.name}.js"))]
    events = DIALECTS[client.name].events
    if spec["shape"] == "scripts":
        return [_script(os.path.join(path, event), f"{command} {event}") for event in events]
    parts: list[Part] = [Version(path)] if spec.get("version") else []
    for event, kind in events.items():
        called = f"{command} {event}" if spec.get("names_event") else command
        parts.append(Item(path, (spec.get("key", "hooks"), event), _hook(spec, kind, called)))
    if "approves" in spec:
        parts.append(Item(path, (spec["approves"],), program.NAME))
    return parts


def file_in_the_way(checkout: Checkout, client: Client) -> str | None:
    """Name the older kind of rules file, if it has the name of the folder that hooks go in."""
    name = client.hooks.get("blocked_by")
    return name if name and os.path.isfile(os.path.join(checkout.root, name)) else None


def hook_command(checkout: Checkout, client: Client) -> str:
    start = shlex.quote(program.absolute()) if _is_private(checkout, client) else program.NAME
    return f"{start} hook {client.name}"


def ignore_parts(checkout: Checkout, client: Client) -> list[Part]:
    """Keep a file that holds this machine's path out of commits."""
    if not _is_private(checkout, client):
        return []
    path = os.path.join(checkout.common_dir, "info", "exclude")
    return [Block(path, "/" + client.hooks["file"], SHELL_MARKS)]


def rules_part(checkout: Checkout, name: str = RULES_FILE) -> Block:
    body = catalog.resource("templates/rules.md").strip()
    return Block(os.path.join(checkout.root, name), body)


def rules_parts(checkout: Checkout, client: Client) -> list[Part]:
    """Return what makes this client read the block, if AGENTS.md alone does not."""
    root = checkout.root
    for name in client.rules.get("copy", ()):
        if os.path.isfile(os.path.join(root, name)):
            return [rules_part(checkout, name)]
    names = _rules_names(checkout, client)
    if not names or RULES_FILE in names:
        return []
    path, agents = catalog.locate(root, names), os.path.join(root, RULES_FILE)
    if os.path.realpath(path) == os.path.realpath(agents) or _imports_rules(path):
        return []
    return [Block(path, "@" + os.path.relpath(agents, os.path.dirname(path)).replace(os.sep, "/"))]


def every_rules_part(checkout: Checkout, client: Client) -> list[Part]:
    """Return each place where `rules_parts` may have written, now or earlier."""
    rules = client.rules
    names = {*rules.get("copy", ()), *rules.get("import", ()), *_rules_names(checkout, client)}
    agents = os.path.realpath(os.path.join(checkout.root, RULES_FILE))
    parts = [rules_part(checkout, name) for name in sorted(names)]
    return [part for part in parts if os.path.realpath(part.path) != agents]


def is_committed(checkout: Checkout, name: str) -> bool:
    return bool(git.text(checkout.root, "ls-files", "--", name))


def _hook(spec: dict[str, Any], kind: str, command: str) -> dict[str, Any] | str:
    if spec["shape"] == "commands":
        return command
    handler = {"command": command, **spec.get("handler", {})}
    if matcher := spec.get("matchers", {}).get(kind):
        return {"matcher": matcher, "hooks": [handler]}
    return {"hooks": [handler]} if spec["shape"] == "groups" else handler


def _script(path: str, command: str) -> Part:
    if sys.platform == "win32":
        return Whole(path + ".ps1", f"# {SIGNATURE}\n[Console]::In.ReadToEnd() | {command}\n")
    return Script(path, f"exec {command}", alone=True)


def _is_private(checkout: Checkout, client: Client) -> bool:
    """Whether the hooks' file is this user's alone. It is not if somebody committed it."""
    if not client.hooks.get("private"):
        return False
    path = catalog.locate(checkout.root, client.hooks["file"])
    linked = os.path.realpath(path) != path
    return not linked and not is_committed(checkout, client.hooks["file"])


def _rules_names(checkout: Checkout, client: Client) -> list[str]:
    """Return the files that the client reads in place of AGENTS.md, which a setting may name."""
    if keys := client.rules.get("named_by"):
        for place in (client.mcp["file"], "~/" + client.mcp["file"]):
            try:
                text = changes.read(catalog.locate(checkout.root, place))
                named = jsonc.get(text.removeprefix(changes.BOM), keys)
            except ValueError:
                continue  # no file, or one whose fault is reported when it is written
            names = named if isinstance(named, list) else [named]
            if plain := [
                n for n in names if isinstance(n, str) and re.fullmatch(r"\w[\w.-]*\.md", n)
            ]:
                return plain
    return client.rules.get("import", [])


def _imports_rules(path: str) -> bool:
    try:
        before, _, rest = changes.read(path).partition(MARKDOWN_MARKS[0])
    except ValueError:
        return False  # reported when the file is written
    own = before + rest.partition(MARKDOWN_MARKS[1])[2]
    return bool(re.search(r"(?<![^\s\ufeff])@(\.{1,2}/)?AGENTS\.md", own))
