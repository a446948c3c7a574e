"""What a hook does for the agents of a repository: note who is at work, warn, and deliver.

Most events change nothing that matters, and cost one small read.
"""

from __future__ import annotations

import os
from binascii import crc32

from omni_memory.query import notices
from omni_memory.workspace import mail
from omni_memory.workspace.board import Board
from omni_memory.workspace.files import signature
from omni_memory.workspace.locks import Busy
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from omni_memory.query.collisions import Collision
    from omni_memory.workspace.checkout import Checkout
    from omni_memory.workspace.records import Record

#: The most seconds between two renewals of a lease by a busy agent.
_HEARTBEAT = 20
#: Seconds to wait for the board: briefly, except to give up all claims at the end.
_WAIT, _WAIT_AT_END = 0.03, 0.7
_WARN_AGAIN_AFTER = 600
_MAX_EDITS = 200
_MAX_DOING = 100
_MAIL_ROOM = 3000
_PLACE = ("client", "worktree")


class Notice:
    """What to tell the agent, and whether to refuse its edit for that reason."""

    def __init__(self, text: str = "", deny: bool = False) -> None:
        self.text, self.deny = text, deny


def agent_name(client: str, session: str) -> str:
    """Name a chat. Some clients' ids begin with the time, so a prefix would not do."""
    chosen = os.environ.get("OMNI_MEMORY_AGENT", "").strip()
    return chosen or f"{client}-{crc32(session.encode(errors='replace')) >> 8:06x}"


def on_event(
    checkout: Checkout,
    settings: Mapping[str, Any],
    *,
    event: str,
    agent: str,
    client: str | None = None,
    paths: Sequence[str] = (),
    doing: str | None = None,
    heard: bool = True,
) -> Notice:
    """Handle start, prompt, before_edit, after_edit, tool, stop or end.

    `client` is whose hook this is, if it is one. `paths` are git's paths of the files edited.
    `heard` is whether the model will see the text; if not, it waits for an event where it does.
    """
    board = Board(checkout, settings, _WAIT_AT_END if event == "end" else _WAIT)
    if event == "end":
        if agent in board.agents:
            with board:
                board.agents.pop(agent, None)
        return Notice()
    heard = heard and event != "stop"
    edited = paths if event in ("before_edit", "after_edit") else ()
    found, looked = _collisions(board, agent, edited, heard)
    refuses = event == "before_edit" and settings["on_claimed_edit"] == "deny"
    deny = refuses and any(collision.firm for collision in found)
    warned = board.agents.get(agent, {}).get("warned", {})
    news = [c for c in found if deny or (heard and _is_due(board, warned.get(c.key)))]
    messages: list[Record] = []
    edited = () if deny else edited
    told = looked + [collision.key for collision in news]
    if told or doing or event == "start" or _is_behind(board, agent, edited, heard):
        try:
            with board:
                record = _note(board, agent, client, edited, doing, told)
                messages = _collect(board, agent, record) if heard else []
        except Busy:
            pass  # the next event renews and delivers; the warning needs no lock
        except OSError:
            if not (news or messages):
                raise
    company = notices.company(board, agent) if event == "start" and heard else []
    return Notice(notices.compose(company, news, messages, deny=deny), deny)


def summary(doing: str) -> str:
    """Shorten what an agent is at; it is redacted first, as a cut could hide a secret's shape."""
    return shorten(redact(doing[:5000]), _MAX_DOING)


def _collisions(
    board: Board, agent: str, paths: Sequence[str], heard: bool
) -> tuple[list[Collision], list[str]]:
    """Return them, and a key to note if the graph was read: it is not read again for the same."""
    held = [
        (name, [claim["target"] for claim in other["claims"]], sorted(other["edits"]))
        for name, other in (board.others(agent).items() if paths else ())
        if other["claims"] or other["edits"]
    ]
    if not held:
        return [], []
    from omni_memory.query.collisions import collisions

    graph = signature(board.checkout.local("cache", "manifest.json") or "")
    key = f"{crc32(ascii((paths, held, graph)).encode()):x}"
    near = heard and _is_due(board, board.agents.get(agent, {}).get("warned", {}).get(key))
    return collisions(board, agent, paths[:_MAX_EDITS], near=near), [key] if near else []


def _is_due(board: Board, warned_at: float | None) -> bool:
    return warned_at is None or board.now - warned_at > _WARN_AGAIN_AFTER


def _is_behind(board: Board, agent: str, edited: Sequence[str], heard: bool) -> bool:
    if (record := board.agents.get(agent)) is None:
        return True
    last = min([record["seen"], *(record["edits"].get(path, 0) for path in edited)])
    # The CLI and MCP tell chats of one client in one worktree apart by which acted last.
    twins = (a for a in board.agents.values() if all(a[k] == record[k] for k in _PLACE))
    return bool(
        any(twin["seen"] > record["seen"] for twin in twins)
        or board.now - last > min(_HEARTBEAT, board.lease / 100)
        or (heard and record.get("mail") != mail.version(board.checkout))
        or record["worktree"] != board.checkout.root
        or record["branch"] != board.checkout.head()[0]
    )


def _note(
    board: Board,
    agent: str,
    client: str | None,
    edited: Sequence[str],
    doing: str | None,
    told: Sequence[str],
) -> Record:
    record = board.renew(agent)
    if client:
        record.update(client=client, parent=os.getppid())
    if doing:
        record["doing"] = summary(doing)
    edits = record["edits"] | dict.fromkeys(edited, board.now)
    record["edits"] = dict(sorted(edits.items(), key=lambda edit: edit[1])[-_MAX_EDITS:])
    record["warned"] = {key: at for key, at in record["warned"].items() if not _is_due(board, at)}
    record["warned"] |= dict.fromkeys(told, board.now)
    return record


def _collect(board: Board, agent: str, record: Record) -> list[Record]:
    if record.get("mail") == mail.version(board.checkout):
        return []
    messages, left = mail.take(board, agent, _MAIL_ROOM)
    record["mail"] = None if left else mail.version(board.checkout)
    return messages
