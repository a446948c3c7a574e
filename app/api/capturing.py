"""Chats and LLMs."""

import os
from typing import TYPE_CHECKING

from omni_memory.api.base import Base

if TYPE_CHECKING:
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
