"""How far each chat has been captured. A cursor holds positions and ids, and none of its words."""

import json
import os
from dataclasses import asdict, dataclass, field
from glob import escape, glob
from hashlib import blake2b

from omni_memory.pipeline.transcripts.events import Chat
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_state, write_atomic

FOLDER = "chats"


@dataclass
class Cursor:
    path: str
    client: str
    session: str
    cwd: str = ""
    #: The branch that the client named last, and the name and identity that it was filed under.
    branch: str | None = None
    filed: tuple[str | None, str | None] = (None, None)
    #: Where reading stopped, and a hash of the bytes just before, by which a new file is known.
    end: int = 0
    seal: str = ""
    #: Where the last thread starts, since it may go on, and the number of its first exchange.
    resume: int = 0
    number: int = 0
    #: The memories that the last thread gave, and the ids that the assistant has cited.
    given: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)
    at: str = ""

    @property
    def key(self) -> str:
        return blake2b(os.fsencode(f"{self.path}\0{self.session}"), digest_size=10).hexdigest()

    def chat(self) -> Chat:
        return Chat(self.path, self.client, self.session, self.cwd, self.branch)


def load(checkout: Checkout, chat: Chat) -> Cursor:
    """Return the chat's cursor, which is at the start if it has none."""
    new = Cursor(chat.path, chat.client, chat.session, chat.cwd, chat.branch)
    return _read(_path(checkout, new)) or new


def save(checkout: Checkout, cursor: Cursor) -> None:
    write_atomic(_path(checkout, cursor), json.dumps(asdict(cursor)))


def every(checkout: Checkout) -> list[Cursor]:
    """Return all cursors, the latest chat's first."""
    found = map(_read, glob(os.path.join(escape(checkout.in_store(FOLDER)), "*.json")))
    return sorted(filter(None, found), key=lambda cursor: (cursor.at, cursor.key), reverse=True)


def _read(path: str) -> Cursor | None:
    fields = read_state(path)
    return Cursor(**fields) if fields.keys() == Cursor.__dataclass_fields__.keys() else None


def _path(checkout: Checkout, cursor: Cursor) -> str:
    return checkout.in_store(FOLDER, f"{cursor.key}.json")
