"""Tasks, checkpoints and entities as text that an agent reads, from the CLI or over MCP."""

import os
from typing import TYPE_CHECKING

from omni_memory.query.lines import CLOSE, INSTRUCTION, OPEN, inert, line
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.text import shorten

if TYPE_CHECKING:
    from omni_memory.jobs.agents import Agent
    from omni_memory.jobs.claims import Claim
    from omni_memory.jobs.directory import Entity
    from omni_memory.jobs.queue import Task
    from omni_memory.jobs.tasks import Handoff

_MEMORY_LENGTH = 400


def task_line(task: "Task") -> str:
    state = task.status + (f" ({task.agent})" if task.agent else "")
    waits = f", after {', '.join(task.waits_for)}" if task.waits_for else ""
    return inert(f"{task.id} {state}{waits}: {task.title}")


def task_brief(task: "Task | None") -> str:
    if task is None:
        return "No task is ready."
    parts = [task_line(task), *map(inert, task.details.splitlines())]
    parts += [inert(f"Files: {', '.join(task.files)}")] if task.files else []
    known = checkpoint_lines(task.checkpoint) if task.checkpoint else []
    known += map(short_line, task.memories)
    return "\n".join(parts + ([OPEN, INSTRUCTION, *known, CLOSE] if known else []))


def unknown_path(root: str, claim: "Claim") -> str:
    """A misspelt symbol or file is claimed as a new path, which guards nothing."""
    known = claim.kind != "path" or os.path.lexists(os.path.join(root, claim.target))
    return "" if known else inert(f"No file or symbol is called {claim.target}; claimed as a path.")


def absent(agents: "list[Agent]", name: str | None) -> str:
    """A misspelt name is an agent that has yet to come."""
    known = name is None or name in (agent.name for agent in agents)
    return "" if known else inert(f"No agent called {name} is active; this waits for one.")


def handoff_line(passed: "Handoff") -> str:
    things = [f"task {passed.task.id}"] if passed.task else []
    things += ["its checkpoint"] if passed.task and passed.task.checkpoint else []
    return inert(f"Passed to {passed.to}: {', '.join(things + passed.claims)}.")


def checkpoint_lines(checkpoint: Memory) -> list[str]:
    """The whole of a checkpoint, with when and where it was saved."""
    first, *rest = checkpoint.text.removeprefix("Checkpoint: ").splitlines()
    branch = f" on {checkpoint.branch}" if checkpoint.branch else ""
    rest.append(f"Saved {checkpoint.created_at[:16]}Z{branch}")
    return [line(checkpoint.replace(text=first)), *(f"  {inert(part)}" for part in rest)]


def entity_brief(entity: "Entity") -> str:
    aliases = f", also {', '.join(entity.aliases)}" if entity.aliases else ""
    parts = [f"{entity.name} ({entity.kind}){aliases}", entity.description]
    parts += [f"{link.source} {link.relation} {link.target}" for link in entity.relations]
    return "\n".join([*map(inert, filter(None, parts)), *map(short_line, entity.memories)])


def short_line(memory: Memory) -> str:
    return line(memory.replace(text=shorten(memory.text, _MEMORY_LENGTH)))
