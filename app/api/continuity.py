"""Briefings, checkpoints, reminders and the profile."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from omni_memory.api.base import Base
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.errors import UsageError

if TYPE_CHECKING:
    from omni_memory.jobs.profile import Preference
    from omni_memory.jobs.vault import Ask
    from omni_memory.query.slices import Slice


class Continuity(Base):
    """Where the private profile needs a passphrase and the environment has none, `ask` gives it."""

    def welcome(self) -> "Slice":
        """Return the briefing that an agent gets at the start of a chat."""
        from omni_memory.query.briefing import briefing

        return briefing(self._reader(anywhere=True))

    def checkpoint(
        self,
        task: str,
        *,
        plan: str = "",
        progress: str = "",
        files: Sequence[str] = (),
        next_steps: Sequence[str] = (),
    ) -> Memory:
        """Save where a task stands. `task` is any title, or the id of a queued task."""
        from omni_memory.jobs.checkpoints import save

        return save(
            self.checkout, task, plan=plan, progress=progress, files=files, next_steps=next_steps
        )

    def resume(self, task: str | None = None) -> Memory:
        """Return a task's last checkpoint or, by default, the newest open one of this branch."""
        from omni_memory.jobs.checkpoints import resume

        return resume(self._reader(), task)

    def close_checkpoint(self, task: str | None = None) -> Memory:
        """Take a finished task's checkpoint out of the briefing."""
        from omni_memory.jobs.checkpoints import close

        return close(self.checkout, self.resume(task))

    def remind(
        self, text: str, *, delay: str | None = None, at: str | None = None, is_global: bool = False
    ) -> Memory:
        """Store a reminder that falls due after a `delay` such as `2h`, or `at` a time."""
        from omni_memory.jobs.reminders import remind

        checkout = self._checkout_if_any if is_global else self.checkout
        return remind(checkout, text, delay, at, is_global)

    def reminders(self) -> list[Memory]:
        """Return the reminders not yet dismissed, by their `metadata["due_at"]`."""
        from omni_memory.jobs.reminders import pending

        return pending(self._reader(anywhere=True))

    def dismiss(self, reminder_id: str) -> Memory:
        from omni_memory.jobs.reminders import dismiss

        return dismiss(self._checkout_if_any, self.show(reminder_id))

    def profile_set(
        self,
        key: str,
        value: str,
        *,
        private: bool = False,
        allow: bool = False,
        ask: "Ask | None" = None,
    ) -> "Preference":
        """Set a preference for every project. A `private` one is encrypted, and never injected."""
        from omni_memory.jobs import profile

        if allow and not private:
            raise UsageError("--allow is for a --private value; agents see all the others")
        return profile.put_private(key, value, allow, ask) if private else profile.put(key, value)

    def profile_get(
        self, key: str, *, private: bool = False, ask: "Ask | None" = None
    ) -> "Preference":
        from omni_memory.jobs import profile

        return profile.get_private(key, ask) if private else profile.get(key)

    def profile_list(
        self, *, private: bool = False, ask: "Ask | None" = None
    ) -> "list[Preference]":
        """Return the preferences or, with `private`, the private keys without their values."""
        from omni_memory.jobs import profile

        return profile.every_private(ask) if private else profile.every()

    def profile_delete(
        self, key: str, *, private: bool = False, ask: "Ask | None" = None
    ) -> "Preference":
        from omni_memory.jobs import profile

        return profile.change_private(key, None, ask) if private else profile.delete(key)

    def profile_allow(
        self, key: str, allow: bool = True, *, ask: "Ask | None" = None
    ) -> "Preference":
        """Let MCP clients read one private value, or no longer."""
        from omni_memory.jobs import profile

        return profile.change_private(key, allow, ask)

    def profile_allowed(self) -> "list[Preference]":
        """Return the private values that MCP clients may read."""
        from omni_memory.jobs import profile

        return profile.allowed()
