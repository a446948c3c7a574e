"""Editing, locking, linking and citing."""

from omni_memory.api.base import Base


class Curating(Base):
    pass
