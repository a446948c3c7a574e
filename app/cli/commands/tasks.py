"""task and handoff."""

from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.commands.coordination import SECTION, agent_option
from omni_memory.cli.kit import command, group
from omni_memory.project import Project

if TYPE_CHECKING:
    from omni_memory.jobs.queue import Task
    from omni_memory.jobs.tasks import Handoff

_STATUS = click.Choice(("queued", "blocked", "running", "done", "failed"), case_sensitive=False)
_id_argument = click.argument("task_id", metavar="ID")

task = group(
    "task",
    "Share out work through a queue of tasks.",
    under=SECTION,
    example="task next --agent docs",
)


def _show_line(found: "Task") -> str:
    from omni_memory.api.briefs import task_line

    return task_line(found)


def _show_brief(found: "Task | None") -> str:
    from omni_memory.api.briefs import task_brief

    return task_brief(found)


@command("add", under=task, example='task add "Update the docs" --after t1', show=_show_line)
@click.argument("title")
@click.option("--after", multiple=True, metavar="ID", help="Not before that task is done.")
@click.option("--priority", type=int, default=0, show_default=True, help="Higher goes first.")
@click.option("--details", default="", metavar="TEXT", help="What the title leaves out.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it concerns.")
@agent_option
def add(project: Project, title: str, **details: Any) -> "Task":
    """Queue a task."""
    return project.task_add(title, **details)


@command("edit", under=task, example="task edit t3 --after t2 --priority 5", show=_show_line)
@_id_argument
@click.option("--title", help="A new title.")
@click.option("--after", multiple=True, metavar="ID", help="Also wait for that task.")
@click.option("--not-after", multiple=True, metavar="ID", help="No longer wait for that task.")
@click.option("--priority", type=int, help="Higher goes first.")
def edit(project: Project, task_id: str, **changes: Any) -> "Task":
    """Change a task's title, priority or dependencies. A cycle is refused."""
    return project.task_edit(task_id, **changes)


@command("next", under=task, example="task next --agent docs --json", show=_show_brief)
@agent_option
def next_(project: Project, agent: str | None) -> "Task | None":
    """Take the next task that is ready, with its memories and checkpoint."""
    return project.task_next(agent)


@command("show", under=task, example="task show t3", show=_show_brief)
@_id_argument
def show(project: Project, task_id: str) -> "Task":
    """Show a task with its memories and checkpoint."""
    return project.task_show(task_id)


@command("done", under=task, example='task done t3 "Moved to the new API"', show=_show_line)
@_id_argument
@click.argument("outcome", default="")
@agent_option
def done(project: Project, task_id: str, outcome: str, agent: str | None) -> "Task":
    """Finish a task, and store its outcome as a memory."""
    return project.task_done(task_id, outcome, agent=agent)


@command("fail", under=task, example='task fail t3 "The API lacks paging"', show=_show_line)
@_id_argument
@click.argument("outcome", default="")
@agent_option
def fail(project: Project, task_id: str, outcome: str, agent: str | None) -> "Task":
    """Give a task up, and store why as a memory."""
    return project.task_fail(task_id, outcome, agent=agent)


@command("release", under=task, example="task release t3", show=_show_line)
@_id_argument
@agent_option
def release(project: Project, task_id: str, agent: str | None) -> "Task":
    """Return a running or failed task to the queue."""
    return project.task_release(task_id, agent=agent)


def _show_tasks(tasks: "list[Task]") -> str:
    rows = [(t.id, t.status, t.priority, t.agent, ", ".join(t.waits_for), t.title) for t in tasks]
    header = ("id", "status", "priority", "agent", "waits for", "title")
    return render.table(rows, header) if rows else "No tasks."


@command("list", under=task, example="task list --status running", show=_show_tasks)
@click.option("--status", "statuses", type=_STATUS, multiple=True, help="Only those in this state.")
def list_(project: Project, statuses: tuple[str, ...]) -> "list[Task]":
    """List the tasks, oldest first."""
    return project.tasks(statuses)


def _show_handoff(passed: "Handoff") -> str:
    from omni_memory.api.briefs import handoff_line

    return handoff_line(passed)


@command("handoff", under=SECTION, example="handoff docs --task t3", show=_show_handoff)
@click.argument("to", metavar="AGENT")
@click.option("--task", "task_id", metavar="ID", help="Which task. [default: the one held]")
@click.option("--note", default="", metavar="TEXT", help="What else they should know.")
@agent_option
def handoff(project: Project, to: str, task_id: str | None, **details: Any) -> "Handoff":
    """Pass a task, its checkpoint and its claims to another agent."""
    from omni_memory.api.briefs import absent

    note, passed = absent(project.agents(), to), project.handoff(to, task_id, **details)
    if note:
        click.echo(note, err=True)
    return passed
