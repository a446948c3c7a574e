"""What every client's transcript is read into, and safe ways into its untrusted JSON."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from omni_memory.pipeline.chats.spoken import spoken
from omni_memory.query.errors import error_lines
from omni_memory.workspace import clock
from omni_memory.workspace.redact import redact

Record = dict[str, Any]

_EDIT_TOOLS = r"edit|write|replace|patch|create_file|delete"
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path")
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"
_EXIT_CODE = r'(?im)^(?:process exited with code|exit code:?) (-?\d+)\s*$|"exit_code": ?(-?\d+)'
_MAX_COMMAND = 2000
#: The first moment that has no four-digit year.
_END_OF_TIME = 253_402_300_800


@dataclass
class Event:
    """One thing said or done. Its text is already redacted, and free of what a client added."""

    role: Literal["user", "assistant", "command", "edit", "result"]
    #: What was said, the command that was run, or the error lines of a failed result.
    text: str = ""
    #: Joins a result to its command or edit.
    call: str = ""
    files: tuple[str, ...] = ()
    failed: bool = False
    at: str | None = None
    #: The git branch, where the client records one.
    branch: str | None = None
    #: Where reading has to start to meet this event again.
    position: int = 0


@dataclass
class Chat:
    """One conversation, and how far it has been read. Readers fill it in as they go."""

    path: str
    client: str
    session: str = ""
    cwd: str = ""
    branch: str | None = None
    #: Whether it is a subagent's, in which the "user" is another model.
    delegated: bool = False
    #: Where the last whole record ends: a byte offset in JSON Lines, else a count of messages.
    end: int = 0
    #: Records that could not be read, by cause, less those before `seen` that were counted once.
    skipped: Counter[str] = field(default_factory=Counter)
    seen: int = 0

    def skip(self, cause: str) -> None:
        if self.end >= self.seen:
            self.skipped[cause] += 1


def as_text(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_stamp(value: object) -> str | None:
    """Read an ISO 8601 time, or milliseconds since 1970."""
    try:
        moment = value / 1000 if isinstance(value, int | float) else clock.seconds(as_text(value))
    except (ValueError, OverflowError):
        return None
    return clock.stamp(moment) if 0 < moment < _END_OF_TIME - 1 else None


def blocks_text(content: object) -> str:
    """Join a message's text, whether it is a string or a list of blocks. Thoughts are left out."""
    blocks = (b for b in as_records(content) if not b.get("thought") and not b.get("synthetic"))
    texts = (as_text(b.get("text")) for b in blocks if b.get("type") != "reasoning")
    return as_text(content) or "\n\n".join(filter(None, texts))


def speech(role: object, content: object) -> list[Event]:
    """Return what the user or the assistant said, if anything is left once it is cleaned."""
    if role in ("user", "assistant") and (text := spoken(blocks_text(content))):
        return [Event("user" if role == "user" else "assistant", redact(text))]
    return []


def tool_call(name: object, arguments: object, call: object) -> list[Event]:
    """Return a shell command or an edit. Other tools teach nothing."""
    if re.search(r"omni[-_]memory", as_text(name)):
        return []
    given = as_record(arguments)
    command = given.get("command") or given.get("cmd")
    if isinstance(command, list) and command:
        wrapped = len(command) == 3 and command[1] in ("-c", "-lc")
        command = command[2] if wrapped else " ".join(map(as_text, command))
    patch = as_text(arguments) or as_text(given.get("patchText") or given.get("input") or command)
    files = [path.strip() for path in re.findall(_PATCHED, patch)]
    if re.search(_EDIT_TOOLS, as_text(name).lower()):
        files += [path for key in _PATH_KEYS if (path := as_text(given.get(key)))]
    if files:
        return [Event("edit", call=as_text(call), files=tuple(files))]
    # Our own commands print memories and the private profile, which must not be learned again.
    if (text := as_text(command).strip()) and not re.search(r"omni[-_]memory\s", text):
        return [Event("command", redact(text[: 10 * _MAX_COMMAND])[:_MAX_COMMAND], as_text(call))]
    return []


def tool_result(call: object, output: str, *, failed: bool = False) -> list[Event]:
    """Return how a tool ended. Some clients give the exit code only in the output."""
    if code := re.search(_EXIT_CODE, f"{output[:400]}\n{output[-400:]}"):
        failed = failed or (code[1] or code[2]) != "0"
    errors = "\n".join(error_lines(output))
    return [Event("result", errors, as_text(call), failed=failed)]
