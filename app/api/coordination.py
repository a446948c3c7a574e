"""Agents, claims, tasks and messages.

`agent` names who acts. By default that is `OMNI_MEMORY_AGENT`, or the chat in whose shell this
runs, or else the user.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from omni_memory.api.base import Base
from omni_memory.workspace.errors import UsageError

if TYPE_CHECKING:
    from omni_memory.jobs.agents import Agent, Message
    from omni_memory.jobs.claims import Claim, Takeover
    from omni_memory.jobs.queue import Task
    from omni_memory.jobs.tasks import Handoff


class Coordination(Base):
    def agents(self) -> "list[Agent]":
        """Return who is active, where, and at what."""
        from omni_memory.jobs.agents import active, open_board
        from omni_memory.jobs.queue import Queue

        board = open_board(self.checkout)
        return active(board, Queue(board).held())

    def check_in(self, agent: str | None = None, *, doing: str | None = None) -> None:
        """Register an agent, or renew its lease."""
        from omni_memory.jobs.agents import check_in

        check_in(self.checkout, agent, doing)

    def leave(self, agent: str | None = None) -> None:
        """End an agent, which frees its claims and returns its tasks to the queue."""
        from omni_memory.jobs.agents import leave

        leave(self.checkout, agent)

    def claim(
        self,
        target: str | None = None,
        *,
        branch: str | None = None,
        agent: str | None = None,
        reason: str | None = None,
        take_over: bool = False,
    ) -> "Claim":
        """Claim a path, glob or symbol, or a branch. Raises `Claimed` if another agent has it."""
        from omni_memory.jobs.claims import claim

        if (target is None) == (branch is None):
            raise UsageError("name either a path, glob or symbol, or a branch")
        return claim(
            self.checkout,
            agent,
            target or branch or "",
            is_branch=branch is not None,
            reason=reason,
            take_over=take_over,
        )

    def release(
        self, target: str | None = None, *, branch: str | None = None, agent: str | None = None
    ) -> "list[Claim]":
        """Give up one claim or, with none named, all of the agent's."""
        from omni_memory.jobs.claims import release

        if target is not None and branch is not None:
            raise UsageError("name either a path, glob or symbol, or a branch")
        named = target if branch is None else branch
        return release(self.checkout, agent, named, is_branch=branch is not None)

    def claims(self) -> "list[Claim]":
        from omni_memory.jobs.agents import open_board
        from omni_memory.jobs.claims import claims

        return claims(open_board(self.checkout))

    def takeovers(self) -> "list[Takeover]":
        """Return every claim that was taken from its holder, newest first."""
        from omni_memory.jobs.claims import takeovers

        return takeovers(self.checkout)

    def task_add(
        self,
        title: str,
        *,
        details: str = "",
        after: Sequence[str] = (),
        priority: int = 0,
        files: Sequence[str] = (),
        agent: str | None = None,
    ) -> "Task":
        """Queue a task, to be done after some others. A higher priority goes first."""
        from omni_memory.jobs.tasks import add

        return add(
            self.checkout,
            title,
            details=details,
            after=after,
            priority=priority,
            files=files,
            agent=agent,
        )

    def task_edit(
        self,
        task_id: str,
        *,
        title: str | None = None,
        after: Sequence[str] = (),
        not_after: Sequence[str] = (),
        priority: int | None = None,
    ) -> "Task":
        """Change a task's title, priority or dependencies. A cycle is refused."""
        from omni_memory.jobs.tasks import edit

        return edit(
            self.checkout, task_id, title=title, after=after, not_after=not_after, priority=priority
        )

    def task_next(self, agent: str | None = None) -> "Task | None":
        """Take the next task that is ready, with its memories and its last checkpoint."""
        from omni_memory.jobs.tasks import take_next

        return take_next(self.checkout, agent)

    def task_show(self, task_id: str) -> "Task":
        from omni_memory.jobs.tasks import show

        return show(self.checkout, task_id)

    def task_done(self, task_id: str, outcome: str = "", *, agent: str | None = None) -> "Task":
        """Finish a task, and store how it went as a memory."""
        from omni_memory.jobs.tasks import finish

        return finish(self.checkout, task_id, "done", outcome, agent)

    def task_fail(self, task_id: str, outcome: str = "", *, agent: str | None = None) -> "Task":
        """Give a task up as failed. Those that come after it wait until it is done."""
        from omni_memory.jobs.tasks import finish

        return finish(self.checkout, task_id, "failed", outcome, agent)

    def task_release(self, task_id: str, *, agent: str | None = None) -> "Task":
        """Return a running or failed task to the queue."""
        from omni_memory.jobs.tasks import release

        return release(self.checkout, task_id, agent)

    def tasks(self, statuses: Sequence[str] = ()) -> "list[Task]":
        """Return the tasks, oldest first."""
        from omni_memory.jobs.tasks import every

        return [task for task in every(self.checkout) if not statuses or task.status in statuses]

    def handoff(
        self, to: str, task_id: str | None = None, *, note: str = "", agent: str | None = None
    ) -> "Handoff":
        """Pass a task, its checkpoint and its claims to another agent."""
        from omni_memory.jobs.tasks import hand_off

        return hand_off(self.checkout, to, task_id, note, agent)

    def message_send(self, to: str | None, text: str, *, agent: str | None = None) -> "Message":
        """Send a message to one agent or, if `to` is None, to all."""
        from omni_memory.jobs.agents import send

        return send(self.checkout, agent, to, text)

    def message_inbox(
        self, agent: str | None = None, *, room: int | None = None
    ) -> "list[Message]":
        """Return an agent's unread messages, of about `room` bytes, which are then read."""
        from omni_memory.jobs.agents import inbox

        return inbox(self.checkout, agent, room)

    def messages(self) -> "list[Message]":
        """Return the recent messages of all agents, newest first. None is marked as read."""
        from omni_memory.jobs.agents import messages

        return messages(self.checkout)
