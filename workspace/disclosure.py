"""Keeping a private value that an MCP client has read out of what is stored afterwards.

Even a hash of a phone number would give it away, so nothing about the value is written down.
It is handed over between two marks, by which capture finds it in the client's own transcript.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from omni_memory.workspace.redact import MARK

#: No JSON writer escapes any of these characters.
OPEN, CLOSE = "[private value] ", " [end of private value]"
_MARKED = re.compile(f"{re.escape(OPEN)}(.{{1,200000}}?){re.escape(CLOSE)}")
#: What a model may put between two characters as it repeats a value: `555 0100`, `(555) 01-00`.
_GAP = r"[\W_]{0,3}"


def marked(value: str) -> str:
    return OPEN + value + CLOSE


def within(record: str) -> Iterator[str]:
    """Yield the marked values in some JSON text. Codex nests that in another JSON string."""
    for value in _MARKED.findall(record):
        with suppress(ValueError):  # it was not nested
            for _ in range(2):
                yield (value := json.loads(f'"{value}"'))


def hide(text: str, values: Iterable[str]) -> str:
    """Replace each value, in any letter case and with any spacing or punctuation inside it."""
    for value in sorted(values, key=len, reverse=True):
        letters = re.findall(r"[^\W_]", value)
        pattern = _GAP.join(letters) or re.escape(value)
        text = re.sub(rf"(?i)(?<![a-z0-9]){pattern}(?![a-z0-9])", MARK, text)
    return text
