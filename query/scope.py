"""Which branches' memories are served in a worktree."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace.checkout import Checkout


class Scope:
    """`hidden` holds the branch ids not to serve; `serves` also judges ids newer than the index."""

    def __init__(self, checkout: Checkout | None, settings: Mapping[str, Any]) -> None:
        self.hidden: set[str] = set()
        self._aware = bool(checkout and settings["branch_aware"])
        self._branch = checkout.head()[0] if checkout else None

    def serves(self, memory: Memory) -> bool:
        return not self._aware or memory.branch_id in (None, self._branch)
