"""Where a hook's faults go, since it may not fail."""

from __future__ import annotations

import sys

from omni_memory.workspace import activity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout


def report(checkout: Checkout | None, error: Exception, **about: str) -> None:
    """Write to stderr, which clients keep from the model, and to the checkout's log."""
    print(f"omni-memory: {activity.explain(error)}", file=sys.stderr, flush=True)
    if checkout:
        try:
            activity.failed(checkout, error, **about)
        except OSError as also:
            report(None, also)
