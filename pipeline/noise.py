"""What is not worth keeping, whichever extractor proposed it. Patterns compile on first use."""

from __future__ import annotations

import re

from omni_memory.schemas.memory import EPISODES

MIN_WORDS = 3
TOO_SHORT = "too short"
#: Reasons that condemn a whole text, even if they show in only one of its sentences.
NEVER = ("our own text", "boilerplate")

_ANYWHERE = (
    ("our own text", r"omni-memory:(?:begin|end)|</?omni-memory"),
    (
        "boilerplate",
        r"\bcopyright (?:\(c\)|©|\d{4})|all rights reserved|spdx-license|licensed under"
        r"|without warrant(?:y|ies)|^(?:signed-off|co-authored|reviewed)-by:",
    ),
)
_STATEMENTS = (
    (
        "chatter",
        r"^(?:thanks|thank you|hi|hello|hey|sorry|oops|lgtm|great|cool|nice|sure|good catch"
        r"|you're (?:absolutely )?right|sounds good)\b|\blet me know\b|\bhope this helps\b",
    ),
    (
        "narration",
        r"^(?:(?:ok|okay|now|next|first|then),? )*(?:let me|i'll|i will|i'm going to|i am going to"
        r"|i'm \w+ing|i (?:have|had) not|i haven't)\b|^(?:running|checking|reading|looking)\b.*"
        r"\bnow\W*$|^note that i\b|\bfor a (?:second|sec|moment|minute)\b",
    ),
    (
        "aspiration",
        r"^(?:todo|maybe|perhaps|ideally|someday|eventually|we could|we might)\b"
        r"|\bwould be (?:nice|good|great|cool)\b",
    ),
    ("question", r"^[^.!]*\?\W*$"),
)


def rejection(text: str, kind: str = "fact") -> str | None:
    """Return why a text should not become a memory, or None if it may."""
    lower = " ".join(text.lower().replace("’", "'").split())
    rules = _ANYWHERE if kind in EPISODES else _ANYWHERE + _STATEMENTS
    for reason, pattern in rules:
        if re.search(pattern, lower):
            return reason
    return TOO_SHORT if lower.isascii() and len(lower.split()) < MIN_WORDS else None
