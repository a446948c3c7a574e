"""What is not worth keeping, whichever extractor proposed it. Patterns compile on first use."""

from __future__ import annotations

import re

from omni_memory.schemas.memory import EPISODES

MIN_WORDS = 3
TOO_SHORT = "too short"
#: Reasons that condemn a whole text, even if they show in only one of its sentences.
NEVER = ("our own text", "boilerplate")
_MAX_READ = 5000

_OWN = r"omni-memory:(?:begin|end)|</?omni-memory>|^\W*\[[0-9a-z]{10}\] \w+[ :]"
_BOILERPLATE = (
    r"\b(?:copyright (?:\(c\)|©|\d{4})|all rights reserved|spdx-license|licensed under"
    r"|without (?:any )?warrant(?:y|ies)|permission is hereby granted|license that can be found)"
    r"|^(?:signed-off|co-authored|reviewed)-by:"
)
#: A reason or a standing rule is worth keeping however casually it is put.
_LASTING = (
    r"\b(?:because|otherwise|so that|since|due to|always|never|must|from now on|decided"
    r"|to (?:avoid|prevent)|instead|rather than)\b|, so\b"
)
_DONE = (
    r"(?:added|changed|created|did|done|finished|fixed|implemented|linked|made|merged|opened|posted"
    r"|pushed|ran|run|started|tested|updated|uploaded|wrote|written|discussed|talked|checked|looked)"
)
_CASUAL = (
    (
        "chatter",
        r"^(?:(?:thanks|thank you|thx|hi|hello|hey|sorry|oops|lgtm|kudos|cheers|good catch"
        r"|you're (?:absolutely )?right|sounds good|looks good)\b|(?:great|cool|nice|sure|perfect)"
        r"(?:[,.!]|$| (?:work|job|idea|question))|[\[~]*@[\w-]+\]?[,:]|(?:reported|suggested) by)"
        r"|\b(?:let me know|hope this helps|feel free to|(?:could|can|would) you (?:please )?\w"
        r"|please (?:also )?(?:review|look|check|have a|take a|close|merge|see))|[:;]-?[)d]$",
    ),
    (
        "narration",
        r"^(?:(?:ok|okay|now|next|first|then|so|also),? )*(?:let me|i'll|i will|i'm going to"
        rf"|i am going to|i(?:'m| am) \w+ing|i (?:have|had) not|i haven't|just noticed|note that i"
        rf"|i(?:'ve| have)? (?:also |just |already |now )?{_DONE}|we (?:discussed|talked))\b"
        r"|^(?:running|checking|reading|looking)\b.*\bnow\W*$"
        r"|^(?:done|fixed|merged) (?:on|in|with)\b"
        r"|\b(?:for a (?:second|sec|moment|minute)|tomorrow|yesterday|(?:last|next) weeks?"
        r"|(?:this|new|separate) (?:work item|ticket|sprint))\b",
    ),
    (
        "aspiration",
        r"(?:^(?:maybe|perhaps|ideally|someday|eventually|we (?:could|might)|it might be)"
        r"|\bwould be (?:nice|good|great|cool))\b(?!.*\bbut\b)",
    ),
)
_FORMS = (
    ("aspiration", r"^\W*(?:todo|wishlist)\b"),
    ("question", r"^(?:[^.!]|\.\w)*\?\W*$"),
    ("not prose", r"^\W*https?://\S+$|\|thumbnail!|^<[^>]*>$|^\{(?:code|noformat)|\);$|[{}] ?\}$"),
)


def rejection(text: str, kind: str = "fact") -> str | None:
    """Return why a text should not become a memory, or None if it may."""
    lower = " ".join(text[:_MAX_READ].lower().replace("’", "'").split())
    rules: tuple[tuple[str, str], ...] = tuple(zip(NEVER, (_OWN, _BOILERPLATE), strict=True))
    if kind not in EPISODES:
        rules += _FORMS
    for reason, pattern in rules:
        if re.search(pattern, lower):
            return reason
    for reason, pattern in () if kind in EPISODES else _CASUAL:
        if re.search(pattern, lower) and not re.search(_LASTING, lower):
            return reason
    return TOO_SHORT if lower.isascii() and len(lower.split()) < MIN_WORDS else None
