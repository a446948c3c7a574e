"""Who is at work in a repository and what they hold: one small file that all worktrees share.

Everything on the board is a lease, so it is not synced, and a damaged board is an empty one.
An agent that lapses is struck off with its claims. If it comes back it has a new `lease`, so
nothing that it held before is its own again.
"""

from __future__ import annotations

import errno
import json
import os
import time

from omni_memory.workspace import clock
from omni_memory.workspace.files import read_state, write_atomic
from omni_memory.workspace.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from omni_memory.workspace.checkout import Checkout
    from omni_memory.workspace.records import Record

FILE = "agents.json"
_READ_ONLY = "claims, tasks and messages need a writable .git; in a sandbox, use the MCP tools"


class Board:
    """The board as it stands. Inside `with board:` it is locked, read afresh and saved."""

    def __init__(
        self, checkout: Checkout, settings: Mapping[str, Any], timeout: float | None = None
    ) -> None:
        self.checkout, self.lease = checkout, 60 * settings["lease_minutes"]
        self._lock = Lock(checkout.in_store("agents.lock"), timeout)
        self._load()

    def _load(self) -> None:
        self.now = time.time()
        stored = read_state(self.checkout.in_store(FILE))
        self.agents: dict[str, Record] = {
            name: agent for name, agent in stored.items() if self._is_live(agent["seen"])
        }
        for agent in self.agents.values():
            agent["edits"] = {path: at for path, at in agent["edits"].items() if self._is_live(at)}

    def _is_live(self, seen: float) -> bool:
        return bool(abs(self.now - seen) < self.lease)  # abs, for a clock that was set back

    def __enter__(self) -> Board:
        try:
            self.checkout.prepare()
            self._lock.__enter__()
        except OSError as error:
            if error.errno not in (errno.EROFS, errno.EACCES, errno.EPERM):
                raise
            raise OSError(error.errno, _READ_ONLY, error.filename) from None
        try:
            self._load()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                self.save()
        finally:
            self._lock.release()

    def save(self) -> None:
        write_atomic(self.checkout.in_store(FILE), json.dumps(self.agents))

    def enrol(self, name: str) -> Record:
        """Return an agent's record, made if need be, without counting that as its activity."""
        if name not in self.agents:
            self.agents[name] = {
                "lease": os.urandom(6).hex(),
                "since": self.now,
                "seen": self.now,
                **dict.fromkeys(("client", "worktree", "branch", "doing", "task", "chat")),
                "claims": [],
                "edits": {},
                "warned": {},
            }
        return self.agents[name]

    def renew(self, name: str) -> Record:
        """Note that an agent is at work here now, which renews all that it holds."""
        agent = self.enrol(name)
        agent.update(seen=self.now, worktree=self.checkout.root, branch=self.checkout.head()[0])
        return agent

    def others(self, name: str) -> dict[str, Record]:
        return {other: agent for other, agent in self.agents.items() if other != name}

    def acts_for(self, name: str, other: str) -> bool:
        """Whether `other` is this agent, or a name that it has taken with `--agent`."""
        return name in (other, self.agents[other]["chat"])

    def expiry(self, seen: float) -> str:
        return clock.stamp(seen + self.lease)
