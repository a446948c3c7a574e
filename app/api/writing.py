"""Storing, listing and retiring memories."""

from omni_memory.api.base import Base


class Writing(Base):
    pass
