"""What somebody really said in a message, less what clients and hooks put around it.

The prompt hook imports this, so its patterns compile on first use.
"""

from __future__ import annotations

import re

from omni_memory.workspace.text import printable

#: A longer message is mostly a paste. Its start and its end hold what the person wrote.
MAX_MESSAGE = 24_000

OUR_BLOCK = r"<!-- omni-memory:begin -->(?s:.*?)(?:<!-- omni-memory:end -->|\Z)"
#: How the extraction task starts. An agent that is handed it as a prompt is not a user speaking.
OUR_TASK = "You keep the memory of a software project, for whoever changes its code next."

_WRAPPERS = (
    r"omni-memory|system[-_]reminder|hook_context|session_context|environment_context"
    r"|user_instructions|(?:local-)?command-\w+|bash-\w+|ide_\w+|task-notification|turn_aborted"
    r"|user-prompt-submit-hook|attached_files|additional_data|user_shell_command|thinking"
)
_ADDED = (
    rf"(?s)<({_WRAPPERS})(?:\s[^<>]{{0,200}})?>.*?(?:</\1>|\Z)"
    rf"|{OUR_BLOCK}|--- Content from referenced files ---.*"
)
_CLIENT_MESSAGES = (
    "# AGENTS.md instructions",
    "[Request interrupted",
    "This session is being continued from",
    "Stop hook feedback:",
    "Caveat: The messages below",
)


def spoken(message: str) -> str:
    """Return the message's own words, which may be none."""
    _, opened, query = message.partition("<user_query>")
    text = query.partition("</user_query>")[0] if opened else message
    if "<" in text or "--- Content" in text:
        text = re.sub(_ADDED, "\n\n", text)
    text = text.strip()
    if text.startswith(_CLIENT_MESSAGES) or OUR_TASK in text:
        return ""
    if len(text) > 2 and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text = text[1:-1].replace('\\"', '"')  # as `opencode run` quotes its prompt
    if len(text) > MAX_MESSAGE:
        half = MAX_MESSAGE // 2
        # Cut at spaces: half of a secret would no longer look like one.
        text = f"{text[:half].rpartition(' ')[0]}\n\n{text[-half:].partition(' ')[2]}"
    return printable(text).replace("’", "'").strip()
