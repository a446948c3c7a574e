"""build, map, status, flush and config."""

import json
from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command, confirm, yes_option
from omni_memory.cli.progress import progress
from omni_memory.project import Project
from omni_memory.workspace import settings
from omni_memory.workspace.text import plural

if TYPE_CHECKING:
    from omni_memory.jobs.report import Report
    from omni_memory.jobs.status import Status


def _show_build(result: "Report | dict[str, str]") -> str:
    if isinstance(result, dict):
        return result["prompt"]
    if not result.details.get("planned"):
        return render.report(result)
    rows = [(s.name, ", ".join(s.after), s.status, s.reason) for s in result.stages]
    return render.table(rows, ("stage", "reads from", "next build", "why"))


@command("build", under="Everyday", example="build", show=_show_build)
@click.option("--explain", is_flag=True, help="Show the stages, and why each will or will not run.")
@click.option("--prompt", is_flag=True, help="Print the next extraction task for your own agent.")
@click.option("--llm", metavar="PROVIDER", help="Also extract with this provider, for this run.")
@click.option("--dry-run", is_flag=True, help="Estimate what an LLM would be sent, and its cost.")
def build(
    project: Project, explain: bool, prompt: bool, llm: str | None, dry_run: bool
) -> "Report | dict[str, str]":
    """Build or update memory from code, history and docs."""
    if explain:
        return project.explain()
    if prompt:
        return {"prompt": project.build_prompt()}
    if dry_run:
        return project.estimate(llm)
    with progress() as tell:
        return project.build(llm=llm, progress=tell)


@command("map", under="Build", example="map", show=render.report)
def map_(project: Project) -> "Report":
    """Update the code graph alone: scan, parse and link."""
    with progress() as tell:
        return project.map(progress=tell)


def _show_status(status: "Status") -> str:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{n:,} {name}" for name, n in sorted(counts.items(), key=lambda c: -c[1]))

    built = "never; run `omni-memory build`"
    if status.last_build:
        moved = "" if status.current else "; HEAD has moved since"
        built = f"{status.last_build.started_at[:16].replace('T', ' ')} UTC{moved}"
    words = "words alone; `omni-memory build` fetches the embedding model when it can"
    rows = [
        ("repository", f"{status.root} ({status.branch or 'detached HEAD'})"),
        ("memories", plural(status.memories, "active memory", "active memories")),
        ("kinds", tally(status.kinds)),
        ("freshness", tally(status.freshness)),
        ("conflicts", status.conflicts and f"{status.conflicts:,}; see `omni-memory conflicts`"),
        ("retired", tally({k: n for k, n in status.statuses.items() if k != "active"})),
        ("search", "words and embeddings" if status.semantic else words),
        ("LLM", ", ".join(status.llm) or "off"),
        ("hooks", f"inject-mode {status.inject_mode}" if status.enabled else "off"),
        ("last build", built),
    ]
    return render.table(row for row in rows if row[1])


@command("status", under="Everyday", example="status", show=_show_status)
def status(project: Project) -> "Status":
    """Show what memory holds, and how fresh it is."""
    return project.status()


@command(
    "flush",
    under="Upkeep",
    example="flush --scope graph -y",
    show=lambda done: f"Flushed {done['scope']}. The backup is {done['backup']}",
)
@click.option(
    "--scope",
    type=click.Choice(["all", "memory", "graph"]),
    default="all",
    show_default=True,
    help="`graph` is what a build derives from git; `memory` is the memories.",
)
@yes_option
def flush(project: Project, scope: str, yes: bool) -> dict[str, str]:
    """Delete the memories, the derived tables or both, after a backup."""
    what = "the derived tables" if scope == "graph" else "every memory"
    confirm(f"Delete {what} of {project.checkout.root}?", yes)
    return {"scope": scope, "backup": project.flush(scope)}


@command(
    "config",
    under="Set-up",
    example="config budget 3000",
    show=lambda values: render.table((k, json.dumps(v)) for k, v in values.items()),
)
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Go back to the default.")
@click.option("--global", "is_global", is_flag=True, help="Set it for all of your repositories.")
def config(
    project: Project, name: str | None, value: str | None, unset: bool, is_global: bool
) -> dict[str, Any]:
    """Show the settings, or change one. Separate a list's items with commas."""
    if name is None:
        return project.config()
    name = name.lower().replace("-", "_")
    setting = settings.lookup(name)
    if unset or value is not None:
        project.configure(name, None if unset else setting.read(value or ""), is_global=is_global)
    return {name: project.config()[name]}
