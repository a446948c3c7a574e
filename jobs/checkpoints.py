"""Where a piece of work stands, kept as a memory so that another chat or agent can go on."""

from collections.abc import Sequence
from typing import Any

from omni_memory.jobs.agents import open_board
from omni_memory.jobs.queue import Queue, Task
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, UsageError
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import one_line, shorten

_KIND = ("checkpoint",)
#: How many of the newest open checkpoints `task next` looks through, which bounds its time.
_RECENT = 300


def save(
    checkout: Checkout,
    task: str,
    *,
    plan: str = "",
    progress: str = "",
    files: Sequence[str] = (),
    next_steps: Sequence[str] = (),
) -> Memory:
    """Store a checkpoint in place of the last one of that title or task id."""
    from omni_memory.jobs.remember import remember

    if not (title := redact(one_line(task))):
        raise UsageError("a checkpoint needs the title or id of its task")
    queued = _queued(checkout, title)
    title = queued.title if queued else title
    paths = list(dict.fromkeys(map(checkout.relative, files)))
    steps = [step.strip() for step in next_steps if step.strip()]
    parts = {"Checkpoint": title, "Progress": progress.strip(), "Next": "; ".join(steps)}
    parts |= {"Plan": plan.strip(), "Files": ", ".join(paths)}
    text = "\n".join(f"{label}: {part}" for label, part in parts.items() if part)
    metadata = {"task": title, "task_id": queued and queued.id, "plan": plan, "progress": progress}
    details = {**metadata, "files": paths, "next_steps": steps, "saved_at": clock.stamp()}
    # One from the base stays, since this branch may never be merged.
    branch, served = checkout.head()[0], Reader(checkout).find(Where(kinds=_KIND))
    here = [memory for memory in served if branch in (memory.branch, None)]
    last = _titled(_not_of_others(here, queued and queued.id), title)
    replaces = last.id if last else None
    return remember(
        checkout, text, kind="checkpoint", metadata=details, private=True, replaces=replaces
    )


def resume(reader: Reader, task: str | None) -> Memory:
    """Return a task's last checkpoint, wherever and however old, or this branch's open one."""
    here = reader.find(Where(kinds=_KIND))
    if task is None:
        if not here:
            raise NotFound(
                "no checkpoint is open on this branch; `omni-memory checkpoint` saves one"
            )
        return here[0]
    queued = _queued(reader.checkout, task) if reader.checkout else None
    found = of_task(reader, queued) if queued else _titled(here, task)
    if found:
        return found
    every = reader.find(Where(kinds=_KIND, statuses=("active", "expired"), any_branch=True))
    if found := _titled(every, queued.title if queued else task):
        return found
    alike = {_title(m).casefold(): m for m in reversed(every) if _is_part(task, _title(m))}
    if len(alike) == 1 and not queued:
        return alike.popitem()[1]
    titles = [repr(shorten(_title(m), 60)) for m in list(alike.values() or here)[:5]]
    hint = f"; there are: {', '.join(titles)}" if titles else ""
    raise NotFound(f"checkpoint {shorten(task, 100)!r} not found{hint}")


def of_task(reader: Reader, task: Task) -> Memory | None:
    """Return a queued task's open checkpoint. It may lie on the branch of an earlier holder."""
    recent = reader.find(Where(kinds=_KIND, any_branch=True), _RECENT)
    own = [memory for memory in recent if memory.metadata.get("task_id") == task.id]
    return own[0] if own else _titled(_not_of_others(recent, None), task.title)


def close(checkout: Checkout, checkpoint: Memory) -> Memory:
    """Take a task's checkpoints out of the briefing. The last can still be resumed by name."""
    task_id, title = checkpoint.metadata.get("task_id"), _title(checkpoint).casefold()
    earlier = Reader(checkout).find(Where(kinds=_KIND, any_branch=bool(task_id), scope="project"))
    same = [m for m in _not_of_others(earlier, task_id) if _title(m).casefold() == title]
    ending: dict[str, Any] = {"status": "expired", "status_reason": "done"}
    for memory in {m.id: m for m in (*same, checkpoint)}.values():
        journals.record(checkout, [entries.verdict("closed", memory, **ending)], memory.scope)
    return checkpoint.replace(**ending)


def _queued(checkout: Checkout, task: str) -> Task | None:
    """Return the task of the queue that has this id or, if it is the only open one, this title."""
    queue, wanted = Queue(open_board(checkout)), one_line(task).casefold()
    named = [r for r in queue.records.values() if r["title"].casefold() == wanted]
    open_ones = [record for record in named if record["state"] == "open"]
    record = queue.records.get(wanted) or (open_ones[0] if len(open_ones) == 1 else None)
    return queue.shown(record) if record else None


def _titled(checkpoints: Sequence[Memory], title: str) -> Memory | None:
    """Return the first, which is the newest, that has this title or id."""
    wanted = one_line(title).casefold()
    same = (m for m in checkpoints if wanted in (_title(m).casefold(), m.id))
    return next(same, None)


def _not_of_others(checkpoints: Sequence[Memory], task_id: object) -> list[Memory]:
    """Leave out those of other queued tasks, which may have the same title."""
    return [memory for memory in checkpoints if memory.metadata.get("task_id") in (None, task_id)]


def _is_part(typed: str, title: str) -> bool:
    words = typed.casefold().split()
    return bool(words) and set(words) <= set(title.casefold().split())


def _title(checkpoint: Memory) -> str:
    return one_line(str(checkpoint.metadata.get("task") or checkpoint.text.partition("\n")[0]))
