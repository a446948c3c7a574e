"""The memory layer for coding agents. `Project` is the library's way in."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.project import Project
    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace.errors import OmniError

__all__ = ["Memory", "OmniError", "Project"]
_HOMES = {"Project": "project", "Memory": "schemas.memory", "OmniError": "workspace.errors"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'omni_memory' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"omni_memory.{_HOMES[name]}"), name)
