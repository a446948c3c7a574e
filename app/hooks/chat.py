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
    """Until it is opened, a chat has seen nothing and is not saved."""

    def __init__(self, checkout: Checkout, name: str) -> None:
        self._path = checkout.in_store("seen", file_name(name))
        self._lock = Lock(self._path + ".lock")
        #: Ids of the memories in the chat's context, and marks for what else happens only once.
        self.seen: set[str] = set()
        self._saved: set[str] | None = None

    def open(self) -> None:
        """Load it, under a lock that keeps the hooks of parallel tool calls from repeating."""
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        self._lock.acquire(_WAIT)  # if it is not free in time, a repeat beats a silence
        self._saved = set(read_state(self._path).get("seen", ()))
        self.seen |= self._saved

    def close(self) -> None:
        try:
            if self._saved not in (None, self.seen):
                write_atomic(self._path, json.dumps({"seen": sorted(self.seen)}))
        finally:
            self._lock.release()
