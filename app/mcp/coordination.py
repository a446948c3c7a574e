"""The tools for several agents in one repository, and for entities."""

from collections.abc import Sequence
from typing import Literal

from omni_memory.api import briefs
from omni_memory.jobs.agents import Agent
from omni_memory.mcp.session import Tools
from omni_memory.query import notices
from omni_memory.query.lines import inert

#: So that no message is marked as read and then cut from a long result.
_INBOX_BYTES = 8000


class CoordinationTools(Tools):
    def task(
        self,
        action: Literal["list", "add", "next", "show", "done", "fail", "release", "handoff"],
        id: str = "",
        text: str = "",
        after: Sequence[str] = (),
        priority: int = 0,
        to: str = "",
    ) -> str:
        """The agents' shared task queue. next takes the best ready task, with its context.
        text is the title, outcome or note. A higher priority goes first. handoff passes a task,
        its checkpoint and claims to another agent.
        """
        project, me = self._project, self._session.agent
        match action:
            case "list":
                tasks = project.tasks(("queued", "blocked", "running", "failed"))
                return "\n".join(map(briefs.task_line, tasks)) or "No open tasks."
            case "next":
                return briefs.task_brief(project.task_next(me))
            case "show":
                return briefs.task_brief(project.task_show(id))
            case "handoff":
                note = briefs.absent(project.agents(), to)
                passed = project.handoff(to, id or None, note=text, agent=me)
                return f"{briefs.handoff_line(passed)} {note}"
            case "add":
                title, _, details = text.strip().partition("\n")
                task = project.task_add(
                    title, details=details, after=after, priority=priority, agent=me
                )
            case "done":
                task = project.task_done(id, text, agent=me)
            case "fail":
                task = project.task_fail(id, text, agent=me)
            case "release":
                task = project.task_release(id, agent=me)
        return briefs.task_line(task)

    def coordinate(
        self,
        action: Literal["agents", "claim", "release", "send", "inbox"],
        target: str = "",
        branch: str = "",
        text: str = "",
        take_over: bool = False,
    ) -> str:
        """Work beside other agents. See who holds what; claim or release a target (path, glob,
        symbol) or branch; send text to a target agent, or * for all; read messages.
        """
        project, me = self._project, self._session.agent
        match action:
            case "agents":
                return "\n".join([f"You are {me}.", *map(_agent_line, project.agents())])
            case "claim":
                held = project.claim(
                    target or None,
                    branch=branch or None,
                    agent=me,
                    reason=text or None,
                    take_over=take_over,
                )
                note = briefs.unknown_path(project.checkout.root, held)
                return inert(f"{me} holds {held.target} until {held.expires_at}. {note}")
            case "release":
                freed = project.release(target or None, branch=branch or None, agent=me)
                return inert(f"Released {', '.join(c.target for c in freed) or 'nothing'}.")
            case "send":
                sent = project.message_send(target, text, agent=me)
                return inert(
                    f"Sent to {sent.to or 'all'}. {briefs.absent(project.agents(), sent.to)}"
                )
            case "inbox":
                unread = project.message_inbox(me, room=_INBOX_BYTES)
                return notices.compose((), (), list(map(vars, unread))) or "No unread messages."

    def entity(
        self,
        action: Literal["list", "show", "add", "link"],
        name: str = "",
        kind: str = "",
        aliases: Sequence[str] = (),
        relation: str = "",
        target: str = "",
    ) -> str:
        """What memories are about. kind: service, person, organisation or project.
        link reads: name, relation (owns), target.
        """
        project = self._project
        match action:
            case "list":
                entities = project.entities(kind or None)
            case "show":
                entities = [project.entity_show(name)]
            case "add":
                entities = [project.entity_add(name, kind=kind or None, aliases=aliases)]
            case "link":
                entities = [project.entity_link(name, relation, target)]
        return "\n".join(map(briefs.entity_brief, entities)) or "No entities."


def _agent_line(agent: Agent) -> str:
    facts = {
        "in": agent.worktree,
        "on": agent.branch,
        "tasks": ", ".join(agent.tasks),
        "claims": ", ".join(agent.claims[:20]),
        "edited": ", ".join(agent.editing[-10:]),
        "at": agent.doing and f'"{agent.doing}"',
    }
    return inert(f"- {agent.name}: " + "; ".join(f"{k} {v}" for k, v in facts.items() if v))
