"""ui."""

import click

from omni_memory.cli.kit import command
from omni_memory.project import Project


@command("ui", under="Everyday", example="ui --port 7411 --no-open")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
def ui(project: Project, port: int, no_open: bool) -> None:
    """Open the dashboard: see what the agent knows, and put it right."""

    def listening(address: str) -> None:
        click.echo(address)
        if not no_open:
            import threading
            import webbrowser

            # A terminal browser would not return, and the server has yet to start answering.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    project.ui(port, listening)
