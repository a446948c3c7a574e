"""Remembering answers, with what they rest on, in a search that can meet cycles."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from omni_memory.pipeline.linking.code import Code, Trail

Answer = TypeVar("Answer")

_MAX_DEPTH = 60
#: Questions that one reference may ask, which bounds a tangle of cyclic wildcard imports.
_FUEL = 5000


class Memo:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._answers: dict[Hashable, tuple[Any, Trail]] = {}
        self._asking: dict[Hashable, int] = {}
        self._cut_at = _MAX_DEPTH
        self._fuel = _FUEL

    def ask(self, question: Callable[..., Answer], *args: Hashable) -> Answer | None:
        """Return the answer, or None where a question turns out to depend on itself."""
        code, key = self._code, (question.__name__, *args)
        if known := self._answers.get(key):
            code.trail.append(known[1])
            return known[0]  # type: ignore[no-any-return]
        depth = len(self._asking)
        self._fuel = self._fuel - 1 if depth else _FUEL
        if key in self._asking or depth == _MAX_DEPTH or self._fuel < 0:
            self._cut_at = min(self._cut_at, self._asking.get(key, 0))
            return None
        outer, outer_cut = code.trail, self._cut_at
        code.trail, self._cut_at, self._asking[key] = [], _MAX_DEPTH, depth
        outer.append(code.trail)
        answer = question(*args)
        del self._asking[key]
        if self._cut_at >= depth:  # otherwise it holds only while an outer question is open
            self._answers[key] = answer, code.trail
            self._cut_at = outer_cut
        elif outer_cut < self._cut_at:
            self._cut_at = outer_cut
        code.trail = outer
        return answer

    def forget(self, limit: int) -> None:
        """Start afresh if more than `limit` answers are held."""
        if len(self._answers) > limit:
            self._answers.clear()
