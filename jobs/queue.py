"""The tasks of a repository as they are stored, and what state each is in.

A task is running only while the lease under which it was taken is on the board. So nothing has
to run for a task to return to the queue, and no crash can leave one stranded.
"""

from dataclasses import dataclass, field

from omni_memory.schemas.memory import Memory
from omni_memory.workspace.board import Board
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, UsageError
from omni_memory.workspace.records import Records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.records import Record

MAX_OPEN = 10_000
#: Past twice this many done tasks, all but the newest move to a file that `next` does not read.
_DONE_AT_HAND = 250
_MAX_OUTCOMES = 5


@dataclass
class Task:
    """`status` is queued, blocked, running, done or failed; `agent` holds or finished it."""

    id: str
    title: str
    details: str
    status: str
    priority: int
    after: list[str]
    waits_for: list[str]
    files: list[str]
    agent: str | None
    attempts: int
    created_at: str
    finished_at: str | None
    expires_at: str | None
    #: The id of the memory that records how it ended.
    outcome: str | None
    #: These two are filled in for one task, and not in a list.
    memories: list[Memory] = field(default_factory=list)
    checkpoint: Memory | None = None


def task_files(checkout: Checkout) -> tuple[Records, Records]:
    return Records(checkout.in_store("tasks")), Records(checkout.in_store("tasks-done"))


def number(task_id: str) -> int:
    return int(task_id[1:])


class Queue:
    """The tasks as of one reading of the board. Whoever changes them holds the board."""

    def __init__(self, board: Board, *, whole: bool = False) -> None:
        self.board = board
        self._file, self._archive = task_files(board.checkout)
        self.records = self._file.read()
        if whole:
            self.records = self._archive.read() | self.records

    def get(self, typed: str) -> "Record":
        task_id = "t" + typed.strip().lower().lstrip("#t")
        if found := self.records.get(task_id) or self._archive.read().get(task_id):
            return found
        raise NotFound(f"no task has the id {typed!r}; `omni-memory task list` shows them")

    def holder(self, record: "Record") -> str | None:
        agent = self.board.agents.get(record["agent"])
        held = agent and record["state"] == "open" and agent["lease"] == record["lease"]
        return record["agent"] if held else None

    def waits_for(self, record: "Record") -> list[str]:
        earlier = (self.records[id_] for id_ in record["after"] if id_ in self.records)
        return [other["id"] for other in earlier if other["state"] != "done"]

    def outcomes(self, task: Task) -> list[str]:
        """Return the ids of how its last attempt ended, and the last tasks that it comes after."""
        earlier = [self.records[id_]["outcome"] for id_ in task.after if id_ in self.records]
        return list(filter(None, [task.outcome, *earlier[-_MAX_OUTCOMES:]]))

    def status(self, record: "Record") -> str:
        if record["state"] != "open":
            return str(record["state"])
        return (
            "running" if self.holder(record) else "blocked" if self.waits_for(record) else "queued"
        )

    def best(self) -> "Record | None":
        """Return the task to do next: the highest priority, then the oldest."""
        ready = (record for record in self.records.values() if self.status(record) == "queued")
        return min(ready, key=lambda r: (-r["priority"], number(r["id"])), default=None)

    def held(self) -> dict[str, list[str]]:
        """Return the ids of the running tasks, by agent."""
        found: dict[str, list[str]] = {}
        for id_, record in self.records.items():
            if holder := self.holder(record):
                found.setdefault(holder, []).append(id_)
        return found

    def new_id(self) -> str:
        if sum(record["state"] == "open" for record in self.records.values()) >= MAX_OPEN:
            raise UsageError(f"the queue holds at most {MAX_OPEN:,} open tasks")
        return f"t{max(map(number, self.records), default=0) + 1}"

    def cycle(self, record: "Record") -> list[str] | None:
        """Return the loop that this record's dependencies would close, if any."""
        came_from: dict[str, str] = {}
        start = record["id"]
        waiting = [(start, earlier) for earlier in record["after"]]
        while waiting and start not in came_from:
            later, id_ = waiting.pop()
            if id_ not in came_from and id_ in self.records:
                came_from[id_] = later
                waiting += [(id_, earlier) for earlier in self.records[id_]["after"]]
        if start not in came_from:
            return None
        loop = [start, came_from[start]]
        while loop[-1] != start:
            loop.append(came_from[loop[-1]])
        return loop[::-1]

    def save(self, *records: "Record") -> None:
        done = sorted((i for i, r in self.records.items() if r["state"] == "done"), key=number)
        moved = done[:-_DONE_AT_HAND] if len(done) > 2 * _DONE_AT_HAND else []
        self._archive.write({id_: self.records[id_] for id_ in moved})
        changes = {record["id"]: record for record in records}
        self._file.write(dict.fromkeys(moved) | changes)
        self.records |= changes

    def shown(self, record: "Record") -> Task:
        holder = self.holder(record)
        stored = {name: record[name] for name in Task.__annotations__ if name in record}
        stored["agent"] = holder if record["state"] == "open" else record["agent"]
        return Task(
            **stored,
            status=self.status(record),
            waits_for=self.waits_for(record),
            expires_at=self.board.expiry(self.board.agents[holder]["seen"]) if holder else None,
        )
