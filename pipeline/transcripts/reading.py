"""A transcript as a stream of events, from any position, also while it is being written."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import islice
from typing import BinaryIO

from omni_memory.pipeline.transcripts import dialects, opencode
from omni_memory.pipeline.transcripts.events import (
    Chat,
    Event,
    Record,
    as_record,
    as_records,
    as_text,
)
from omni_memory.workspace import disclosure, profile
from omni_memory.workspace.errors import OmniError

#: A larger record is a tool's output or an image, and is passed over without being held.
MAX_RECORD = 4 << 20
#: The limit on a transcript that is one JSON document, since that cannot be streamed.
MAX_DOCUMENT = 128 << 20
#: How many records may come before the first one that shows its client.
_PREAMBLE = 500
_SEALED = 4096

Records = Iterable[tuple[int, Record]]


def open_chats(path: str) -> list[Chat]:
    """Return the chats in a file, whose shape tells its client; none if it is no transcript."""
    with open(path, "rb") as file:
        if file.read(len(opencode.MAGIC)) == opencode.MAGIC:
            return opencode.sessions(path)
    probe = Chat(path, "")
    head = [_document(path)] if _is_document(path) else (r for _, r in _lines(probe, 0))
    for record in islice(head, _PREAMBLE):
        if found := dialects.recognise(record):
            chat, info = Chat(path, found), as_record(record.get("info"))
            chat.session, chat.cwd = as_text(info.get("id")), as_text(info.get("directory"))
            folder = os.path.basename(os.path.dirname(path))
            chat.delegated = folder == "subagents" or record.get("kind") == "subagent"
            dialects.events(record, chat)
            chat.session = chat.session or os.path.splitext(os.path.basename(path))[0]
            return [chat]
    return []


def read(chat: Chat, start: int = 0, seen: int = 0) -> Iterator[Event]:
    """Yield the events from `start` on, and move `chat.end` along. Skips count from `seen` on."""
    chat.end, chat.seen = start, seen
    records, private = _records(chat, start), _disclosed(chat)
    if chat.client == "gemini":
        found = _last_versions(chat, records)
    else:
        found = (e for position, r in records for e in _placed(r, chat, position))
    return (replace(e, text=disclosure.hide(e.text, private)) for e in found) if private else found


def seal(chat: Chat, end: int) -> str:
    """Return text that stays the same for as long as the chat only grows past `end`."""
    if chat.client == "opencode" or _is_document(chat.path):
        return ""
    with open(chat.path, "rb") as file:
        start = file.seek(max(0, end - _SEALED))
        return blake2b(file.read(end - start), digest_size=8).hexdigest()


def is_shared(chat: Chat) -> bool:
    """Whether the chat's file is OpenCode's database, which holds those of every project."""
    return chat.client == "opencode" and not _is_document(chat.path)


def may_have_grown(chat: Chat, end: int) -> bool:
    return not seal(chat, end) or os.path.getsize(chat.path) > end


def _disclosed(chat: Chat) -> set[str]:
    """Return the private values that the chat has read, also before where reading starts."""
    if not os.path.exists(profile.private_path()):
        return set()
    if is_shared(chat):
        holding = opencode.parts_holding(chat, disclosure.OPEN)
    else:
        with open(chat.path, "rb") as file:
            lines, mark = iter(partial(file.readline, MAX_RECORD), b""), disclosure.OPEN.encode()
            holding = [line.decode(errors="replace") for line in lines if mark in line]
    return {value for record in holding for value in disclosure.within(record)}


def _records(chat: Chat, start: int) -> Records:
    if _is_document(chat.path):
        messages = as_records(_document(chat.path).get("messages"))
        chat.end = len(messages)
        return islice(enumerate(messages), start, None)
    if is_shared(chat):
        return opencode.messages(chat, start, MAX_RECORD)
    return _lines(chat, start)


def _placed(record: Record, chat: Chat, position: int) -> list[Event]:
    found = dialects.events(record, chat)
    for event in found:
        event.position = position
    return found


def _last_versions(chat: Chat, records: Records) -> Iterator[Event]:
    """Gemini CLI writes a message again as it changes, and can rewind to before one."""
    messages: dict[str, tuple[int, list[Event]]] = {}
    for position, record in records:
        if (rewound := as_text(record.get("$rewindTo"))) in messages:
            messages = dict(islice(messages.items(), list(messages).index(rewound)))
        elif "type" in record:
            id_ = as_text(record.get("id")) or str(position)
            first = messages[id_][0] if id_ in messages else position
            messages[id_] = first, _placed(record, chat, first)
    for _, found in messages.values():
        yield from found


def _lines(chat: Chat, start: int) -> Iterator[tuple[int, Record]]:
    """Yield each record with its offset. A last line that is still being written is left."""
    with open(chat.path, "rb") as file:
        chat.end = file.seek(start)
        while line := file.readline(MAX_RECORD):
            if len(line) == MAX_RECORD and not line.endswith(b"\n"):
                if not _pass_line(file):
                    return
                chat.skip("too large")
            elif line.strip():
                try:
                    record = json.loads(line.decode("utf-8-sig", errors="replace"))
                except (ValueError, RecursionError):
                    if not line.endswith(b"\n"):
                        return
                    chat.skip("not JSON")
                else:
                    yield chat.end, as_record(record)
            chat.end = file.tell()


def _pass_line(file: BinaryIO) -> bool:
    """Move past the end of this line. Returns False if it has none yet."""
    while rest := file.readline(1 << 20):
        if rest.endswith(b"\n"):
            return True
    return False


def _is_document(path: str) -> bool:
    return path.lower().endswith(".json")


def _document(path: str) -> Record:
    if os.path.getsize(path) > MAX_DOCUMENT:
        raise OmniError(f"{path} is over {MAX_DOCUMENT >> 20} MB; only JSON Lines may be larger")
    with open(path, "rb") as file:
        try:
            return as_record(json.load(file))
        except (ValueError, RecursionError) as error:
            raise OmniError(
                f"{path} is not one JSON document ({error}); if it is JSON Lines, name it .jsonl"
            ) from None
