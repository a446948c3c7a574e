"""The tools that carry work from one chat to the next."""

from collections.abc import Sequence
from typing import Literal

from omni_memory.api.briefs import checkpoint_lines, short_line
from omni_memory.mcp.session import Tools
from omni_memory.query.briefing import due_at
from omni_memory.query.lines import inert
from omni_memory.workspace.errors import UsageError


class ContinuityTools(Tools):
    def checkpoint(
        self,
        action: Literal["save", "resume", "close"] = "save",
        task: str = "",
        plan: str = "",
        progress: str = "",
        files: Sequence[str] = (),
        next_steps: Sequence[str] = (),
    ) -> str:
        """Save where a task (title or id) stands, resume it (default: the newest), or close it."""
        if action == "resume":
            found = self._project.resume(task or None)
            return self._session.block([found], checkpoint_lines(found))
        if action == "close":
            return f"Closed checkpoint {self._project.close_checkpoint(task or None).id}."
        saved = self._project.checkpoint(
            task, plan=plan, progress=progress, files=files, next_steps=next_steps
        )
        return f"Saved checkpoint {saved.id}."

    def remind(self, text: str = "", delay: str = "", at: str = "", dismiss: str = "") -> str:
        """Set a reminder, due after a delay (2h) or at a local time. Or dismiss an id.
        With no arguments, list them.
        """
        if dismiss:
            return f"Dismissed {self._project.dismiss(dismiss).id}."
        if text or delay or at:
            reminders = [self._project.remind(text, delay=delay or None, at=at or None)]
        else:
            reminders = self._project.reminders()
        lines = [f"{short_line(memory)} (due {inert(due_at(memory))})" for memory in reminders]
        return self._session.block([], lines) if lines else "No reminders."

    def profile(self, key: str = "", value: str = "", private: bool = False) -> str:
        """Read the user's preferences for all projects, or set key to value.
        private reads the private values that the user has allowed.
        """
        if value and private:
            raise UsageError("only the user sets private values, with `omni-memory profile set`")
        if private:
            found = [p for p in self._project.profile_allowed() if key.lower() in ("", p.key)]
            lines = [f"{inert(p.key)}: {self._session.disclose(p.value or '')}" for p in found]
            return "\n".join(lines) or "The user has allowed no such value."
        if value:
            found = [self._project.profile_set(key, value)]
        else:
            found = [self._project.profile_get(key)] if key else self._project.profile_list()
        return "\n".join(inert(f"{p.key}: {p.value}") for p in found) or "The profile is empty."
