"""How a command is declared, and the options that commands share."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from omni_memory.api.results import to_json
from omni_memory.project import Project
from omni_memory.schemas.memory import MAX_TEXT
from omni_memory.workspace.errors import OmniError, UsageError
from omni_memory.workspace.text import printable

SECTIONS = (
    "Everyday",
    "Search",
    "Curate",
    "Sources",
    "Build",
    "Branches and team",
    "Continuity",
    "Several agents",
    "Set-up",
    "Upkeep",
)
#: Each top-level command with its section, in the order of declaration.
COMMANDS: dict[click.Command, str] = {}
ALIASES: dict[str, click.Command] = {}

Function = Callable[..., Any]


def command(
    name: str,
    *,
    under: str | click.Group,
    example: str,
    show: Callable[[Any], str] | None = None,
    fails: Callable[[Any], bool] | None = None,
    aliases: tuple[str, ...] = (),
) -> Callable[[Function], click.Command]:
    """Declare a command under a section of the help, or under a `group`.

    The function takes a `Project` and its click parameters. With `show` it has a result, which is
    printed through that or, with `--json`, as JSON. A result that `fails` makes the exit code 1.
    """

    def declare(function: Function) -> click.Command:
        @functools.wraps(function)
        def call(as_json: bool = False, **params: Any) -> None:
            context = click.get_current_context()
            result = function(context.find_object(Project), **params)
            if as_json:
                click.echo(to_json(result))
            elif show and (text := show(result)):
                click.echo(printable(text))
            if fails and fails(result):
                context.exit(1)

        made = click.command(name, epilog=_example(example))(call)
        if show:
            made.params.append(
                click.Option(["--json", "as_json"], is_flag=True, help="Print JSON.")
            )
        if isinstance(under, click.Group):
            under.add_command(made)
        else:
            _register(made, under, aliases)
        return made

    return declare


def group(name: str, doc: str, *, under: str, example: str) -> click.Group:
    """Declare a command that has subcommands."""
    made = click.Group(name, help=doc, epilog=_example(example))
    _register(made, under, ())
    return made


yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def confirm(question: str, yes: bool) -> None:
    """Ask before deleting. With no terminal to ask on, only `-y` will do."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise OmniError("this deletes data and there is no terminal to ask on; pass -y to go ahead")
    click.confirm(question, abort=True, err=True)


def piped_text() -> str:
    """Read a text that is given on stdin."""
    text = sys.stdin.read(MAX_TEXT + 1)
    if len(text) > MAX_TEXT:
        raise UsageError(f"stdin has more than the {MAX_TEXT:,} characters that a text may have")
    return text.removeprefix("\ufeff")


def _register(made: click.Command, section: str, aliases: tuple[str, ...]) -> None:
    COMMANDS[made] = SECTIONS[SECTIONS.index(section)]
    ALIASES.update(dict.fromkeys(aliases, made))


def _example(arguments: str) -> str:
    return f"\b\nExample:\n  omni-memory {arguments}"
