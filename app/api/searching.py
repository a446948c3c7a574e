"""Recall and slices."""

from omni_memory.api.base import Base


class Searching(Base):
    pass
