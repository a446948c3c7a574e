"""Set-up in clients, and its health."""

from typing import TYPE_CHECKING, Any

from omni_memory.api.base import Base
from omni_memory.workspace import settings

if TYPE_CHECKING:
    from omni_memory.clients.changes import Outcome
    from omni_memory.clients.checks import Health


class Binding(Base):
    def bind(self, *clients: str, dry_run: bool = False, download: bool = True) -> "Outcome":
        """Set up these clients, or those in use. With `download`, fetch a missing model too."""
        from omni_memory.clients.bind import bind

        return bind(self.checkout, clients, dry_run, download)

    def unbind(self, *clients: str, dry_run: bool = False) -> "Outcome":
        """Undo `bind` for these clients, or for all. Memory stays."""
        from omni_memory.clients.bind import unbind

        return unbind(self.checkout, clients, dry_run)

    def schedule(
        self,
        *,
        every: str | None = None,
        github: bool = False,
        source: str | None = None,
        remove: bool = False,
        dry_run: bool = False,
    ) -> "Outcome":
        """Add or remove the git hooks and a timer or, with `github`, a workflow."""
        from omni_memory.clients.schedule import schedule

        return schedule(self.checkout, every, github, source, remove, dry_run)

    def inject_mode(self, mode: str | None = None) -> str:
        """Return when hooks inject memory, after setting it to `session`, `auto` or `manual`."""
        if mode:
            settings.save(self.checkout, "inject_mode", mode)
        return str(settings.load(self.checkout)["inject_mode"])

    def on(self) -> None:
        """Let hooks, git hooks and the timer work in this repository."""
        from omni_memory.jobs.activity import switch

        switch(self.checkout, True)

    def off(self) -> None:
        from omni_memory.jobs.activity import switch

        switch(self.checkout, False)

    def logs(self, limit: int = 30, action: str | None = None) -> list[dict[str, Any]]:
        """Return what was lately `injected`, `captured` and `built`, and what `failed`."""
        from omni_memory.jobs.activity import logs

        return logs(self.checkout, limit, action)

    def doctor(self) -> "Health":
        from omni_memory.clients.doctor import examine

        return examine(self.path)
