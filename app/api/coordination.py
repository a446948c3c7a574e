"""Agents, claims, tasks and messages."""

from omni_memory.api.base import Base


class Coordination(Base):
    pass
