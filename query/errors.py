"""Telling an error in a tool's output, and finding the memories that say how it was fixed."""

from __future__ import annotations

import re

from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Memory

MAX_LINES = 3
MAX_FIXES = 2
_MAX_LINE = 200
#: Characters read from each end of an output.
_WINDOW = 20_000
_CUES = (
    *("error", "exception", "fatal", "panic", "fail", "not found", "no such", "denied", "refused"),
    *("cannot", "can't", "could not", "unable", "undefined", "err!", "timed out", "fault"),
)
#: A line that names its error and then gives a message, as against one that only counts failures.
_NAMED = r"(?:[a-z]Error|Exception|(?i:\berror|\bfatal|\bpanic(?:ked)?))\b[^:]{0,40}: +\S"
_PLAIN = (
    r"(?i)\b(?:not found|no such|denied|refused|cannot|can't|could not|unable to|undefined"
    r"|timed out|segmentation fault|failed to)\b"
)
_NOT_AN_ERROR = r"(?i)(?:>|raise |throw |except |warning\b|#|//|at |error: \(none\))"
_GENERIC = frozenset(("error", "fatal", "the", "a", "an", "is", "to", "of", "in", "at", "line"))
#: The share of an error's words that a memory in prose has to hold.
_QUOTED = 0.85
_MIN_WORDS = 3
_CANDIDATES = 10


def error_lines(output: str) -> list[str]:
    """Return the few lines that say what went wrong, redacted, with the most telling first."""
    if len(output) > 2 * _WINDOW:
        head, tail = output[:_WINDOW].rpartition("\n")[0], output[-_WINDOW:].partition("\n")[2]
        output = f"{head}\n{tail}"
    lower = output.lower()
    if not (cues := [cue for cue in _CUES if cue in lower]):
        return []
    lines = [line for line in output.splitlines() if any(cue in line.lower() for cue in cues)]
    lines = [re.sub(r"\x1b\[[\d;]*m", "", line[:2000]).strip() for line in lines]
    lines = [line for line in lines if not re.match(_NOT_AN_ERROR, line)]
    telling = [line for line in lines if re.search(_NAMED, line)]
    telling = telling or [line for line in lines if re.search(_PLAIN, line)]
    if "Traceback (most recent call last)" in output:
        telling.reverse()
    bare = (re.sub(r"^(?:E\s+|Output: |FAILED \S+ - |ERROR \S+ - )", "", line) for line in telling)
    return [shorten(redact(line), _MAX_LINE) for line in list(dict.fromkeys(bare))[:MAX_LINES]]


def signature(line: str) -> str:
    """Return an error's words, less what differs between two runs: folders, places, addresses."""
    varying = (
        r"[^\s'\"`]*[/\\](?=[^\s/\\]+)|:\d+:\d+|(?<=\.\w\w):\d+|\bline \d+|\b0x[0-9a-f]+"
        r"|[\d.]+m?s\b"
    )
    words = re.findall(r"\w+", re.sub(varying, " ", line.lower()))
    return " ".join(word for word in words if word not in _GENERIC)


def known_fixes(reader: Reader, output: str) -> list[Memory]:
    """Return the memories about the very error in a failed command's output, or none."""
    found: dict[str, Memory] = {}
    for line in error_lines(output):
        if error := signature(line):
            matches = reader.search(error, limit=_CANDIDATES)
            found |= {memory.id: memory for memory in matches if _is_about(memory, error)}
    return sorted(found.values(), key=lambda m: m.kind != "error_pattern")[:MAX_FIXES]


def _is_about(memory: Memory, error: str) -> bool:
    if memory.kind not in ("error_pattern", "gotcha", "lesson", "fact"):
        return False
    if "error" in memory.metadata and memory.origin == "chat":
        return bool(memory.metadata["error"] == error)
    words = set(error.split())
    held = words.intersection(re.findall(r"\w+", memory.text.lower()))
    return len(words) >= _MIN_WORDS and len(held) >= _QUOTED * len(words)
