"""Whether two path patterns could match one file, even one that does not exist yet.

`*` and `?` stay within a folder, `**` spans folders, and `[a-z]` is one of those characters.
Brackets also stand for themselves, because web frameworks name folders `[id]`.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


def is_glob(text: str) -> bool:
    return any(char in text for char in "*?[")


def overlap(one: str, other: str) -> bool:
    return _meet(one.split("/"), other.split("/"), "**", _names_meet)


def _names_meet(one: str, other: str) -> bool:
    if not is_glob(one + other):
        return one == other
    return any(_meet(a, b, "*", _characters_meet) for a in _tokens(one) for b in _tokens(other))


def _tokens(name: str) -> list[Sequence[str]]:
    """Read a name with its brackets as themselves and, if it has any, as sets."""
    return [name, re.findall(r"(?s)\[[^\]]+\]|.", name)] if "[" in name else [name]


def _characters_meet(one: str, other: str) -> bool:
    single, other = sorted((one, other), key=len)
    if "?" in (single, other) or len(single) > 1:  # two sets are taken to share a character
        return True
    return fnmatchcase(single, other) if len(other) > 1 else single == other


def _meet(
    one: Sequence[str], other: Sequence[str], star: str, same: Callable[[str, str], bool]
) -> bool:
    """Walk both sequences at once; a `star` on either side swallows any run of the other."""
    waiting, seen = [(0, 0)], set()
    while waiting:
        i, j = at = waiting.pop()
        if at in seen or i > len(one) or j > len(other):
            continue
        seen.add(at)
        a, b = (one[i] if i < len(one) else None), (other[j] if j < len(other) else None)
        if a is None and b is None:
            return True
        if star in (a, b):
            waiting += [(i + 1, j), (i, j + 1)]
        elif a is not None and b is not None and same(a, b):
            waiting.append((i + 1, j + 1))
    return False
