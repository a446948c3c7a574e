"""What hooks remember of one chat between calls."""

from __future__ import annotations

import json
import os

from omni_memory.jobs.background import file_name
from omni_memory.workspace.files import read_state, write_atomic
from omni_memory.workspace.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout

_WAIT = 0.5


class Chat:
    """Opened with `with`, which keeps the hooks of parallel tool calls from repeating each other.

    Without `with`, it is a chat that has seen nothing and is never saved.
    """

    def __init__(self, checkout: Checkout, name: str) -> None:
        self._path = checkout.in_store("chats", file_name(name))
        self._lock = Lock(self._path + ".lock")
        #: Ids of the memories in the chat's context, and marks for what else is said only once.
        self.seen: set[str] = set()
        #: Text from an event that could add no context, for the next one that can.
        self.held: list[str] = []

    def __enter__(self) -> Chat:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        self._lock.acquire(_WAIT)  # if it is not free in time, a repeat beats a silence
        state = read_state(self._path)
        self.seen, self.held = set(state.get("seen", ())), state.get("held", [])
        self._saved = self._state()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._state() != self._saved:
                write_atomic(self._path, json.dumps(self._state()))
        finally:
            self._lock.release()

    def _state(self) -> dict[str, list[str]]:
        return {"seen": sorted(self.seen), "held": list(self.held)}
