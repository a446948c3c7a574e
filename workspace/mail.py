"""Messages between agents. Each is handed to each of its readers once, under the board's lock."""

from __future__ import annotations

import os

from omni_memory.workspace import clock
from omni_memory.workspace.errors import OmniError, UsageError
from omni_memory.workspace.files import signature
from omni_memory.workspace.records import Records
from omni_memory.workspace.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.board import Board
    from omni_memory.workspace.checkout import Checkout
    from omni_memory.workspace.records import Record

MAX_BYTES = 4000
MAX_WAITING = 1000
#: How many delivered messages stay to be looked at, and how long any message stays.
_KEPT, _KEPT_DAYS = 100, 30
#: About what a message's label and time add to it when it is shown.
_LABEL_BYTES = 120


def mailbox(checkout: Checkout) -> Records:
    return Records(checkout.in_store("messages"))


def version(checkout: Checkout) -> str:
    """Return text that changes with every message, so that a hook need not read them."""
    return signature(mailbox(checkout).journal.path)


def post(board: Board, sender: str, to: str | None, text: str) -> Record:
    """Send to one agent or, for None, to all."""
    content = text.strip().encode(errors="replace")
    if not 0 < len(content) <= MAX_BYTES:
        raise UsageError(f"a message needs some text, of at most {MAX_BYTES:,} bytes")
    box = mailbox(board.checkout)
    messages = box.read()
    delivered = [id_ for id_, message in messages.items() if _is_delivered(board, message)]
    oldest = clock.stamp(board.now - _KEPT_DAYS * clock.DAY)
    aged = [id_ for id_, message in messages.items() if message["sent_at"] < oldest]
    if len(messages.keys() - {*delivered, *aged}) >= MAX_WAITING:
        raise OmniError(f"{MAX_WAITING:,} messages are unread; `omni-memory message list` has them")
    message: Record = {"id": os.urandom(6).hex(), "sender": sender, "to": to}
    message |= {"text": redact(content.decode()), "sent_at": clock.stamp(), "read_by": []}
    box.write(dict.fromkeys(delivered[:-_KEPT] + aged) | {message["id"]: message})
    return message


def take(board: Board, name: str, room: int | None = None) -> tuple[list[Record], int]:
    """Mark and return unread messages, of about `room` bytes in all, and how many are left."""
    box = mailbox(board.checkout)
    unread = [message for message in box.read().values() if _is_for(board, message, name)]
    taken: list[Record] = []
    for message in unread:
        if room is not None:
            room -= len(message["text"].encode()) + _LABEL_BYTES
            if room < 0 and taken:
                break
        taken.append(message | {"read_by": [*message["read_by"], name]})
    box.write({message["id"]: message for message in taken})
    return taken, len(unread) - len(taken)


def _is_for(board: Board, message: Record, name: str) -> bool:
    """A message to all reaches those at work when it was sent, or who begin within a lease."""
    if name in message["read_by"]:
        return False
    if message["to"] is not None:
        return bool(message["to"] == name)
    earliest = clock.stamp(board.agents[name]["since"] - board.lease)
    return bool(message["sender"] != name and message["sent_at"] > earliest)


def _is_delivered(board: Board, message: Record) -> bool:
    if message["to"] is not None:
        return bool(message["read_by"])
    recent = message["sent_at"] > clock.stamp(board.now - board.lease)
    return not recent and not any(_is_for(board, message, name) for name in board.agents)
