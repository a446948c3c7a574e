"""Looking through memory, as the dashboard does."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from omni_memory.api.branching import Branching
from omni_memory.api.writing import Writing
from omni_memory.query.where import Where
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.errors import NotFound

if TYPE_CHECKING:
    from omni_memory.jobs.atlas import Level
    from omni_memory.query.dossier import Dossier
    from omni_memory.query.knowledge import Members, Topics
    from omni_memory.query.pages import Page


class Inspecting(Writing, Branching):
    def revision(self) -> str:
        """Return text that changes whenever memory does."""
        from omni_memory.query.pages import revision

        self.checkout.prepare()
        return revision(self.checkout)

    def page(self, text: str = "", *, offset: int = 0, **filters: Any) -> "Page":
        """Return a page of the memories that fit some half-typed text, and `Where`'s filters."""
        from omni_memory.query.pages import page

        return page(self._reader(), text, Where(**filters), offset)

    def queue(self, name: str, *, offset: int = 0) -> "Page":
        """Return a page of a queue: `stale`, `mined`, `conflicts`, `quarantined` or `rejected`."""
        from omni_memory.query.pages import QUEUES, page

        if name == "rejected":
            from omni_memory.jobs.accepting import waiting

            return waiting(self.checkout, self._reader(), offset)
        if name not in QUEUES:
            raise NotFound(f"there is no queue {name!r}")
        return page(self._reader(), "", QUEUES[name], offset)

    def queue_sizes(self) -> dict[str, int]:
        from omni_memory.query.pages import QUEUES

        reader = self._reader()
        return {name: reader.count(where) for name, where in QUEUES.items()}

    def accept(self, memory_id: str) -> Memory:
        """Remember something that the filter rejected."""
        from omni_memory.jobs.accepting import accept

        return accept(self.checkout, memory_id)

    def dossier(self, memory_id: str) -> "Dossier":
        """Return a memory with its anchored code, its links and its lineage."""
        from omni_memory.query.dossier import dossier

        return dossier(self._reader(), self.show(memory_id), self.history(memory_id))

    def undoable(self, memory_id: str, change: Callable[[], object]) -> Callable[[], None]:
        """Make a change to a memory, and return the function that takes it back."""
        from omni_memory.jobs.undo import undoable

        return undoable(self.checkout, self.show(memory_id), change)

    def knowledge(self, topic: str | None = None) -> "Topics | Members":
        """Return the topics and their links, or one topic's memories and theirs."""
        from omni_memory.query.knowledge import members, topics

        return members(self._reader(), topic) if topic else topics(self._reader())

    def code_graph(self, path: str = "", symbol: str | None = None) -> "Level":
        """Return what a folder, file or symbol holds and calls. Paths start at the root."""
        from omni_memory.jobs.atlas import level

        return level(self.checkout, self._reader(), path, symbol)

    def documents(self) -> dict[str, str]:
        """Return the generated documents by name."""
        from omni_memory.workspace.files import read_bytes

        paths = {
            name: self.checkout.local(name) for name in ("MEMORY.md", "api-map.md", "linkup.md")
        }
        found = {name: read_bytes(path) for name, path in paths.items() if path}
        return {name: text.decode(errors="replace") for name, text in found.items() if text}
