"""The log as `logs` shows it, and the switch for hooks."""

from typing import Any

from omni_memory.query.reader import Reader
from omni_memory.workspace import activity, bindings, settings
from omni_memory.workspace.checkout import Checkout


def logs(checkout: Checkout, limit: int, action: str | None) -> list[dict[str, Any]]:
    """Return the latest entries, each with the present text of its memories."""
    entries = [e for e in activity.read(checkout) if action in (None, e["action"])][-limit:]
    reader = Reader(checkout) if any(entry.get("ids") for entry in entries) else None
    for entry in entries:
        held = {id_: reader.get(id_) for id_ in entry.pop("ids", ()) if reader}
        entry["memories"] = [{"id": id_, "text": m and m.text} for id_, m in held.items()]
    return entries


def switch(checkout: Checkout, on: bool) -> None:
    settings.save(checkout, "enabled", on)
    if on:
        bindings.save(checkout, bindings.bound(checkout))
