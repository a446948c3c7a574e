"""remember, show, list, forget, restore, export and import."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command, confirm, piped_text, yes_option
from omni_memory.project import Project
from omni_memory.schemas.memory import KINDS, Memory
from omni_memory.workspace.journals import has_inbox
from omni_memory.workspace.text import one_line, plural

if TYPE_CHECKING:
    from omni_memory.jobs.importing import ImportReport

_KIND = click.Choice(KINDS, case_sensitive=False)
_SCREENFUL = 50


def _global(doc: str) -> Callable[[Any], Any]:
    return click.option("--global", "is_global", is_flag=True, help=doc)


def _show_remembered(memory: Memory) -> str:
    lines = [render.memories([memory])]
    if memory.conflicts:
        lines.append(f"If this one is right: omni-memory resolve {memory.id}")
    return "\n".join(lines)


@command(
    "remember",
    under="Everyday",
    example='remember "Totals round half-even, as the ledger does." --kind decision',
    show=_show_remembered,
    aliases=("store",),
)
@click.argument("text")
@click.option("--kind", type=_KIND, default="fact", show_default=True, help="What it is.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="Anchor it to a file.")
@click.option("--symbol", "symbols", multiple=True, metavar="NAME", help="Anchor it to a symbol.")
@click.option("--tag", "tags", multiple=True, help="Tag it.")
@click.option("--entity", "entities", multiple=True, metavar="NAME", help="Say whom it concerns.")
@click.option("--lock", is_flag=True, help="Keep it for good, at the head of each briefing.")
@click.option("--private", is_flag=True, help="Never share it with the team.")
@_global("Serve it in every project.")
@click.option("--replaces", metavar="ID", help="Supersede that memory.")
def remember(project: Project, text: str, **details: Any) -> Memory:
    """Store a memory (also `store`). A TEXT of - is read from stdin."""
    text = piped_text() if text == "-" else text
    memory = project.remember(text, **details)
    if memory.scope == "project" and has_inbox(project.checkout):
        click.echo(
            ".git is read-only here, so this waits in .omni-memory/inbox until a hook or job "
            "can move it. Until then only this worktree has it.",
            err=True,
        )
    return memory


@command("show", under="Search", example="show k3f9a2c1qd", show=render.memory)
@click.argument("memory_id", metavar="ID")
def show(project: Project, memory_id: str) -> Memory:
    """Show one memory with its anchors, evidence and links."""
    return project.show(memory_id)


def _show_list(memories: list[Memory]) -> str:
    if click.get_current_context().params["rejected"]:
        lines = (f"{memory.status_reason}: {one_line(memory.text)}" for memory in memories)
        return "\n".join(lines) or "Nothing was rejected."
    return render.memories(memories)


@command("list", under="Search", example="list --kind decision --stale", show=_show_list)
@click.option("--all", "all", is_flag=True, help="Every status and every branch.")
@click.option("--kind", "kinds", type=_KIND, multiple=True, help="Only this kind.")
@click.option("--stale", is_flag=True, help="Only those whose code has changed.")
@click.option("--rejected", is_flag=True, help="What the filter dropped, and why.")
@_global("Only global memories.")
@click.option("--limit", type=click.IntRange(1), help=f"[default: {_SCREENFUL}; none with --json]")
def list_(project: Project, rejected: bool, limit: int | None, **filters: Any) -> list[Memory]:
    """List the active memories of this branch, newest first."""
    capped = limit is None and not click.get_current_context().params["as_json"]
    limit = _SCREENFUL + 1 if capped else limit
    memories = project.rejected(limit) if rejected else project.list(limit=limit, **filters)
    if capped and len(memories) > _SCREENFUL:
        click.echo(f"The first {_SCREENFUL}; --limit or --json gives more.", err=True)
        return memories[:_SCREENFUL]
    return memories


def _show_forgotten(memory: Memory) -> str:
    if memory.status_reason == "erased":
        return f"Erased {memory.id}."
    return f"Forgot {memory.id}. To undo: omni-memory restore {memory.id}"


@command("forget", under="Curate", example="forget k3f9a2c1qd", show=_show_forgotten)
@click.argument("memory_id", metavar="ID")
@click.option("--erase", is_flag=True, help="Delete its text everywhere, backups too, for good.")
@yes_option
def forget(project: Project, memory_id: str, erase: bool, yes: bool) -> Memory:
    """Stop serving a memory. It can be restored, unless erased."""
    if erase:
        confirm(f"Erase {project.show(memory_id).id} for good?", yes)
    return project.forget(memory_id, erase=erase)


@command("restore", under="Curate", example="restore k3f9a2c1qd", show=render.memories)
@click.argument("id_or_branch", metavar="ID|BRANCH")
def restore(project: Project, id_or_branch: str) -> list[Memory]:
    """Bring back a memory, or those of a quarantined branch."""
    return project.restore(id_or_branch)


def _show_export(done: dict[str, Any]) -> str:
    return f"Wrote {plural(done['exported'], 'memory', 'memories')} to {done['file']}"


@command("export", under="Sources", example="export memories.jsonl", show=_show_export)
@click.argument("file", required=False)
@_global("Export the global memories.")
def export(project: Project, file: str | None, is_global: bool) -> dict[str, Any]:
    """Write every memory as JSON Lines, to FILE or stdout."""
    if file in (None, "-"):
        click.echo(project.export(is_global=is_global), nl=False)
        click.get_current_context().exit()
    return {"exported": project.export(file, is_global=is_global).count("\n"), "file": file}


def _show_import(report: "ImportReport") -> str:
    known = f"; {report.unchanged:,} already here" if report.unchanged else ""
    clashes = [f"Left out {id_}: a different memory has that id." for id_ in report.clashes]
    summary = f"Imported {plural(report.imported, 'memory', 'memories')}{known}."
    return "\n".join([summary, *clashes, *report.notes])


@command("import", under="Sources", example="import memories.jsonl", show=_show_import)
@click.argument("file")
@_global("Import them as global memories.")
def import_(project: Project, file: str, is_global: bool) -> "ImportReport":
    """Read JSON Lines of memories, OMEGA's export or Markdown notes."""
    return project.import_(file, is_global=is_global)
