"""branches, branch-aware, conflicts, resolve and history."""

from typing import TYPE_CHECKING

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command
from omni_memory.project import Project
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.text import one_line, plural

if TYPE_CHECKING:
    from omni_memory.jobs.conflicts import Conflict
    from omni_memory.jobs.topology import BranchInfo

SECTION = "Branches and team"


def _day(stamp: str | None) -> str:
    return (stamp or "")[:10]


def _standing(branch: "BranchInfo") -> str:
    if branch.status == "merged":
        how = "" if branch.merged_by == "merge" else f" by {branch.merged_by}"
        return f"merged{how} {_day(branch.merged_at)}" + ", deleted" * bool(branch.deleted_at)
    if branch.deleted_at:
        return f"{branch.status} {_day(branch.deleted_at)}, no merge found"
    return branch.status + (f", {plural(branch.ahead, 'commit')} ahead" if branch.ahead else "")


def _show_branches(branches: "list[BranchInfo]") -> str:
    depths: dict[str | None, int] = {None: -1}
    rows = []
    for branch in branches:
        depth = depths[branch.id] = depths[branch.parent_id] + 1
        name = "│ " * (depth - 1) + "└ " * bool(depth) + branch.name + " *" * branch.current
        retired = (f"{n:,} {status}" for status, n in branch.statuses.items() if status != "active")
        times = (_day(branch.created_at), _day(branch.tip_at))
        rows.append(
            (name, branch.creator, *times, _standing(branch), branch.memories, ", ".join(retired))
        )
    return render.table(rows, ("branch", "creator", "created", "tip", "status", "memories", ""))


@command("branches", under=SECTION, example="branches", show=_show_branches)
def branches(project: Project) -> "list[BranchInfo]":
    """Show the branches with their merge status and memories."""
    return project.branches()


def _show_aware(result: dict[str, bool]) -> str:
    if result["branch_aware"]:
        return "on: a branch's memories are served there until it is merged."
    return "off: every branch's memories are served everywhere."


@command("branch-aware", under=SECTION, example="branch-aware off", show=_show_aware)
@click.argument("state", type=click.Choice(("on", "off"), case_sensitive=False), required=False)
def branch_aware(project: Project, state: str | None) -> dict[str, bool]:
    """Show or set whether memory is scoped by branch."""
    return {"branch_aware": project.branch_aware(None if state is None else state == "on")}


def _show_conflicts(found: "list[Conflict]") -> str:
    if not found:
        return "No conflicts."
    advice = "`omni-memory resolve ID` keeps that one; add --both if both are true."
    return "\n\n".join([*(render.memories(conflict.memories) for conflict in found), advice])


@command("conflicts", under=SECTION, example="conflicts", show=_show_conflicts)
def conflicts(project: Project) -> "list[Conflict]":
    """List the memories that contradict each other, newer first."""
    return project.conflicts()


def _show_resolved(memories: list[Memory]) -> str:
    winner, *rivals = memories
    ids = ", ".join(rival.id for rival in rivals)
    if all(rival.status == "active" for rival in rivals):
        return f"Kept {winner.id} beside {ids}."
    return f"{winner.id} replaces {ids}. To undo: omni-memory restore {rivals[0].id}"


@command("resolve", under=SECTION, example="resolve k3f9a2c1qd", show=_show_resolved)
@click.argument("memory_id", metavar="[ID]", required=False)
@click.option(
    "--keep",
    metavar="[ID]",
    is_flag=False,
    flag_value="",
    help="Supersede its rivals (the default).",
)
@click.option("--both", is_flag=True, help="Keep its rivals too, and clear the mark.")
def resolve(project: Project, memory_id: str | None, keep: str | None, both: bool) -> list[Memory]:
    """Settle a conflict in favour of one memory."""
    if not (chosen := keep or memory_id):
        raise UsageError("name the memory to keep: omni-memory resolve ID")
    if both and keep is not None:
        raise UsageError("--keep and --both exclude each other")
    return project.resolve(chosen, both=both)


def _show_history(memories: list[Memory]) -> str:
    rows = []
    for memory in memories:
        rows += [
            (_day(r["at"]), f"[{memory.id}]", "edited", one_line(r["text"]))
            for r in memory.revisions
        ]
        status = f"replaced by {memory.superseded_by}" if memory.superseded_by else memory.status
        rows.append((_day(memory.created_at), f"[{memory.id}]", status, memory.text))
    return render.table(rows)


@command("history", under=SECTION, example="history k3f9a2c1qd", show=_show_history)
@click.argument("memory_id", metavar="ID")
def history(project: Project, memory_id: str) -> list[Memory]:
    """Show what a memory replaced, and what replaced it."""
    return project.history(memory_id)
