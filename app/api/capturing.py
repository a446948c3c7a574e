"""Chats and LLMs."""

from omni_memory.api.base import Base


class Capturing(Base):
    pass
