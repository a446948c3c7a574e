"""completion."""

import click

from omni_memory.cli.kit import command
from omni_memory.project import Project


@command("completion", under="Set-up", example="completion bash >> ~/.bashrc")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(_: Project, shell: str) -> None:
    """Print the script that completes commands in your shell."""
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    shell_complete(root, {}, "omni-memory", "_OMNI_MEMORY_COMPLETE", f"{shell}_source")
