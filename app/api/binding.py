"""Set-up in clients, and its health."""

from omni_memory.api.base import Base


class Binding(Base):
    pass
