"""Branches, conflicts and the team."""

from omni_memory.api.base import Base


class Branching(Base):
    pass
