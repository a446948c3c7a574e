"""Which branches' memories are served in a worktree."""

from __future__ import annotations

import time

from omni_memory.workspace.branches import ledger, refs
from omni_memory.workspace.clock import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace.branches.ledger import View
    from omni_memory.workspace.checkout import Checkout

#: How long to wait for a survey that is under way, before making one that is not saved.
_PATIENCE_SECONDS = 0.2


class Scope:
    """`hidden` holds the branch ids not to serve; `serves` also judges ids that are not on record.

    This reads one small file. It launches git only if the base or this branch has moved since.
    """

    def __init__(self, checkout: Checkout | None, settings: Mapping[str, Any]) -> None:
        self.hidden: set[str] = set()
        self._checkout = checkout if settings["branch_aware"] else None
        self._view = view = _current_view(self._checkout, settings) if self._checkout else None
        #: Text that changes with the set of merged marks.
        self.merged = view["merged"] if view else ""
        if checkout and view and view["open"]:
            head = view["heads"].get(ledger.head_key(checkout, refs.in_hand(checkout)[0]))
            self.hidden = set(view["open"]).difference(head["sees"] if head else ())

    def shown_if_fewer(self) -> list[str] | None:
        """Return the branch ids that are served, or None if they outnumber the hidden ones."""
        seen = [id_ for id_ in self._view["open"] if id_ not in self.hidden] if self._view else []
        fewer = len(seen) + self.merged.count(" ") < len(self.hidden)
        return seen + self.merged.split() if fewer else None

    def serves(self, memory: Memory) -> bool:
        id_, view = memory.branch_id, self._view
        if id_ is None or self._checkout is None:
            return True
        if id_ in self.hidden:
            return False
        if view and (id_ in view["open"] or id_ in self.merged):
            return True
        # It was made where the store was read-only, and no job has put it on record yet.
        return memory.branch == refs.in_hand(self._checkout)[0]


def _current_view(checkout: Checkout, settings: Mapping[str, Any]) -> View | None:
    view = ledger.load_view(checkout)
    if view is None and not ledger.exists(checkout):
        return None
    # With every mark merged, only a merge that is taken back could change the answer.
    if view and not view["open"] and time.time() - view["merged_at"] > DAY:
        return view
    if view and ledger.known_head(checkout, settings, view, *refs.in_hand(checkout)):
        return view
    from omni_memory.workspace.branches.survey import surveying

    with surveying(checkout, settings, _PATIENCE_SECONDS) as survey:
        return survey.judge()
