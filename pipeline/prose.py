"""Reading English prose: its sentences, and what kind of knowledge one holds.

Patterns are kept as text and compiled on first use, so that a hook can import this module.
"""

from __future__ import annotations

import re

_BOUNDARY = r"`[^`\n]{1,200}`|([.!?][\"')\]*]{0,4})\s+(?=[^\sa-z]|[a-z]+[_.(A-Z])|(\n)"
_ABBREVIATION = r"(?i)(?:\b(?:e\.g|i\.e|vs|cf|viz|approx|resp|incl|mr|dr|al|fig|eq)|\.|^\W*\d+)$"
BULLET = r"\s*(?:[-*+•]|\d{1,2}[.)]|#\.)\s+"

REASON = (
    r"\b(?:because|otherwise|so that|due to|in order (?:to|for)|the reason|so as to|hence"
    r"|therefore|or else|rather than|instead of|to (?:avoid|prevent|ensure|keep|preserve))\b"
    r"|\bsince (?!v?\d)|, (?:so|as) "
)
_KINDS = (
    (
        "gotcha",
        r"\b(?:work[- ]?around|work(?:s|ing) around|beware|careful|caution|caveat|warning:|gotcha"
        r"|pitfall|hack|quirk|surprising(?:ly)?|silently|race condition|deadlocks?|watch out)",
    ),
    (
        "constraint",
        r"\b(?:must|never|always|(?:do not|don't) \w+|should(?: not|n't)|not allowed|only ever"
        r"|(?:has|have|needs?) to be|is required|cannot|can't)\b",
    ),
    ("preference", r"\b(?:i|we) (?:prefer|like|want)\b|^prefer\b"),
    (
        "decision",
        r"\b(?:decided|chose|chosen|on purpose|deliberately|intentional(?:ly)?|by design"
        rf"|we (?:use|keep|went with|opted)|settled on)\b|{REASON}",
    ),
)


def paragraphs(text: str) -> list[str]:
    """Join wrapped lines. A blank line or a list item starts another paragraph."""
    found: list[list[str]] = [[]]
    for line in text.splitlines():
        bullet = re.match(BULLET, line)
        if bullet or not line.strip():
            found.append([])
        found[-1] += line[bullet.end() if bullet else 0 :].split()
    return [" ".join(words) for words in found if words]


def sentences(text: str) -> list[str]:
    """Split text into sentences, each on one line. Code in backticks is never split."""
    text = "\n".join(paragraphs(text))
    found, start = [], 0
    for match in re.finditer(_BOUNDARY, text):
        before = text[max(start, match.start() - 12) : match.start()]
        if match[2] or (match[1] and not re.search(_ABBREVIATION, before)):
            found.append(text[start : match.end()].strip())
            start = match.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]


def classify(text: str) -> str | None:
    """Return the kind of memory that the text's wording marks it as, or None for plain prose."""
    lower = text.lower().replace("’", "'")
    return next((kind for kind, cue in _KINDS if re.search(cue, lower)), None)
