"""How each client names its events and wants to be answered."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Reply = dict[str, object]

#: With this variable set, as by `doctor`, a hook answers and writes nothing.
PROBE = "OMNI_MEMORY_PROBE"
#: Set for whatever the Claude Code plugin runs.
PLUGIN = "OMNI_MEMORY_PLUGIN"
#: Other names for clients.
ALIASES = {
    "claude": "claude-code",
    "codex-cli": "codex",
    "gemini-cli": "gemini",
    "copilot": "vscode",
    "vs-code": "vscode",
    "claw-code": "claw",
}


class Dialect:
    """`events` gives our name for each of the client's; `heard` are those that can add context."""

    def __init__(
        self,
        events: dict[str, str],
        heard: str,
        context: Callable[[str, str], Reply],
        deny: Callable[[str], Reply] | None = None,
        *,
        silence: Reply | None = None,
        failure_mark: str | None = None,
        means_compaction: bool = True,
    ) -> None:
        self.events, self.heard = events, heard.split()
        self.context, self.deny = context, deny
        #: The answer when there is nothing to say, for a client that needs one.
        self.silence = silence
        #: With no event for a failure, what a failed command's output holds; empty if any may be.
        self.failure_mark = failure_mark
        #: False if its event also fires whenever it merely considers a compaction.
        self.means_compaction = means_compaction


def _specific(event: str, text: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _specific_denial(reason: str) -> Reply:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _cursor(event: str, text: str) -> Reply:
    go_on: Reply = {"continue": True} if event == "beforeSubmitPrompt" else {}
    return go_on | {"additional_context": text}


_CLAUDE = {
    "SessionStart": "start",
    "SubagentStart": "subagent",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool_failed",
    "Stop": "stop",
    "PreCompact": "compact",
    "SessionEnd": "end",
}
_CLAUDE_HEARD = "start subagent prompt before_tool tool tool_failed"


def _claude_less(*missing: str) -> dict[str, str]:
    return {name: kind for name, kind in _CLAUDE.items() if name not in missing}


DIALECTS = {
    "claude-code": Dialect(_CLAUDE, _CLAUDE_HEARD, _specific, _specific_denial),
    "codex": Dialect(
        _claude_less("PostToolUseFailure"),
        _CLAUDE_HEARD,
        _specific,
        _specific_denial,
        failure_mark="",
    ),
    "vscode": Dialect(
        _claude_less("PostToolUseFailure", "SessionEnd"),
        "start subagent before_tool tool",
        _specific,
        _specific_denial,
        failure_mark="",
    ),
    "claw": Dialect(
        {name: kind for name, kind in _CLAUDE.items() if "Tool" in name},
        "before_tool tool tool_failed",
        _specific,
        _specific_denial,
    ),
    # Our own plugin (clients/templates/opencode.js) sends these, and reads the answer.
    "opencode": Dialect(
        _CLAUDE, "start subagent prompt tool tool_failed", _specific, _specific_denial
    ),
    "gemini": Dialect(
        {
            "SessionStart": "start",
            "BeforeAgent": "prompt",
            "BeforeTool": "before_tool",
            "AfterTool": "tool",
            "AfterAgent": "stop",
            "PreCompress": "compact",
            "SessionEnd": "end",
        },
        "start prompt tool",
        _specific,
        lambda reason: {"decision": "deny", "reason": reason},
        failure_mark="Exit Code: ",
        means_compaction=False,
    ),
    "cursor": Dialect(
        {
            "sessionStart": "start",
            "beforeSubmitPrompt": "prompt",
            "preToolUse": "before_tool",
            "postToolUse": "tool",
            "stop": "stop",
            "preCompact": "compact",
            "sessionEnd": "end",
        },
        "start prompt tool",
        _cursor,
        lambda reason: {"permission": "deny", "agent_message": reason},
        failure_mark="",
    ),
    "cline": Dialect(
        {
            "TaskStart": "start",
            "TaskResume": "start",
            "UserPromptSubmit": "prompt",
            "PreToolUse": "before_tool",
            "PostToolUse": "tool",
            "PreCompact": "compact",
            "TaskComplete": "stop",
            "TaskCancel": "end",
        },
        "start prompt before_tool tool",
        lambda _, text: {"cancel": False, "contextModification": text},
        lambda reason: {"cancel": True, "errorMessage": reason},
        silence={"cancel": False},
        failure_mark="",
    ),
    "antigravity": Dialect(
        {"PreInvocation": "prompt", "PostToolUse": "tool", "Stop": "stop"},
        "prompt",
        lambda _, text: {"injectSteps": [{"ephemeralMessage": text}]},
        silence={},
    ),
    "windsurf": Dialect(
        {
            "pre_user_prompt": "prompt",
            "post_write_code": "tool",
            "post_cascade_response_with_transcript": "stop",
        },
        "",
        lambda _, __: {},
    ),
}
