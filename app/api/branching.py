"""Branches, conflicts and the team."""

from typing import TYPE_CHECKING

from omni_memory.api.base import Base
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import settings

if TYPE_CHECKING:
    from omni_memory.jobs.conflicts import Conflict
    from omni_memory.jobs.report import Report
    from omni_memory.jobs.sharing import Contributor, ShareReport
    from omni_memory.jobs.topology import BranchInfo


class Branching(Base):
    def branches(self) -> "list[BranchInfo]":
        """Return the base and the other branches, each after its parent."""
        from omni_memory.jobs.topology import topology

        return topology(self.checkout)

    def branch_aware(self, on: bool | None = None) -> bool:
        """Return whether memory is scoped by branch here, after setting that if `on` is given."""
        if on is not None:
            settings.save(self.checkout, "branch_aware", on)
        return bool(settings.load(self.checkout)["branch_aware"])

    def conflicts(self) -> "list[Conflict]":
        """Return the groups of memories that contradict each other on this branch."""
        from omni_memory.jobs.conflicts import conflicts, settled_reader

        return conflicts(settled_reader(self.checkout))

    def resolve(self, memory_id: str, *, both: bool = False) -> list[Memory]:
        """Make a memory supersede its rivals or, with `both`, keep all. Returns it, then them."""
        from omni_memory.jobs.conflicts import resolve, settled_reader

        reader = settled_reader(self._checkout_if_any)
        winner = self.show(memory_id)
        return [self.show(id_) for id_ in (winner.id, *resolve(reader, winner, both=both))]

    def history(self, memory_id: str) -> list[Memory]:
        """Return a memory with all that it replaced and was replaced by, oldest first."""
        from omni_memory.jobs.conflicts import history

        return history(self._reader(anywhere=True), self.show(memory_id))

    def share(self, *, dry_run: bool = False) -> "ShareReport":
        """Write the user's own shard under `.omni-memory/team/`, and say what is new in it."""
        from omni_memory.jobs.sharing import share

        return share(self.checkout, dry_run=dry_run)

    def sync(self) -> "Report":
        """Take in the team's shards, and check their memories against this clone's code."""
        from omni_memory.jobs.run import run_job

        return run_job(self.checkout, "sync")

    def team(self) -> "list[Contributor]":
        """Return who has contributed what."""
        from omni_memory.jobs.sharing import contributors

        return contributors(self.checkout)
