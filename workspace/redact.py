"""Secrets are replaced before any write or request."""

from __future__ import annotations

import re

from omni_memory.workspace.secret_shapes import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Value = TypeVar("Value")

MARK = "[redacted]"

_CUES = {cue for cues, _, _ in RULES for cue in cues}
_SECRET_NAMES = (
    *("password", "passwd", "passphrase", "secret", "token", "authorization"),
    *("apikey", "privatekey", "secretkey", "accesskey"),
)
#: Fields that hold our own identifiers and git's, which must stay as they are.
_IDENTIFIERS = frozenset(("id", "uid", "op", "at", "created_at", "anchors", "branch_id"))


def redact(text: str) -> str:
    """Return `text` with each secret replaced, and the words around it kept."""
    lowered = text.lower()
    if not (present := {cue for cue in _CUES if cue in lowered}):
        return text
    for cues, pattern, is_secret in RULES:
        if not present.isdisjoint(cues):
            text = _replace(text, pattern, is_secret)
    return text


def redact_all(value: Value, spared: frozenset[str] = _IDENTIFIERS) -> Value:
    """Redact every text inside JSON-like data, but for the `spared` fields."""
    clean: Any = value
    if isinstance(value, str):
        clean = redact(value)
    elif isinstance(value, list | tuple):
        clean = [redact_all(item, spared) for item in value]
    elif isinstance(value, dict):
        clean = {
            redact_all(name): _redact_field(name, item, spared) for name, item in value.items()
        }
    return clean  # type: ignore[no-any-return]


def _redact_field(name: str, value: object, spared: frozenset[str]) -> object:
    if name in spared:
        return value
    named = str(name).lower().replace("_", "").replace("-", "").endswith(_SECRET_NAMES)
    if named and value and type(value) in (str, int):
        return MARK
    return redact_all(value, frozenset() if name == "metadata" else spared)


def _replace(text: str, pattern: str, is_secret: Callable[[str], bool]) -> str:
    def hide(match: re.Match[str]) -> str:
        found = match["secret"]
        quoted = len(found) > 2 and found[0] == found[-1] and found[0] in "\"'`"
        value = found[1:-1].removesuffix("\\") if quoted else found.rstrip(".,;:)")
        if not value or not is_secret(value):
            return match[0]
        start = match.start("secret") + quoted
        return text[match.start() : start] + MARK + text[start + len(value) : match.end()]

    return re.sub(pattern, hide, text)
