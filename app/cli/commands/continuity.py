"""welcome, checkpoint, resume and remind."""

from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command
from omni_memory.project import Project
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock
from omni_memory.workspace.errors import UsageError

if TYPE_CHECKING:
    from omni_memory.query.slices import Slice

_SECTION = "Continuity"


def _show_briefing(briefing: "Slice") -> str:
    return briefing.text or "Nothing to brief on yet."


@command("welcome", under=_SECTION, example="welcome", show=_show_briefing)
def welcome(project: Project) -> "Slice":
    """Show the briefing that an agent gets at the start of a chat."""
    return project.welcome()


def _show_saved(saved: Memory) -> str:
    return f"{'Saved' if saved.status == 'active' else 'Closed'} checkpoint {saved.id}."


@command(
    "checkpoint",
    under=_SECTION,
    example='checkpoint "Rotate keys" --progress "Staging is done" --next "Rotate production"',
    show=_show_saved,
)
@click.argument("task")
@click.option("--plan", default="", metavar="TEXT", help="The approach.")
@click.option("--progress", default="", metavar="TEXT", help="What is done so far.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file in play.")
@click.option("--next", "next_steps", multiple=True, metavar="TEXT", help="A next step.")
@click.option("--done", is_flag=True, help="Close the checkpoint: the task is finished.")
def checkpoint(project: Project, task: str, done: bool, **details: Any) -> Memory:
    """Save where a task stands. TASK is any title, or a queued task's id."""
    if done and not any(details.values()):
        return project.close_checkpoint(task)
    saved = project.checkpoint(task, **details)
    return project.close_checkpoint(saved.id) if done else saved


def _show_checkpoint(found: Memory) -> str:
    from omni_memory.api.briefs import checkpoint_lines

    return "\n".join(checkpoint_lines(found))


@command("resume", under=_SECTION, example='resume "Rotate keys"', show=_show_checkpoint)
@click.argument("task", required=False)
def resume(project: Project, task: str | None) -> Memory:
    """Show a task's last checkpoint, or this branch's newest."""
    return project.resume(task)


def _show_reminders(result: Memory | list[Memory]) -> str:
    from omni_memory.query.briefing import due_at

    if isinstance(result, Memory) and result.status != "active":
        return f"Dismissed {result.id}."
    reminders = [result] if isinstance(result, Memory) else result
    rows = [
        (m.id, render.moment(due_at(m)), "due" if due_at(m) <= clock.stamp() else "", m.text)
        for m in reminders
    ]
    return render.table(rows) or "No reminders."


@command(
    "remind", under=_SECTION, example='remind "Check the canary" --in 2h', show=_show_reminders
)
@click.argument("words", metavar="TEXT | list | dismiss ID", nargs=-1)
@click.option("--in", "delay", metavar="SPAN", help="After a while: 45m, 2h, 3 days.")
@click.option("--at", metavar="TIME", help="At a local time: 14:30, tomorrow 9am, 2027-03-01.")
@click.option("--global", "is_global", is_flag=True, help="Show it in every project.")
def remind(project: Project, words: tuple[str, ...], **when: Any) -> Memory | list[Memory]:
    """Set, list or dismiss reminders. Due ones are in each briefing."""
    if when["delay"] is None and when["at"] is None:
        if words in ((), ("list",)):
            return project.reminders()
        if words[0] == "dismiss":
            if len(words) != 2:
                raise UsageError("give one id; `omni-memory remind list` shows them")
            return project.dismiss(words[1])
    return project.remind(" ".join(words), **when)
