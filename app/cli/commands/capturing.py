"""capture and key."""

from typing import TYPE_CHECKING

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command
from omni_memory.project import Project
from omni_memory.workspace.text import plural

if TYPE_CHECKING:
    from omni_memory.jobs.report import Report

_LISTED = 20


def _show_capture(run: "Report") -> str:
    found = run.details
    new = [memory for memory in found["memories"] if memory.status == "active"]
    kept = f"Kept {plural(len(new), 'new memory', 'new memories')}"
    if "chats" in found:
        kept += (
            f" from {plural(found['messages'], 'new message')} in {plural(found['chats'], 'chat')}"
        )
    if found["updated"]:
        kept += f", and updated {len(found['updated']):,}"
    listed = [render.memories(new[-_LISTED:])] if new else []
    return "\n".join([*listed, *run.notes, f"{kept} ({run.seconds:.2f} s)."])


@command("capture", under="Sources", example="capture --past", show=_show_capture)
@click.option("--transcript", metavar="PATH", help="An agent's transcript, or a folder of them.")
@click.option("--past", is_flag=True, help="Find the earlier chats of this repository.")
def capture(project: Project, transcript: str | None, past: bool) -> "Report":
    """Keep the decisions, rules and fixes from agents' chats."""
    if transcript:
        return project.capture_transcript(transcript)
    return project.capture_past()
