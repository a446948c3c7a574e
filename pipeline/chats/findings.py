"""What the heuristic extractor makes of a chat, before it is tied to the repository."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

_PATH = r"(?<![\w/.:-])(?:[A-Za-z]:)?[\w./\\-]{1,200}\.[A-Za-z]\w{0,7}(?![\w(])"
_NAME = (
    r"`([A-Za-z_][\w.]{2,80})(?:\([^`]{0,80}\))?`|\b([A-Za-z_][\w.]{2,80})\("
    r"|\b(_*[A-Za-z][A-Za-z\d]{0,40}(?:_[A-Za-z\d]{1,40}){1,8}|[A-Za-z][a-z]{1,30}[A-Z]\w{1,60}"
    r"|[A-Z][a-z]{1,30}\.[a-z_]\w{2,60})\b"
)


@dataclass
class Finding:
    text: str
    kind: str
    #: Its place in the chat, for one that may be rewritten as the chat goes on. With none, its
    #: words identify it, and saying them again in another chat adds only a source.
    key: str | None = None
    #: The user's words that led to it.
    quote: str | None = None
    #: The part of its text that names its code, if the whole also names other code.
    naming: str | None = None
    #: The talk around it and the files edited for it, in case its text names no code.
    about: str = ""
    edited: list[str] = field(default_factory=list)
    #: Whether the user called it a change to something settled before.
    amends: bool = False
    #: Statements that the prompt hook may have stored alone, and that this one takes in.
    absorbs: list[str] = field(default_factory=list)
    #: Whether the words are all the assistant's, and so may repeat a memory that it was shown.
    by_assistant: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)
    at: str | None = None
    branch: str | None = None


def paths_in(text: str) -> list[str]:
    """Return the words that may be file names, the most mentioned first."""
    return [path for path, _ in Counter(re.findall(_PATH, text)).most_common()]


def names_in(text: str) -> list[str]:
    """Return the words that are written as code, the most mentioned first."""
    names = Counter("".join(groups) for groups in re.findall(_NAME, text))
    return [name for name, _ in names.most_common()]
