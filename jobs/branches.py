"""The branch that a new memory belongs to, for jobs."""

from omni_memory.workspace.branches.stamps import named, stamp

__all__ = ["named", "stamp"]
