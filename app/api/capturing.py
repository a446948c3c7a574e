"""Chats and LLMs."""

import os
from typing import TYPE_CHECKING

from omni_memory.api.base import Base

if TYPE_CHECKING:
    from omni_memory.jobs.keys import ProviderStatus
    from omni_memory.jobs.report import Report


class Capturing(Base):
    def capture_transcript(self, path: str | os.PathLike[str]) -> "Report":
        """Keep what is worth keeping from an agent's transcript, or from all under a folder."""
        from omni_memory.jobs.capture import capture_transcript

        return capture_transcript(self.checkout, os.path.join(self.path, os.path.expanduser(path)))

    def capture_past(self) -> "Report":
        """Find and capture the chats that agents have had in this repository."""
        from omni_memory.jobs.capture import capture_past

        return capture_past(self.checkout)

    def capture(self, answer: str) -> "Report":
        """Check and keep the facts that an agent found in the material of `build_prompt`."""
        from omni_memory.jobs.extraction import capture_facts

        return capture_facts(self.checkout, answer)

    def key(
        self, provider: str, key: str = "", *, base_url: str = "", model: str = ""
    ) -> "ProviderStatus":
        """Turn an LLM on: this repository's code and chats will be sent to the provider."""
        from omni_memory.jobs.keys import turn_on

        return turn_on(self.checkout, provider, key, base_url, model)

    def key_off(self, provider: str, *, forget: bool = False) -> None:
        """Turn a provider off here; with `forget`, delete its stored key too."""
        from omni_memory.jobs.keys import turn_off

        turn_off(self.checkout, provider, forget=forget)

    def providers(self) -> "list[ProviderStatus]":
        from omni_memory.jobs.keys import statuses

        return statuses(self.checkout)
