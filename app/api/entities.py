"""Services, people, organisations and projects."""

from omni_memory.api.base import Base


class Entities(Base):
    pass
