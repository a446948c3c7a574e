"""check, confirm, why and ingest."""

from textwrap import indent
from typing import TYPE_CHECKING

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command
from omni_memory.cli.progress import progress
from omni_memory.project import Project
from omni_memory.schemas.memory import FRESHNESS, Memory
from omni_memory.workspace.text import one_line, plural

if TYPE_CHECKING:
    from omni_memory.jobs.check import Finding
    from omni_memory.jobs.ingest import Ingested
    from omni_memory.jobs.report import Report

_SCREENFUL = 20
_SOURCES = 3


def _entry(memory: Memory, *details: str | None) -> str:
    return "\n".join([render.memories([memory]), *(indent(d, "    ") for d in details if d)])


def _screenful(entries: list[str], total: int) -> list[str]:
    more = total - len(entries)
    return entries + [f"… and {more:,} more; --json lists them."] * (more > 0)


def _finding(finding: "Finding") -> str:
    memory = finding.memory
    diff = memory.change["diff"] if memory.change and finding.broken else None
    return _entry(memory, render.cause(memory), diff)


def _show_check(report: "Report") -> str:
    from omni_memory.cli import github

    details, findings = report.details, report.details["memories"]
    if details.get("format") == "github":
        return github.output(report)
    entries = [_finding(finding) for finding in findings[:_SCREENFUL]]
    lines = [*_screenful(entries, len(findings)), *report.notes]
    if details["base"]:
        lines.append(github.headline(report))
    else:
        counts = details["counts"]
        tally = ", ".join(f"{counts[name]:,} {name}" for name in FRESHNESS if name in counts)
        unlisted = counts.get("stale", 0) > len(findings)
        lines.append(
            (tally or "No memories") + ("; `list --stale` shows all." if unlisted else ".")
        )
    if any(finding.blocking for finding in findings):
        lines.append(github.REMEDY)
    return "\n".join(lines)


@command(
    "check",
    under="Everyday",
    example="check --base origin/main --strict",
    show=_show_check,
    fails=lambda report: report.details["failed"],
)
@click.option("--base", metavar="REF", help="List the memories that the change since REF touches.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github"]),
    default="text",
    help="`github` prints annotations and a job summary.",
)
@click.option("--strict", is_flag=True, help="Fail on a stale remembered, shared or locked memory.")
def check(project: Project, base: str | None, style: str, strict: bool) -> "Report":
    """Compare memories with the code, and show what went stale and why."""
    with progress() as tell:
        report = project.check(base=base, strict=strict, progress=tell)
    report.details["format"] = style
    return report


def _show_confirmed(memories: list[Memory]) -> str:
    alone = "It has no code left to be pinned to, so it is no longer checked."
    return "\n".join(_entry(memory, None if memory.anchors else alone) for memory in memories)


@command("confirm", under="Curate", example="confirm k3f9a2c1", show=_show_confirmed)
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
def confirm(project: Project, ids: tuple[str, ...]) -> list[Memory]:
    """Say that memories still hold, and pin them to the code as it is now."""
    return project.confirm(*ids)


def _provenance(memory: Memory) -> str:
    sources = [
        " ".join(filter(None, (s["type"], s["ref"][: 10 if s["type"] == "commit" else None])))
        + (f" ({s['detail']})" if s.get("detail") else "")
        for s in memory.sources[:_SOURCES]
    ]
    sources += [f"{len(memory.sources) - _SOURCES} more"] * (len(memory.sources) > _SOURCES)
    origin = "from " + ", ".join(sources) if sources else memory.origin
    return one_line(", ".join(filter(None, (origin, memory.author, memory.created_at[:10]))))


def _show_why(memories: list[Memory]) -> str:
    entries = [_entry(m, _provenance(m), render.cause(m)) for m in memories[:_SCREENFUL]]
    return "\n".join(_screenful(entries, len(memories))) or "Nothing is known about it yet."


@command("why", under="Everyday", example="why billing/tax.py::Invoice.total", show=_show_why)
@click.argument("target", metavar="PATH_OR_SYMBOL")
def why(project: Project, target: str) -> list[Memory]:
    """Show what is known about a file, folder, PATH:LINE or symbol, and where it came from."""
    return project.why(target)


def _show_ingested(done: "Ingested") -> str:
    rows = [(d.path, d.added, d.unchanged, d.replaced) for d in done.documents]
    table = [render.table(rows, ("document", "added", "unchanged", "replaced"))] if rows else []
    passages = sum(document.added + document.unchanged for document in done.documents)
    total = f"{plural(passages, 'passage')} from {plural(len(rows), 'document')}."
    return "\n".join([*table, *done.notes, total])


@command("ingest", under="Sources", example="ingest docs/ runbook.pdf", show=_show_ingested)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--entity", "entities", multiple=True, metavar="NAME", help="Say whom they concern.")
@click.option("--tag", "tags", multiple=True, help="Tag each passage.")
def ingest(
    project: Project, paths: tuple[str, ...], entities: tuple[str, ...], tags: tuple[str, ...]
) -> "Ingested":
    """Store the passages of Markdown, text, HTML, PDF and DOCX files, or of folders of them."""
    return project.ingest(*paths, entities=entities, tags=tags)
