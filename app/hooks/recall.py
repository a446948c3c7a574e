"""Which slices an event brings up."""

from __future__ import annotations

from omni_memory.query.reader import Reader
from omni_memory.query.slices import for_file, relevant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from omni_memory.hooks.event import Event
    from omni_memory.query.slices import Slice
    from omni_memory.workspace.checkout import Checkout


class Recall:
    def __init__(
        self, checkout: Checkout, settings: dict[str, Any], event: Event, seen: set[str]
    ) -> None:
        self.reader, self.settings, self.event, self.seen = Reader(checkout), settings, event, seen

    def slices(self, paths: list[str]) -> Iterator[Slice]:
        event = self.event
        if event.kind in ("start", "subagent"):
            from omni_memory.query.briefing import briefing

            yield briefing(self.reader, rules_only=event.kind == "subagent")
        elif event.kind == "prompt" and self.settings["inject_mode"] == "auto":
            yield relevant(self.reader, event.prompt)
        elif event.kind == "tool":
            for path in paths:
                found = for_file(self.reader, path, exclude=self.seen)
                self.seen.update(memory.id for memory in found.memories)
                yield found
