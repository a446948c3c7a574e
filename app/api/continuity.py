"""Briefings, checkpoints, reminders and the profile."""

from omni_memory.api.base import Base


class Continuity(Base):
    pass
