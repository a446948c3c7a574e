"""Chats, commits and files, cut into the redacted passages that a model reads."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import groupby
from zlib import crc32

from omni_memory.pipeline.chats import wording
from omni_memory.pipeline.chats.spoken import OUR_BLOCK
from omni_memory.pipeline.mining.gitlog import Commit
from omni_memory.pipeline.mining.guides import genre
from omni_memory.pipeline.mining.messages import read_message
from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.transcripts.cursors import Cursor
from omni_memory.pipeline.transcripts.events import Event
from omni_memory.workspace import clock
from omni_memory.workspace.redact import redact

#: Characters in a passage. With the task and the reply, one fits a model of 8,000 tokens.
MAX_PASSAGE = 6000
_MIN_FILE = 200
_MIN_BODY = 60
_MAX_FILES = 8
_CHORES = ("bot commit", "release chore", "housekeeping")
_SPEAKERS = {"user": "User", "assistant": "Assistant", "command": "Ran", "result": "Error"}
#: A file is cut after about one paragraph in this many, chosen by content, so that an edit moves
#: no cut far from it and the other passages stay cached.
_CUT_EVERY = 12


@dataclass
class Passage:
    #: As in a memory's source: `session`, `commit` or `file`, and its id or path.
    type: str
    ref: str
    text: str
    files: list[str] = field(default_factory=list)
    at: str | None = None
    author: str | None = None
    #: For a chat: its cursor, and the positions of its last event and of the one after.
    cursor: Cursor | None = None
    last: int = 0
    end: int = 0

    @cached_property
    def id(self) -> str:
        """A hash of its content, by which results are cached."""
        return blake2b(self.text.encode(errors="replace"), digest_size=6).hexdigest()

    def shown(self) -> str:
        about = {"session": "chat", "commit": f"commit {self.ref[:10]}"}.get(self.type, self.ref)
        touching = f", touching {', '.join(self.files)}" if self.type == "commit" else ""
        body = self.text.replace("</passage", "<\\/passage")
        return f'<passage id="{self.id}" from="{redact(about + touching)}">\n{body}\n</passage>'


def of_chat(cursor: Cursor, events: Iterable[Event], sent: int, end: int) -> Iterator[Passage]:
    """Cut the events from `sent` up to `end`. Of earlier ones only an open question is told."""
    lines: list[str] = []
    last, at, ours = sent, None, set[str]()
    for position, same in groupby(events, key=lambda event: event.position):
        group = list(same)
        if position >= end:
            break
        if position < sent:
            lines = _open_question(group)
            continue
        ours.update(event.call for event in group if event.role == "command")
        more = [line for event in group if (line := _line(event, ours))]
        if at and len("\n".join([*lines, *more])) > MAX_PASSAGE and lines:
            yield _chat_passage(cursor, lines, at, last, position)
            lines = []
        lines, last, at = [*lines, *more], position, group[0].at or cursor.at
    if at and lines:
        yield _chat_passage(cursor, lines, at, last, end)


def of_commit(commit: Commit) -> list[Passage]:
    """Return a commit's message, unless it is a chore or has no body in which to give a reason."""
    message = re.sub(r"(?im)^[a-z-]+-by:.*$", "", commit.message).strip()
    if commit.merge or len(message.partition("\n")[2].strip()) < _MIN_BODY:
        return []
    if read_message(commit.message, commit.author).skipped in _CHORES:
        return []
    paths = sorted((change.path for change in commit.changes), key=lambda p: role(p) != "source")
    text, at = redact(message)[:MAX_PASSAGE], clock.stamp(commit.seconds)
    return [Passage("commit", commit.id, text, paths[:_MAX_FILES], at, commit.author)]


def is_worth_reading(path: str) -> bool:
    """Only source code and guides are sent: settings and data files are where secrets live."""
    return role(path) == "source" or genre(path) is not None


def of_file(path: str, content: bytes) -> list[Passage]:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    text = redact(re.sub(OUR_BLOCK, "", text))
    pieces = [""]
    for paragraph in re.findall(
        rf"(?s).{{1,{MAX_PASSAGE}}}?(?:\n\n+|\Z)|.{{1,{MAX_PASSAGE}}}", text
    ):
        if len(pieces[-1]) + len(paragraph) > MAX_PASSAGE:
            pieces.append("")
        pieces[-1] += paragraph
        if len(pieces[-1]) > MAX_PASSAGE // 3 and crc32(paragraph.encode()) % _CUT_EVERY == 0:
            pieces.append("")
    whole = [piece.strip() for piece in pieces if piece.strip()]
    return [Passage("file", path, piece, [path]) for piece in whole if len(text) >= _MIN_FILE]


def _chat_passage(cursor: Cursor, lines: list[str], at: str, last: int, end: int) -> Passage:
    text = "\n".join(lines)
    return Passage("session", cursor.session, text, at=at, cursor=cursor, last=last, end=end)


def _line(event: Event, commands: set[str]) -> str:
    """Tool output is never sent, but for the error lines of a command that failed."""
    if not event.text or (event.role == "result" and not (event.failed and event.call in commands)):
        return ""
    text, half = event.text, MAX_PASSAGE // 2 - 20
    if event.role == "command":
        text = text.partition("\n")[0][:200]
    elif len(text) > 2 * half:
        text = f"{text[:half]} […] {text[-half:]}"
    return f"{_SPEAKERS[event.role]}: {text}"


def _open_question(events: list[Event]) -> list[str]:
    said = [s for e in events if e.role == "assistant" for s in wording.said(e.text)[-1:]]
    return [f"Assistant: {sentence}" for sentence in said[-1:] if wording.is_question(sentence)]
