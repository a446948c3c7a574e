"""Where a worktree's memory stands."""

from dataclasses import dataclass

from omni_memory.jobs.reading import open_reader
from omni_memory.jobs.report import Report
from omni_memory.jobs.run import last_run
from omni_memory.query.where import Where
from omni_memory.schemas.memory import STATUSES
from omni_memory.workspace.checkout import Checkout


@dataclass
class Status:
    root: str
    store: str
    branch: str | None
    head: str | None
    #: Whether the index was made at this commit.
    current: bool
    #: The active memories that are served on this branch, which the next three describe.
    memories: int
    kinds: dict[str, int]
    freshness: dict[str, int]
    conflicts: int
    #: Memories of every branch, by status.
    statuses: dict[str, int]
    semantic: bool
    llm: list[str]
    enabled: bool
    inject_mode: str
    last_build: Report | None


def status(checkout: Checkout) -> Status:
    reader, (branch, head) = open_reader(checkout), checkout.head()
    return Status(
        root=checkout.root,
        store=checkout.store_dir,
        branch=branch,
        head=head,
        current=reader.published and reader.head == head,
        memories=reader.count(Where()),
        kinds=reader.counts("kind", Where()),
        freshness=reader.counts("freshness", Where()),
        conflicts=reader.count(Where(conflicted=True)),
        statuses=reader.counts("status", Where(statuses=STATUSES, any_branch=True)),
        semantic=reader.semantic,
        llm=reader.settings["llm_providers"],
        enabled=reader.settings["enabled"],
        inject_mode=reader.settings["inject_mode"],
        last_build=last_run(checkout),
    )
