"""Export and import."""

from omni_memory.api.base import Base


class Transfer(Base):
    pass
