"""The command group: its help, and the one place where the CLI turns errors into words."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from omni_memory.cli import commands
from omni_memory.cli.kit import ALIASES, COMMANDS, SECTIONS
from omni_memory.project import Project
from omni_memory.workspace.errors import INTERRUPTED, OmniError, describe
from omni_memory.workspace.text import one_line

_FIRST = ("build", "bind", "recall", "remember", "why", "status", "ui")


class Main(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return ALIASES.get(cmd_name) or super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, members in sections().items():
            with formatter.section(section):
                formatter.write_dl([(f"{c.name:<12}", c.get_short_help_str(64)) for c in members])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of our output has gone
        except (OmniError, OSError) as error:
            click.echo(f"omni-memory: {one_line(describe(error))}", err=True)
            ctx.exit(error.exit_code if isinstance(error, OmniError) else 1)
        except KeyboardInterrupt:
            click.echo(INTERRUPTED, err=True)
            ctx.exit(1)


def sections() -> dict[str, list[click.Command]]:
    """Return the commands by purpose, with the everyday few first."""

    def place(command: click.Command) -> int:
        return _FIRST.index(command.name) if command.name in _FIRST else len(_FIRST)

    return {
        section: sorted((c for c in COMMANDS if COMMANDS[c] == section), key=place)
        for section in SECTIONS
    }


@click.group(cls=Main, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-C", "path", default=".", metavar="PATH", help="Run as if started in PATH.")
@click.version_option(package_name="omni-memory", message="omni-memory %(version)s")
@click.pass_context
def cli(ctx: click.Context, path: str) -> None:
    """Memory for coding agents: a project's decisions, gotchas and flows, anchored to its code."""
    ctx.obj = Project(path)


for module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}")
for declared in COMMANDS:
    cli.add_command(declared)
