"""Who is calling, who is at work, and the messages between them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from omni_memory.jobs.presence import agent_name, summary
from omni_memory.workspace import clock, mail, settings
from omni_memory.workspace.board import Board
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.text import one_line

MAX_NAME = 100
#: What clients put in their shells' environment: the chat's id, or only that it is their shell.
_SESSIONS = {"CLAUDE_CODE_SESSION_ID": "claude-code", "CODEX_THREAD_ID": "codex"}
_SHELLS = {
    "CLAUDECODE": "claude-code",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
    "CURSOR_AGENT": "cursor",
}


@dataclass(frozen=True)
class Agent:
    name: str
    client: str | None
    worktree: str | None
    branch: str | None
    doing: str | None
    started_at: str
    last_seen_at: str
    expires_at: str
    claims: list[str]
    editing: list[str]
    tasks: list[str]


@dataclass(frozen=True)
class Message:
    """`to` is None for a message to all."""

    id: str
    sender: str
    to: str | None
    text: str
    sent_at: str
    read_by: list[str]


def open_board(checkout: Checkout) -> Board:
    return Board(checkout, settings.load(checkout))


def checked_name(name: str) -> str:
    clean = name.encode(errors="replace").decode().strip()
    if not 0 < len(clean) <= MAX_NAME or clean != one_line(clean):
        raise UsageError(f"an agent's name is one line of 1 to {MAX_NAME} characters")
    return clean


def known_caller(board: Board, name: str | None) -> str | None:
    """Return the agent that was named, or in whose shell this runs; None for a person."""
    if name is not None or (name := os.environ.get("OMNI_MEMORY_AGENT") or None):
        return checked_name(name)
    chats = _chats(board)
    shells = [client for variable, client in _SHELLS.items() if os.environ.get(variable)]
    hooked = [found for client in shells for found in _hooked_here(board, client)]
    return next(iter([chat for chat in chats if chat in board.agents] or hooked or chats), None)


def caller(board: Board, name: str | None) -> str:
    """As `known_caller`, but a person is `user`, or `user@WORKTREE` in a linked worktree."""
    worktree = board.checkout.worktree
    return known_caller(board, name) or (f"user@{worktree}" if worktree else "user")


def served_agent(checkout: Checkout, client: str) -> str | None:
    """Return the chat that this MCP server works for, if that chat's hooks have registered it."""
    board = open_board(checkout)
    if os.environ.get("OMNI_MEMORY_AGENT"):
        return known_caller(board, None)
    here = _hooked_here(board, client)
    own = [chat for chat in _chats(board) if chat in here]
    siblings = [name for name in here if board.agents[name]["parent"] == os.getppid()]
    return next(iter(own or siblings or here), None)


def _chats(board: Board) -> list[str]:
    """Return the chats that started this process, the latest to act first: one can run another."""
    names = [agent_name(c, os.environ[v]) for v, c in _SESSIONS.items() if os.environ.get(v)]
    return sorted(names, key=lambda name: -board.agents.get(name, {"seen": 0})["seen"])


def _hooked_here(board: Board, client: str) -> list[str]:
    """Return a client's chats in this worktree, the latest to act first."""
    seen = {
        name: record["seen"]
        for name, record in board.agents.items()
        if "parent" in record
        and record["worktree"] == board.checkout.root
        and client.lower().startswith(record["client"])
    }
    return sorted(seen, key=seen.__getitem__, reverse=True)


@contextmanager
def acting(checkout: Checkout, name: str | None) -> Iterator[tuple[Board, str]]:
    """Hold the board for an agent. Its lease is renewed even if what it asks is then refused."""
    with open_board(checkout) as board:
        name = caller(board, name)
        board.renew(name)["chat"] = next(iter(_chats(board)), None)
        board.save()
        yield board, name


def check_in(checkout: Checkout, name: str | None, doing: str | None) -> None:
    with acting(checkout, name) as (board, me):
        if doing is not None:
            board.agents[me]["doing"] = summary(doing) or None


def leave(checkout: Checkout, name: str | None) -> None:
    """End an agent, which frees its claims and returns its tasks to the queue."""
    with open_board(checkout) as board:
        board.agents.pop(caller(board, name), None)


def active(board: Board, tasks_held: dict[str, list[str]]) -> list[Agent]:
    return [
        Agent(
            name,
            **{field: record[field] for field in ("client", "worktree", "branch", "doing")},
            started_at=clock.stamp(record["since"]),
            last_seen_at=clock.stamp(record["seen"]),
            expires_at=board.expiry(record["seen"]),
            claims=[claim["target"] for claim in record["claims"]],
            editing=list(record["edits"]),
            tasks=tasks_held.get(name, []),
        )
        for name, record in sorted(board.agents.items())
    ]


def send(checkout: Checkout, name: str | None, to: str | None, text: str) -> Message:
    recipient = None if to is None or to.lower() in ("all", "*") else checked_name(to)
    with acting(checkout, name) as (board, me):
        return Message(**mail.post(board, me, recipient, text))


def inbox(checkout: Checkout, name: str | None, room: int | None) -> list[Message]:
    with acting(checkout, name) as (board, me):
        return [Message(**message) for message in mail.take(board, me, room)[0]]


def messages(checkout: Checkout) -> list[Message]:
    return [Message(**message) for message in reversed(mail.mailbox(checkout).read().values())]
