"""JSON Lines, and what people save in its place: an array, or objects spread over many lines."""

import json
import re
from collections.abc import Iterator

from omni_memory.workspace.errors import OmniError

_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")
_DECODER = json.JSONDecoder(strict=False)


def values(text: str, name: str) -> Iterator[tuple[str, object]]:
    """Yield each top-level value, or each item of a top-level array, with where it starts."""
    at, line, counted, in_array = 0, 1, 0, False
    while (at := _skip(text, at)) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if text[at] == "[]"[in_array]:
            at, in_array = at + 1, not in_array
            continue
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            raise OmniError(f"{name} line {line} is not JSON: {cause}") from None
        except (ValueError, RecursionError):
            raise OmniError(
                f"{name} line {line} has too deep a nesting or too long a number"
            ) from None
        yield f"{name} line {line}", value
    if in_array:
        raise OmniError(f"{name} ends inside an array; it may have been cut short")


def _skip(text: str, at: int) -> int:
    gap = _BETWEEN.match(text, at)
    return gap.end() if gap else at
