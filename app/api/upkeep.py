"""Clean-up, backups and repair."""

from omni_memory.api.base import Base


class Upkeep(Base):
    pass
