"""Jobs, status and settings."""

from typing import TYPE_CHECKING, Any

from omni_memory.api.base import Base
from omni_memory.workspace import settings

if TYPE_CHECKING:
    from omni_memory.jobs.report import Progress, Report
    from omni_memory.jobs.status import Status


class Building(Base):
    def build(
        self, *, llm: str | None = None, download: bool = True, progress: "Progress | None" = None
    ) -> "Report":
        """Bring memory up to date. With `download`, fetch the embedding model if it is missing."""
        from omni_memory.jobs.backups import back_up_if_due
        from omni_memory.jobs.run import run_job

        options = {"download": download, "llm": llm}
        report = run_job(self.checkout, "build", options=options, progress=progress)
        if report.stages:
            report.notes += back_up_if_due(self.checkout)
        return report

    def explain(self) -> "Report":
        """Say why each stage of the next build will or will not run."""
        from omni_memory.jobs.run import explain

        return explain(self.checkout, "build", {"download": True})

    def build_prompt(self) -> str:
        """Return the task and the next material for an agent that extracts memories itself."""
        from omni_memory.jobs.extraction import agent_task

        return agent_task(self.checkout)

    def estimate(self, llm: str | None = None) -> "Report":
        """Say what an LLM would be sent by the next build, and what that would cost."""
        from omni_memory.jobs.extraction import estimate

        return estimate(self.checkout, llm)

    def map(self, *, progress: "Progress | None" = None) -> "Report":
        """Bring the code graph alone up to date."""
        from omni_memory.jobs.run import run_job

        return run_job(self.checkout, "map", progress=progress)

    def status(self) -> "Status":
        from omni_memory.jobs.status import status

        return status(self.checkout)

    def flush(self, scope: str = "all") -> str:
        """Delete the `memory`, the `graph` or `all`, and return the backup made first."""
        from omni_memory.jobs.flush import flush

        return flush(self.checkout, scope)

    def config(self) -> dict[str, Any]:
        """Return every setting as it holds here."""
        return settings.load(self._checkout_if_any)

    def configure(self, name: str, value: object, *, is_global: bool = False) -> None:
        """Set a setting for this repository or for the user; None unsets it."""
        settings.save(None if is_global else self.checkout, name, value)
