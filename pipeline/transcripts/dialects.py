"""How each client writes one record. Only known kinds are read: the rest repeat our own text."""

import json
import re
from collections.abc import Callable

from omni_memory.pipeline.transcripts.events import (
    Chat,
    Event,
    Record,
    as_record,
    as_records,
    as_stamp,
    as_text,
    blocks_text,
    speech,
    tool_call,
    tool_result,
)

_CLAUDE_NOT_SPOKEN = (
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
)
#: What Claude Code returns for a tool call that its user refused with a reason.
_REFUSED = (
    r"(?s)The user doesn't want to proceed with this tool use\..{0,200}?the user said:\s"
    r"(?!The user wants to clarify)(.*?)(?:\n\nNote: The user's|\Z)"
)


def recognise(record: Record) -> str | None:
    """Name the client that wrote a record, if its shape tells."""
    if "payload" in record and "type" in record:
        return "codex"
    if "projectHash" in record or record.get("type") == "gemini":
        return "gemini"
    if "info" in record and "messages" in record:
        return "opencode"
    if "message" in record and record.get("type") in ("user", "assistant"):
        return "claude-code"
    if "message" in record and "role" in record:
        return "cursor"
    return None


def events(record: Record, chat: Chat) -> list[Event]:
    """Return what a record holds, and note in `chat` what it says of the session."""
    found = DIALECTS[chat.client](record, chat)
    if chat.delegated or record.get("isSidechain"):
        found = [event for event in found if event.role != "user"]
    at = as_stamp(record.get("timestamp")) if found else None
    for event in found:
        event.at, event.branch = at, chat.branch
    return found


def _claude_code(record: Record, chat: Chat) -> list[Event]:
    role, attached = record.get("type"), as_record(record.get("attachment"))
    if attached.get("type") == "queued_command":  # typed while the agent was at work
        sender = as_record(attached.get("origin")).get("kind", "human")
        typed = sender == "human" and attached.get("commandMode", "prompt") == "prompt"
        return (
            speech("user", attached.get("prompt")) if typed and not attached.get("isMeta") else []
        )
    if role not in ("user", "assistant"):
        return []
    chat.session = chat.session or as_text(record.get("sessionId"))
    chat.cwd = chat.cwd or as_text(record.get("cwd"))
    chat.branch = as_text(record.get("gitBranch")) or chat.branch
    if any(record.get(flag) for flag in _CLAUDE_NOT_SPOKEN):
        return []
    content = as_record(record.get("message")).get("content")
    return _blocks(role, content) + _said_through_tools(record, content)


def _said_through_tools(record: Record, content: object) -> list[Event]:
    """Return the user's answers to a question dialog, and their reasons for refusing a tool."""
    found, result = [], as_record(record.get("toolUseResult"))
    for question, answer in as_record(result.get("questions") and result.get("answers")).items():
        found += [*speech("assistant", question), *speech("user", answer)]
    for block in as_records(content):
        refused = block.get("is_error") and re.match(_REFUSED, blocks_text(block.get("content")))
        found += speech("user", refused[1]) if refused else []
    return found


def _cursor(record: Record, _chat: Chat) -> list[Event]:
    return _blocks(record.get("role"), as_record(record.get("message")).get("content"))


def _blocks(role: object, content: object) -> list[Event]:
    found = speech(role, content)
    for block in as_records(content):
        if block.get("type") == "tool_use":
            found += tool_call(block.get("name"), block.get("input"), block.get("id"))
        elif block.get("type") == "tool_result":
            output, failed = blocks_text(block.get("content")), bool(block.get("is_error"))
            found += tool_result(block.get("tool_use_id"), output, failed=failed)
    return found


def _codex(record: Record, chat: Chat) -> list[Event]:
    payload = as_record(record.get("payload"))
    if record.get("type") == "session_meta":
        chat.session = chat.session or as_text(payload.get("id"))
        chat.cwd = as_text(payload.get("cwd"))
        chat.delegated = "subagent" in as_record(payload.get("source"))
        chat.branch = as_text(as_record(payload.get("git")).get("branch")) or None
    if record.get("type") != "response_item":
        return []
    kind, call = payload.get("type"), payload.get("call_id")
    if kind == "message":
        return speech(payload.get("role"), _typed_blocks(payload))
    if kind == "function_call":
        return tool_call(payload.get("name"), _decoded(payload.get("arguments")), call)
    if kind == "custom_tool_call":
        return tool_call(payload.get("name"), payload.get("input"), call)
    if kind in ("function_call_output", "custom_tool_call_output"):
        output = blocks_text(payload.get("output"))
        older = _decoded(output) if output.startswith('{"output"') else {}
        failed = bool(as_record(older.get("metadata")).get("exit_code"))
        return tool_result(call, as_text(older.get("output")) or output, failed=failed)
    return []


def _typed_blocks(payload: Record) -> object:
    """Codex sends AGENTS.md and its environment as the user too, and labels each block."""
    passed = as_record(payload.get("internal_chat_message_metadata_passthrough"))
    kinds = passed.get("content_item_kinds")
    if payload.get("role") != "user" or not isinstance(kinds, list):
        return payload.get("content")
    labelled = zip(as_records(payload.get("content")), kinds, strict=False)
    return [block for block, kind in labelled if kind == "user.text"]


def _decoded(text: object) -> Record:
    try:
        return as_record(json.loads(as_text(text)))
    except (ValueError, RecursionError):
        return {}  # a model wrote these arguments, and the client refused them too


def _gemini(record: Record, chat: Chat) -> list[Event]:
    chat.session = chat.session or as_text(record.get("sessionId"))
    role = "assistant" if record.get("type") == "gemini" else record.get("type")
    found = speech(role, record.get("content"))
    for call in as_records(record.get("toolCalls")):
        found += tool_call(call.get("name"), call.get("args"), call.get("id"))
        for part in as_records(call.get("result")):
            response = as_record(as_record(part.get("functionResponse")).get("response"))
            output = as_text(response.get("output") or response.get("error"))
            found += tool_result(call.get("id"), output, failed=call.get("status") != "success")
    return found


def _opencode(record: Record, _chat: Chat) -> list[Event]:
    """Read a message with its parts, as `opencode export` prints it."""
    info = as_record(record.get("info"))
    record["timestamp"] = as_record(info.get("time")).get("created")
    if info.get("summary") is True:  # written by compaction
        return []
    found = []
    for part in as_records(record.get("parts")):
        state, call = as_record(part.get("state")), part.get("callID")
        if part.get("type") == "text":
            found += speech(info.get("role"), [part])
        elif part.get("type") == "tool" and state.get("status") in ("completed", "error"):
            failed = state["status"] == "error" or bool(
                as_record(state.get("metadata")).get("exit")
            )
            found += tool_call(part.get("tool"), state.get("input"), call)
            output = as_text(state.get("output") or state.get("error"))
            found += tool_result(call, output, failed=failed)
    return found


DIALECTS: dict[str, Callable[[Record, Chat], list[Event]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "cursor": _cursor,
}
