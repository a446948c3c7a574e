"""One client's connection: which agent it speaks for, and what goes with each of its calls."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from omni_memory.api.briefs import short_line
from omni_memory.jobs.agents import checked_name, open_board, served_agent
from omni_memory.jobs.presence import on_event
from omni_memory.project import Project
from omni_memory.query.lines import CLOSE, INSTRUCTION, OPEN, inert
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import disclosure
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotARepository, OmniError
from omni_memory.workspace.journals import drain_inbox
from omni_memory.workspace.usage import log_shown

NOTHING = "Not in memory."
_BLOCK_LENGTH = 16_000


class Session:
    def __init__(self, project: Project, agent: str | None) -> None:
        self.project, self.client = project, "mcp"
        self._named = None if agent is None else checked_name(agent)
        self._mark = os.urandom(3).hex()
        self._disclosed: set[str] = set()

    @property
    def agent(self) -> str:
        """The chat that the client's hooks registered, or else a name of this server's own."""
        return self._named or served_agent(self.project.checkout, self.client) or self._own_name

    @property
    def _own_name(self) -> str:
        client = re.sub(r"[^a-z0-9]+", "-", self.client.lower()).removesuffix("-mcp-client")
        return f"{client[:30]}-{self._mark}"

    @property
    def _checkout(self) -> Checkout | None:
        """None outside a repository, where global memories and the profile still work."""
        try:
            return self.project.checkout
        except NotARepository:
            return None

    def begin(self) -> None:
        if not self.project.config()["enabled"]:
            raise OmniError("memory is off for this repository; the user can run `omni-memory on`")
        if checkout := self._checkout:
            drain_inbox(checkout)

    def news(self) -> str:
        """Count a call as activity, and return the unread messages: not every client has hooks."""
        if not (checkout := self._checkout) or not checkout.token():
            return ""
        settings, agent = self.project.config(), self.agent
        heard = settings["inject_mode"] != "manual"
        try:
            return on_event(checkout, settings, event="tool", agent=agent, heard=heard).text
        except OSError:
            return ""  # a read-only .git or a full disk must not cost the answer

    def close(self) -> None:
        checkout = self._checkout
        if checkout and self._own_name in open_board(checkout).agents:
            with suppress(OSError):  # then the lease lapses by itself
                self.project.leave(self._own_name)

    def disclose(self, value: str) -> str:
        """Hand over a private value, and from now on keep it out of what this client stores."""
        self._disclosed.add(shown := inert(value))
        return disclosure.marked(shown)

    def discreet(self, argument: object) -> object:
        if isinstance(argument, str):
            return disclosure.hide(argument, self._disclosed)
        return list(map(self.discreet, argument)) if isinstance(argument, list) else argument

    def block(self, memories: Sequence[Memory], lines: Sequence[str] = ()) -> str:
        """Show memories as data, one a line unless `lines` lays them out, and log the cost."""
        if not memories and not lines:
            return NOTHING
        every, room = lines or [short_line(memory) for memory in memories], _BLOCK_LENGTH
        kept: list[str] = []
        for line in every:
            if kept and len(line) > room:
                break
            kept.append(line if len(line) <= room else line[:room] + "…")
            room -= len(line) + 1
        more = [f"{len(every) - len(kept):,} more left out."] if len(kept) < len(every) else []
        text = "\n".join([OPEN, INSTRUCTION, *kept, *more, CLOSE])
        return self.shown([memory for memory in memories if f"[{memory.id}]" in text], text)

    def shown(self, memories: Sequence[Memory], text: str) -> str:
        if memories and (checkout := self._checkout):
            log_shown(checkout, [memory.id for memory in memories], len(text), via="mcp")
        return text


class Tools:
    """Each public method of a subclass is a tool, which its docstring describes to the model."""

    def __init__(self, session: Session) -> None:
        self._session, self._project = session, session.project
