"""Documents, and what the filter rejected."""

from omni_memory.api.base import Base


class Sources(Base):
    pass
