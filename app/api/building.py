"""Jobs, status and settings."""

from omni_memory.api.base import Base


class Building(Base):
    pass
