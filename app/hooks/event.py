"""One hook call, read from any client's payload. A field of the wrong type counts as absent."""

from __future__ import annotations

import os

from omni_memory.schemas.dialects import DIALECTS
from omni_memory.workspace.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from omni_memory.workspace.checkout import Checkout

#: Where clients put each field, as dotted paths into the payload; the first that is there counts.
_PLACES = {
    "name": "hook_event_name hookEventName hookName agent_action_name",
    "session": "session_id sessionId conversation_id conversationId taskId trajectory_id",
    "folder": "cwd workspace_roots.0 workspaceRoots.0 workspacePaths.0",
    "transcript": "transcript_path transcriptPath tool_info.transcript_path",
    "prompt": "prompt userPromptSubmit.prompt tool_info.user_prompt",
    "tool": "tool_name postToolUse.toolName preToolUse.toolName toolCall.name agent_action_name",
    "input": "tool_input postToolUse.parameters preToolUse.parameters tool_info toolCall.args",
    "output": "error tool_response.llmContent tool_response tool_output postToolUse.result",
    "path": "file_path filePath notebook_path path TargetFile AbsolutePath",
    "command": "command patchText input CommandLine",
    "workdir": "workdir dir_path cwd Cwd",
    "written": "new_string newString",
}
_EDIT_WORDS = ("edit", "write", "patch", "replace", "create_file")
_SHELL_WORDS = ("bash", "shell", "command", "terminal")
_PATCH_MARKS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_SEPARATORS = str.maketrans(dict.fromkeys(";|&<>()=:`", " "))
MAX_PATHS = 8
_MAX_WORDS = 200
_MAX_OUTPUT = 20_000


class Event:
    """`kind` is our name for the event, and is empty for one that we have no use for."""

    def __init__(self, client: str, payload: dict[str, Any], name: str = "") -> None:
        self.client = _sender(client, payload)
        self.dialect = DIALECTS[self.client]
        self.name = name or _text(payload, "name")
        self.kind = self.dialect.events.get(self.name, "")
        self.session = _text(payload, "session")[:200] or "unnamed"
        self.subagent = _text(payload, "agent_id")[:200]
        cause = _text(payload, "source trigger")
        #: Whether what the chat was shown is about to go, or has just gone.
        self.loses_context = cause in ("compact", "clear") or (
            self.kind == "compact" and (cause == "manual" or self.dialect.means_compaction)
        )
        self.folder, self.transcript = _text(payload, "folder"), _text(payload, "transcript")
        # Gemini CLI hands back our own briefing as the head of the prompt.
        self.prompt = _text(payload, "prompt").rpartition("</hook_context>")[2].strip()

        tool = _text(payload, "tool").lower()
        ours_or_todo = tool.startswith("mcp") or "todo" in tool
        self.edits = not ours_or_todo and any(word in tool for word in _EDIT_WORDS)
        self.runs = not ours_or_todo and any(word in tool for word in _SHELL_WORDS)
        self._input = _find(payload, "input", dict) or {}
        #: The text that an edit put in, if the client says.
        self.written = _text(self._input, "written")
        output, mark = _text(payload, "output"), self.dialect.failure_mark
        failed = self.kind == "tool_failed" or (mark is not None and mark in output)
        #: The output of a command that failed, or may have. Errors are at its two ends.
        self.error = ends(output, _MAX_OUTPUT) if self.runs and failed else ""

    def paths(self, checkout: Checkout, *, any_worktree: bool = False) -> list[str]:
        """Return the repository's files that the tool touches, or that a command names."""
        command = _text(self._input, "command")
        if self.runs:
            start = os.path.join(checkout.start, _text(self._input, "workdir"))
            named = _from_folder(_words(command)[:_MAX_WORDS], start)
        else:
            marked = (line for line in command.splitlines() if line.startswith(_PATCH_MARKS))
            named = [_text(self._input, "path"), *(line.partition(": ")[2] for line in marked)]
        found: dict[str, None] = {}
        relative = checkout.in_any_worktree if any_worktree else checkout.relative
        for name in named[:_MAX_WORDS]:
            exists = os.path.isfile(os.path.join(checkout.start, name))
            if name and "\0" not in name and (exists or self.edits):
                try:
                    found[relative(name)] = None
                except UsageError:
                    continue  # outside the repository
        return list(found)[:MAX_PATHS]


def ends(text: str, limit: int) -> str:
    """Cut the middle out of a text that is longer than `limit`."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-limit // 2 :]}"


def _sender(client: str, payload: dict[str, Any]) -> str:
    """Name who really sent this: Cursor and VS Code also run the hooks in Claude Code's files."""
    if client == "claude-code" and "cursor_version" in payload:
        return "cursor"
    copilots = "timestamp" in payload and "copilot" in _text(payload, "transcript").lower()
    if client == "claude-code" and ("hookEventName" in payload or copilots):
        return "vscode"
    return client


def _words(command: str) -> list[str]:
    """Split a command roughly: all that matters is which of its parts are files."""
    head = command[:_MAX_OUTPUT]
    quoted = [part for mark in "'\"" for part in head.split(mark)[1::2]]
    words = head.translate(_SEPARATORS).replace("\\ ", "\0").split()
    return [word.strip("'\"").replace("\0", " ") for word in words] + quoted


def _from_folder(words: list[str], folder: str) -> list[str]:
    """Read each word as a path from where the shell then stands, which a `cd` changes."""
    paths = []
    for before, word in zip(["", *words], words, strict=False):
        paths.append(os.path.join(folder, word))
        if before == "cd" and os.path.isdir(paths[-1]):
            folder = paths[-1]
    return paths


def _text(payload: dict[str, Any], field: str) -> str:
    found: str = _find(payload, field, str) or ""
    return found if found.isascii() else found.encode(errors="replace").decode()


def _find(payload: dict[str, Any], field: str, wanted: type) -> Any:
    for place in _PLACES.get(field, field).split():
        value: object = payload
        for key in place.split("."):
            if isinstance(value, list):
                value = value[0] if value and key == "0" else None
            else:
                value = value.get(key) if isinstance(value, dict) else None
        if value and isinstance(value, wanted):
            return value
    return None
