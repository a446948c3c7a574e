"""How long each kind of memory is served."""

from collections.abc import Mapping
from typing import Any

from omni_memory.workspace import clock


def expiry(kind: str, created_at: str, settings: Mapping[str, Any]) -> str | None:
    """Return when a memory expires, or None for a kind that does not."""
    days = settings.get(f"{kind}_days")
    return clock.stamp(clock.seconds(created_at) + days * clock.DAY) if days else None
