"""Adding, taking, finishing and handing over tasks."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from omni_memory.jobs import checkpoints
from omni_memory.jobs.agents import Message, acting, caller, checked_name, known_caller, open_board
from omni_memory.jobs.presence import summary
from omni_memory.jobs.queue import Queue, Task, number
from omni_memory.query.reader import Reader
from omni_memory.query.slices import relevant
from omni_memory.workspace import clock, mail
from omni_memory.workspace.board import Board
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError, UsageError
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import one_line, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.records import Record

MAX_TITLE, MAX_DETAILS, MAX_LISTED = 1000, 20_000, 1000


@dataclass(frozen=True)
class Handoff:
    to: str
    task: Task | None
    claims: list[str]
    message: Message


def add(
    checkout: Checkout,
    title: str,
    *,
    details: str = "",
    after: Sequence[str] = (),
    priority: int = 0,
    files: Sequence[str] = (),
    agent: str | None = None,
) -> Task:
    record = _texts(title, details) | {"priority": priority, "state": "open", "attempts": 0}
    record |= {"files": [checkout.relative(path) for path in _listed(files)]}
    record |= dict.fromkeys(("agent", "lease", "finished_at", "outcome"))
    with _changing(checkout, agent) as (queue, _):
        record |= {"id": queue.new_id(), "uid": os.urandom(8).hex(), "created_at": clock.stamp()}
        record["after"] = [queue.get(id_)["id"] for id_ in _listed(after)]
        queue.save(record)
        return queue.shown(record)


def edit(
    checkout: Checkout,
    task_id: str,
    *,
    title: str | None = None,
    after: Sequence[str] = (),
    not_after: Sequence[str] = (),
    priority: int | None = None,
) -> Task:
    with _changing(checkout, None) as (queue, _):
        record = dict(queue.get(task_id))
        more, fewer = ([queue.get(id_)["id"] for id_ in ids] for ids in (after, not_after))
        record["after"] = [id_ for id_ in _listed(record["after"] + more) if id_ not in fewer]
        if loop := queue.cycle(record):
            raise OmniError(f"that would make a cycle: {' after '.join(loop)}")
        record |= _texts(record["title"] if title is None else title, record["details"])
        record["priority"] = record["priority"] if priority is None else priority
        queue.save(record)
        return queue.shown(record)


def take_next(checkout: Checkout, agent: str | None) -> Task | None:
    with acting(checkout, agent) as (board, me):
        queue = Queue(board)
        if (record := queue.best()) is None:
            return None
        task = _assign(queue, record | {"attempts": record["attempts"] + 1}, me)
    return _with_context(queue, task)


def show(checkout: Checkout, task_id: str) -> Task:
    queue = Queue(open_board(checkout))
    return _with_context(queue, queue.shown(queue.get(task_id)))


def every(checkout: Checkout) -> list[Task]:
    queue = Queue(open_board(checkout), whole=True)
    return [queue.shown(queue.records[id_]) for id_ in sorted(queue.records, key=number)]


def finish(checkout: Checkout, task_id: str, state: str, note: str, agent: str | None) -> Task:
    """Mark a task done or failed. Its outcome is stored first, so a crash cannot lose that."""
    from omni_memory.jobs.remember import remember

    with _changing(checkout, agent) as (queue, me):
        record = _own(queue, task_id, me, ("open", "failed") if state == "done" else ("open",))
        task = queue.shown(record)
    text = f"Task {state}: {task.title}" + (f"\nOutcome: {note.strip()}" if note.strip() else "")
    metadata = {"task_id": task.id, "outcome": state, "agent": task.agent or me}
    outcome = remember(checkout, text, kind="task_completion", metadata=metadata)
    with _changing(checkout, me) as (queue, me):
        record = _own(queue, task_id, me, (record["state"],))
        ending = {"state": state, "finished_at": clock.stamp(), "outcome": outcome.id}
        task = _unassign(queue, record | ending | {"agent": queue.holder(record) or me})
    if state == "done" and (checkpoint := checkpoints.of_task(Reader(checkout), task)):
        checkpoints.close(checkout, checkpoint)
    return task


def release(checkout: Checkout, task_id: str, agent: str | None) -> Task:
    """Return a running or failed task to the queue."""
    with _changing(checkout, agent) as (queue, me):
        record = _own(queue, task_id, me, ("open", "failed"))
        return _unassign(queue, record | {"state": "open", "agent": None, "finished_at": None})


def hand_off(
    checkout: Checkout, to: str, task_id: str | None, note: str, agent: str | None
) -> Handoff:
    """Pass a task, with the claims that were not made for another task, and say so."""
    to, reader = checked_name(to), Reader(checkout)
    with _changing(checkout, agent) as (queue, me):
        board = queue.board
        record = _own(queue, task_id, me, ("open",)) if task_id else None
        giver = (record and queue.holder(record)) or caller(board, me)
        if giver == to:
            raise UsageError(f"{to} cannot hand off to itself")
        held = queue.held().get(giver, [])
        record = record or _only(queue, giver, held)
        if record and (earlier := queue.waits_for(record)) and not queue.holder(record):
            raise OmniError(f"task {record['id']} still waits for {', '.join(earlier)}")
        staying = [id_ for id_ in held if not record or id_ != record["id"]]
        moved = (
            _move_claims(board, giver, to, staying) if not record or record["id"] in held else []
        )
        if not record and not moved:
            raise OmniError(f"{giver} holds no task or claim to hand off")
        task = queue.shown(record) if record else None
        if task:
            task.checkpoint = checkpoints.of_task(reader, task)
        message = Message(**mail.post(board, giver, to, _handoff_text(task, moved, note)))
        board.enrol(to)
        board.save()
        task = _assign(queue, record, to) if record else None
    return Handoff(to, task and _with_context(queue, task), moved, message)


@contextmanager
def _changing(checkout: Checkout, agent: str | None) -> Iterator[tuple[Queue, str | None]]:
    """Hold the queue for an agent or, where none is known, for a person, who may change all."""
    with open_board(checkout) as board:
        if me := known_caller(board, agent):
            board.renew(me)
            board.save()
        yield Queue(board), me


def _own(queue: Queue, task_id: str, agent: str | None, states: Sequence[str]) -> "Record":
    record = queue.get(task_id)
    if record["state"] not in states:
        raise OmniError(f"task {record['id']} is already {record['state']}")
    if agent and (holder := queue.holder(record)) and not queue.board.acts_for(agent, holder):
        raise OmniError(f"task {record['id']} is held by {holder}, not by {agent}")
    return record


def _only(queue: Queue, agent: str, held: Sequence[str]) -> "Record | None":
    if len(held) > 1:
        raise UsageError(f"{agent} holds {', '.join(held)}; say which with --task")
    return queue.get(held[0]) if held else None


def _assign(queue: Queue, record: "Record", name: str) -> Task:
    agent = queue.board.agents[name]
    record = record | {"agent": name, "lease": agent["lease"]}
    queue.save(record)
    _clear_doing(queue.board, record["id"])
    agent.update(task=record["id"], doing=summary(record["title"]))
    return queue.shown(record)


def _unassign(queue: Queue, record: "Record") -> Task:
    record = record | {"lease": None}
    queue.save(record)
    _clear_doing(queue.board, record["id"])
    return queue.shown(record)


def _clear_doing(board: Board, task_id: str) -> None:
    for agent in board.agents.values():
        if agent["task"] == task_id:
            agent.update(task=None, doing=None)


def _move_claims(board: Board, giver: str, to: str, staying: Sequence[str]) -> list[str]:
    source, taker = board.enrol(giver), board.enrol(to)
    moved = [claim for claim in source["claims"] if claim["task"] not in staying]
    source["claims"] = [claim for claim in source["claims"] if claim["task"] in staying]
    taker["claims"] += moved
    if not staying:
        taker["edits"], source["edits"] = taker["edits"] | source["edits"], {}
    return [claim["target"] for claim in moved]


def _handoff_text(task: Task | None, claims: Sequence[str], note: str) -> str:
    parts = [f"Task {task.id} is now yours: {shorten(task.title, 200)}."] if task else []
    parts += [f"You now hold: {shorten(', '.join(claims), 200)}."] if claims else []
    parts += [note] if note.strip() else []
    parts += [f"`omni-memory task show {task.id}` gives its context."] if task else []
    text = " ".join(parts)
    if task and task.checkpoint:
        text += f" From checkpoint {task.checkpoint.id}:"
        room = max(0, min(1200, mail.MAX_BYTES - len(text.encode(errors="replace")) - 10))
        shown = one_line("; ".join(task.checkpoint.text.splitlines()[1:])).encode()
        text += " " + shown[:room].decode(errors="ignore") + ("…" if len(shown) > room else "")
    return text


def _with_context(queue: Queue, task: Task) -> Task:
    """Add what the agent should know. This never waits for a build."""
    reader = Reader(queue.board.checkout)
    task.checkpoint = checkpoints.of_task(reader, task)
    shown = [task.checkpoint.id] if task.checkpoint else []
    # These are fetched by id, since whoever recorded them may have been on another branch.
    outcomes = (reader.get(id_) for id_ in queue.outcomes(task))
    outcome = [memory for memory in outcomes if memory and memory.status in ("active", "expired")]
    shown += [memory.id for memory in outcome]
    query = f"{task.title}\n{task.details[:500]}".strip()
    task.memories = outcome + list(relevant(reader, query, task.files, shown).memories)
    return task


def _texts(title: str, details: str) -> "Record":
    title, details = (text.encode(errors="replace").decode() for text in (title, details))
    if not one_line(title) or len(title) > MAX_TITLE or len(details) > MAX_DETAILS:
        limits = f"{MAX_TITLE:,} characters, and its details at most {MAX_DETAILS:,}"
        raise UsageError(f"a task's title has from 1 to {limits}")
    return {"title": redact(one_line(title)), "details": redact(details.strip())}


def _listed(items: Sequence[str]) -> list[str]:
    if len(items) > MAX_LISTED:
        raise UsageError(f"a task names at most {MAX_LISTED:,} files and as many earlier tasks")
    return list(dict.fromkeys(items))
