"""mcp."""

import click

from omni_memory.cli.kit import command
from omni_memory.project import Project


@command("mcp", under="Set-up", example="-C ~/src/shop mcp")
@click.option("--agent", metavar="NAME", help="Whom it speaks for. [default: the client's chat]")
def mcp(project: Project, agent: str | None) -> None:
    """Serve memory to an MCP client, over stdio."""
    from omni_memory.mcp.server import make_server

    make_server(project, agent).run()
