"""edit, lock, unlock, link, used and usage."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command, piped_text
from omni_memory.project import Project
from omni_memory.schemas.memory import KINDS, Memory
from omni_memory.workspace.text import plural

if TYPE_CHECKING:
    from omni_memory.query.reports import Usage

_id = click.argument("memory_id", metavar="ID")


def _show_one(memory: Memory) -> str:
    return render.memories([memory])


@command("edit", under="Curate", example='edit k3f9a2c1qd "The limit is 200 MB."', show=_show_one)
@_id
@click.argument("text", required=False)
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="Change its kind.")
@click.option("--tag", "tags", multiple=True, help="Replace its tags.")
@click.option("--private/--shared", default=None, help="Whether `share` leaves it out.")
def edit(
    project: Project,
    memory_id: str,
    text: str | None,
    kind: str | None,
    tags: Sequence[str],
    private: bool | None,
) -> Memory:
    """Change a memory; its earlier text is kept. With no TEXT or option, open an editor."""
    if text == "-":
        text = piped_text()
    elif text is None and not kind and not tags and private is None:
        current = project.show(memory_id).text
        if not sys.stdin.isatty():
            raise click.UsageError("give the new TEXT, or - to read it from stdin")
        text = click.edit(current)
    return project.edit(memory_id, text, kind=kind, tags=tags or None, private=private)


@command("lock", under="Curate", example="lock k3f9a2c1qd", show=_show_one)
@_id
def lock(project: Project, memory_id: str) -> Memory:
    """Keep a memory for good, at the head of each briefing."""
    return project.lock(memory_id)


@command("unlock", under="Curate", example="unlock k3f9a2c1qd", show=_show_one)
@_id
def unlock(project: Project, memory_id: str) -> Memory:
    """Let a locked memory age like any other."""
    return project.unlock(memory_id)


@command("link", under="Curate", example="link k3f9a2c1qd 7hw2m0x4ra", show=render.memories)
@click.argument("one", metavar="A")
@click.argument("other", metavar="B")
@click.option("--amends", is_flag=True, help="A amends B, and is shown whenever B is.")
def link(project: Project, one: str, other: str, amends: bool) -> list[Memory]:
    """Link two memories."""
    return project.link(one, other, "amends" if amends else "related")


@command("used", under="Curate", example="used k3f9a2c1qd 7hw2m0x4ra", show=render.memories)
@click.argument("memory_ids", metavar="ID...", nargs=-1, required=True)
def used(project: Project, memory_ids: Sequence[str]) -> list[Memory]:
    """Say that memories helped, which ranks them higher."""
    return project.used(*memory_ids)


def _show_usage(found: "Usage") -> str:
    rows = [
        ("cost", f"about {plural(found.tokens, 'token')} in {plural(found.slices, 'slice')}"),
        *((f"by {via}", plural(tokens, "token")) for via, tokens in found.via.items()),
        ("cited", f"{found.cited:,} of {found.shown:,} shown ({found.cited_share:.0%})"),
        ("limits", f"{found.max_items:,} memories and {found.budget:,} characters a slice"),
    ]
    return "\n".join(filter(None, [render.table(rows), found.advice]))


@command("usage", under="Curate", example="usage --max-items 5 --budget 1500", show=_show_usage)
@click.option("--max-items", type=click.IntRange(min=1), help="Set the most memories in a slice.")
@click.option("--budget", type=click.IntRange(min=1), help="Set the most characters in a slice.")
def usage(project: Project, max_items: int | None, budget: int | None) -> "Usage":
    """Report what memory has cost in tokens and how much was cited; tune the limits."""
    return project.usage(max_items=max_items, budget=budget)
