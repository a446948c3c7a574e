"""The pages under docs/reference, made from the code. `make docs` writes them."""

import asyncio
import json
import pkgutil
from importlib import import_module
from pathlib import Path

import click

from omni_memory import Project
from omni_memory.cli.main import cli, sections
from omni_memory.jobs.graph import BUILD
from omni_memory.mcp.server import make_server
from omni_memory.schemas import tables as declared
from omni_memory.schemas.tables.memories import MEMORY
from omni_memory.schemas.tables.table import Table
from omni_memory.workspace.settings import SETTINGS

FOLDER = Path(__file__).parents[2] / "docs/reference"
_NOTE = "<!-- Written by `make docs`. -->"


def table(head, rows):
    cells = ([" ".join(str(cell).split()).replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *cells))


def names(items):
    return ", ".join(f"`{getattr(item, 'name', item)}`" for item in items)


def walk(command, parent):
    """Yield a command and its subcommands, each with its context."""
    context = click.Context(command, parent, command.name, terminal_width=96)
    yield command, context
    for child in getattr(command, "commands", {}).values():
        if not child.hidden:
            yield from walk(child, context)


def commands():
    root = click.Context(cli, info_name="omni-memory")
    yield "# Commands"
    yield (
        "Every command works from any subfolder, and takes `-C PATH` before its name. The exit "
        "code is 0 for success, 1 for a failure or a failed `--strict` check, 2 for wrong usage."
    )
    for section, members in sections().items():
        yield f"## {section}"
        for command, context in (pair for member in members for pair in walk(member, root)):
            yield f"### {context.command_path.removeprefix('omni-memory ')}"
            yield f"```text\n{command.get_help(context)}\n```"


def tools():
    yield "# MCP tools"
    for tool in asyncio.run(make_server(Project()).list_tools()):
        spec = tool.model_dump(by_alias=True, exclude_none=True)
        schema, reads = spec["inputSchema"], spec.get("annotations", {}).get("readOnlyHint")
        yield f"## {tool.name}" + (" (read-only)" if reads else "")
        yield tool.description
        rows = [
            (
                f"`{name}`" + (" (required)" if name in schema.get("required", ()) else ""),
                names(argument["enum"]) if "enum" in argument else argument.get("type", ""),
                argument.get("description", ""),
            )
            for name, argument in schema.get("properties", {}).items()
        ]
        if rows:
            yield table(("Argument", "Type", "Meaning"), rows)


def settings():
    yield "# Settings"
    yield (
        "`omni-memory config NAME VALUE` sets one privately for a repository, and with `--global` "
        "for you. A private setting leads, then the committed `.omni-memory/config.toml`, then "
        "your own. That file is untrusted, so it can set only those marked here."
    )
    yield table(
        ("Name", "Default", "In config.toml", "Meaning"),
        (
            (
                f"`{name}`",
                f"`{json.dumps(setting.default)}`",
                "yes" if setting.committed else "",
                setting.doc + (f" One of {names(setting.choices)}." if setting.choices else ""),
            )
            for name, setting in SETTINGS.items()
        ),
    )


def tables():
    modules = (
        import_module(f"{declared.__name__}.{m.name}")
        for m in pkgutil.iter_modules(declared.__path__)
    )
    found = {t.name: t for m in modules for t in vars(m).values() if isinstance(t, Table)}
    yield "# Stages and tables"
    yield "## Stages"
    yield table(
        ("Stage", "Does", "Reads", "Writes"),
        ((f"`{s.name}`", s.doc, names(s.inputs), names(s.outputs)) for s in dict.fromkeys(BUILD)),
    )
    yield "## Tables"
    yield (
        "A `durable` table holds what git cannot regenerate. The others are derived: a `shared` "
        "one is keyed by content, and a `worktree` one describes a single checkout."
    )
    yield table(
        ("Table", "Scope", "Holds", "Columns"),
        (
            (f"`{name}`", t.scope, t.doc, "a memory's" if t.schema == MEMORY else names(t.schema))
            for name, t in sorted(found.items())
        ),
    )
    yield f"A memory's columns are {names(MEMORY)}."


def pages():
    makers = {"commands": commands, "mcp-tools": tools, "settings": settings, "tables": tables}
    return {f"{name}.md": "\n\n".join([_NOTE, *make()]) + "\n" for name, make in makers.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
