"""share, sync and team."""

from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command
from omni_memory.project import Project
from omni_memory.workspace.text import one_line

if TYPE_CHECKING:
    from omni_memory.jobs.report import Report
    from omni_memory.jobs.sharing import Contributor, ShareReport

_SECTION = "Branches and team"


def _leaving(sign: str, line: dict[str, Any]) -> str:
    places = ", ".join(render.place(anchor) for anchor in line.get("anchors", ()))
    return (
        f"{sign} [{line['id']}] {line['kind']}: {one_line(line['text'])}"
        + f" ({places})" * bool(places)
    )


def _show_share(report: "ShareReport") -> str:
    lines = [_leaving("+", line) for line in report.added]
    lines += [_leaving("~", line) for line in report.changed]
    lines += [f"- [{id_}] retracted" for id_ in report.retracted]
    if report.written:
        end = f"Wrote {report.path}. It leaves this machine when you commit and push it."
    else:
        end = f"Would write {report.path}." if lines else "Nothing new to share."
    kept = ", ".join(f"{count:,} {why}" for why, count in report.left_out.items())
    return "\n".join([*lines, *([f"Kept here: {kept}."] if kept else []), end, *report.notes])


@command("share", under=_SECTION, example="share --dry-run", show=_show_share)
@click.option("--dry-run", is_flag=True, help="Show what would leave this machine; write nothing.")
def share(project: Project, dry_run: bool) -> "ShareReport":
    """Write your memories to your shard, to commit for the team."""
    return project.share(dry_run=dry_run)


def _show_sync(report: "Report") -> str:
    notes = [note for stage in report.stages if stage.name == "team" for note in stage.notes]
    return "\n".join([*notes, *report.notes]) or "Nothing new from the team."


@command("sync", under=_SECTION, example="sync", show=_show_sync)
def sync(project: Project) -> "Report":
    """Take in your teammates' shards. Every build does this too."""
    return project.sync()


def _show_team(people: "list[Contributor]") -> str:
    rows = [
        (
            person.author + " (you)" * person.own,
            person.memories,
            person.shared,
            person.last_at[:10],
            ", ".join(f"{count:,} {kind}" for kind, count in person.kinds.items()),
        )
        for person in people
    ]
    header = ("author", "memories", "shared", "latest", "kinds")
    return render.table(rows, header) if rows else "Nobody has remembered anything yet."


@command("team", under=_SECTION, example="team", show=_show_team)
def team(project: Project) -> "list[Contributor]":
    """Show who contributed what."""
    return project.team()
