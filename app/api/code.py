"""Memory by the code that it is about."""

from omni_memory.api.base import Base


class Code(Base):
    pass
