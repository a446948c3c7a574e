"""gc, consolidate, compact, reflect, backup and validate."""

from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command, confirm, yes_option
from omni_memory.cli.progress import progress
from omni_memory.project import Project
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.text import plural, shorten

if TYPE_CHECKING:
    from omni_memory.jobs.recovery import Restored
    from omni_memory.jobs.repair import Validation
    from omni_memory.jobs.report import Report
    from omni_memory.jobs.tidying import Consolidation, Reflection

_SECTION = "Upkeep"
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be done, and do nothing.")


def _show_gc(report: "Report") -> str:
    details, lines = report.details, []
    verbs = (
        ("Would quarantine", "Would delete") if details["dry_run"] else ("Quarantined", "Deleted")
    )
    for verb, found in zip(verbs, (details["quarantined"], details["purged"]), strict=True):
        lines += [f"{verb} {plural(len(found), 'memory', 'memories')}:"] if found else []
        lines += [f"  [{each.id}] {shorten(each.text, 60)} ({each.reason})" for each in found]
    if "backup" in details:
        lines.append(f"To undo: omni-memory backup --restore {details['backup']}")
    elif details["quarantined"] and not details["dry_run"]:
        lines.append("To undo: omni-memory restore ID|BRANCH")
    elif not lines:
        lines.append("Nothing to quarantine.")
    if details.get("freed_bytes"):
        lines.append(f"The database is {details['freed_bytes'] / 1e6:.1f} MB smaller.")
    return "\n".join(lines if details["dry_run"] else [render.report(report), *lines])


@command("gc", under=_SECTION, example="gc --dry-run", show=_show_gc)
@_dry_run
@click.option("--purge", is_flag=True, help="Then back up, and delete all that is in quarantine.")
@yes_option
def gc(project: Project, dry_run: bool, purge: bool, yes: bool) -> "Report":
    """Quarantine abandoned, long-stale and junk memories."""
    if purge and not dry_run:
        confirm("Delete every quarantined memory? A backup is made first.", yes)
    with progress() as tell:
        return project.gc(dry_run=dry_run, purge=purge, progress=tell)


def _show_consolidate(done: "Consolidation") -> str:
    counts = {
        "duplicates retired": len(done.duplicates),
        "links moved to the memory that was kept": done.links_moved,
        "links to nothing dropped": done.links_dropped,
        "spent conflict marks cleared": done.conflicts_cleared,
    }
    lines = [f"[{id_}] repeats [{keeper}]" for id_, keeper in done.duplicates.items()]
    lines += [f"{what.capitalize()}: {count:,}" for what, count in counts.items() if count]
    ending = ["Nothing was changed: this was a dry run."] if done.dry_run and lines else []
    return "\n".join(lines + ending) or "Nothing to tidy."


@command("consolidate", under=_SECTION, example="consolidate", show=_show_consolidate)
@_dry_run
def consolidate(project: Project, dry_run: bool) -> "Consolidation":
    """Retire word-for-word duplicates and mend links."""
    return project.consolidate(dry_run=dry_run)


def _show_compact(summaries: list[Memory]) -> str:
    return render.memories(summaries) if summaries else "No new cluster of like memories."


@command("compact", under=_SECTION, example="compact", show=_show_compact)
@_dry_run
def compact(project: Project, dry_run: bool) -> list[Memory]:
    """Write one summary for each cluster of like memories."""
    return project.compact(dry_run=dry_run)


def _show_reflect(found: "Reflection") -> str:
    files = [(file.path, plural(file.commits, "commit")) for file in found.uncovered]
    sections = {
        "Duplicates (`consolidate` retires them)": [render.memories(g) for g in found.duplicates],
        "Contradictions (`resolve ID` keeps one)": [
            render.memories(conflict.memories) for conflict in found.contradictions
        ],
        "Much-changed code with no memory": [render.table(files)] if files else [],
    }
    shown = (f"{title}:\n" + "\n\n".join(parts) for title, parts in sections.items() if parts)
    return "\n\n".join(shown) or "No duplicates, contradictions or gaps."


@command("reflect", under=_SECTION, example="reflect", show=_show_reflect)
def reflect(project: Project) -> "Reflection":
    """Report duplicates, contradictions and code with no memory."""
    return project.reflect()


def _show_backup(result: "Restored | dict[str, Any] | list[str]") -> str:
    if isinstance(result, list):
        return "\n".join(result) or "There is no backup yet."
    if isinstance(result, dict):
        return f"Backed up to {result['path']}"
    restored = plural(result.restored, "memory", "memories")
    return f"Restored {restored}; {result.unchanged:,} unchanged. Before that: {result.backup}"


@command("backup", under=_SECTION, example="backup --list", show=_show_backup)
@click.option("--restore", "file", metavar="FILE", help="Bring a backup's memories back.")
@click.option("--list", "listing", is_flag=True, help="List the backups, oldest first.")
@click.option("--global", "is_global", is_flag=True, help="Global memories and the profile.")
def backup(
    project: Project, file: str | None, listing: bool, is_global: bool
) -> "Restored | dict[str, Any] | list[str]":
    """Back up what git cannot give back, or restore a backup."""
    if file is not None:
        return project.restore_backup(file)
    if listing:
        return project.backups(is_global=is_global)
    return {"path": project.backup(is_global=is_global)}


def _show_validate(found: "Validation") -> str:
    lines = [f"Repaired: {fault}" for fault in found.repaired]
    lines += [f"Fault: {fault}" for fault in found.faults]
    lines += [f"Skipped: {note}" for note in found.notes]
    return "\n".join(
        [*lines, "The store is sound." if found.ok else "Run `omni-memory validate --repair`."]
    )


@command(
    "validate",
    under=_SECTION,
    example="validate --repair",
    show=_show_validate,
    fails=lambda found: not found.ok,
)
@click.option("--repair", is_flag=True, help="Mend the store from backup, journal and git.")
def validate(project: Project, repair: bool) -> "Validation":
    """Check the database, the journal and the index."""
    return project.validate(repair=repair)
