"""OpenCode's SQLite file. It is opened read-only, and only its three chat tables are read."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from omni_memory.pipeline.transcripts.events import Chat, Record
from omni_memory.workspace.errors import OmniError

MAGIC = b"SQLite format 3\0"


def sessions(path: str) -> list[Chat]:
    """Return the chats that a person took part in, which leaves out subagents'."""
    query = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY rowid"
    with _opened(path) as db:
        return [Chat(path, "opencode", str(id_), str(cwd)) for id_, cwd in db.execute(query)]


def messages(chat: Chat, start: int, limit: int) -> Iterator[tuple[int, Record]]:
    """Yield each message from the `start`th on. A part of over `limit` bytes is skipped."""
    listing = "SELECT id, data FROM message WHERE session_id = ? ORDER BY id LIMIT -1 OFFSET ?"
    parts = "SELECT iif(length(data) > ?, NULL, data) FROM part WHERE message_id = ? ORDER BY id"
    with _opened(chat.path) as db:
        for position, (id_, info) in enumerate(db.execute(listing, (chat.session, start)), start):
            held = [data for (data,) in db.execute(parts, (limit, id_))]
            if None in held:
                chat.skip("too large")
            try:
                record = {"info": json.loads(info), "parts": [json.loads(d) for d in held if d]}
            except (ValueError, TypeError, RecursionError):
                chat.skip("not JSON")
            else:
                yield position, record
            chat.end = position + 1


def parts_holding(chat: Chat, text: str) -> list[str]:
    query = "SELECT data FROM part WHERE session_id = ? AND instr(data, ?)"
    with _opened(chat.path) as db:
        return [str(data) for (data,) in db.execute(query, (chat.session, text))]


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise OmniError(f"cannot read {path} as OpenCode's database: {error}") from None
