"""Remembering answers, with their cues, in a search that can meet cycles."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from omni_memory.pipeline.linking.code import Code

Answer = TypeVar("Answer")

_MAX_DEPTH = 60
#: Questions that one reference may ask, which bounds a tangle of cyclic wildcard imports.
_FUEL = 5000


class Memo:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._answers: dict[Hashable, tuple[Any, set[str]]] = {}
        self._asking: dict[Hashable, int] = {}
        self._cut_at = _MAX_DEPTH
        self._fuel = _FUEL

    def ask(self, question: Callable[..., Answer], *args: Hashable) -> Answer | None:
        """Return the answer, or None where a question turns out to depend on itself."""
        code, key = self._code, (question.__name__, *args)
        if known := self._answers.get(key):
            code.cues |= known[1]
            return known[0]  # type: ignore[no-any-return]
        depth = len(self._asking)
        self._fuel = self._fuel - 1 if depth else _FUEL
        if key in self._asking or depth == _MAX_DEPTH or self._fuel < 0:
            self._cut_at = min(self._cut_at, self._asking.get(key, 0))
            return None
        outer_cues, outer_cut = code.cues, self._cut_at
        code.cues, self._cut_at, self._asking[key] = set(), _MAX_DEPTH, depth
        answer = question(*args)
        del self._asking[key]
        if self._cut_at >= depth:  # otherwise it holds only while an outer question is open
            self._answers[key] = answer, code.cues
            self._cut_at = _MAX_DEPTH
        outer_cues |= code.cues
        code.cues, self._cut_at = outer_cues, min(outer_cut, self._cut_at)
        return answer
