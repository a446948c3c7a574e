"""Finding the commit after which pinned code no longer held."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from omni_memory.pipeline.staleness.history import Commit, History, Step
from omni_memory.pipeline.staleness.past import Past
from omni_memory.pipeline.staleness.pinned import Pinned

#: The newest versions are tried in turn, which is exact after a revert; older ones are bisected.
_RECENT = 2

#: Whether the code was still as pinned in a blob, which stood at a path.
Holds = Callable[[str | None, str], bool]


class Blame:
    def __init__(self, past: Past, head: str | None) -> None:
        self._past, self._head = past, head
        self._line = cache(lambda tip: History(past, tip))
        self.history = self._line(head)

    def culprit(self, pin: Pinned, paths: list[str], now: bytes) -> Commit | None:
        """Search the history of each path. None means that no commit did it."""

        @cache
        def held(blob: str | None, path: str) -> bool:
            if blob is None or blob == pin.blob:
                return blob is not None
            if pin.reason == "changed":
                return pin.intact_in(blob, path, now)
            return pin.present_in(blob, path)

        def held_or_yet_to_come(blob: str | None, path: str) -> bool:
            return held(blob, path) or not blob or not pin.opens_in(blob, now)

        if not self._head or any(held(self._past.blob(self._head, p), p) for p in paths):
            return None
        guess = None
        for path in self._places(pin, paths):
            moving = pin.reason == "changed" and path == paths[0]
            step = self._search(self.history, pin, path, held_or_yet_to_come if moving else held)
            if step and held(step.before, step.old_path):
                return self._merged(pin, step, held) if pin.exact else step.commit
            if step and step.commit.parents:  # where a shallow clone ends, nothing is known
                guess = step.commit
        # Code that no commit here had may live on another branch, so its removal gets no date.
        return guess if pin.reason == "changed" or not pin.exact else None

    def _places(self, pin: Pinned, paths: list[str]) -> Iterator[str]:
        """A mined anchor has today's path, so its blob has to tell where the code was then."""
        yield from paths
        origin = None if pin.exact else self._past.path_of(pin.blob, pin.commit)
        if origin and origin not in paths:
            yield origin

    def _merged(self, pin: Pinned, step: Step, held: Holds) -> Commit:
        """Let a merge give way to the commit that it brought in."""
        while len(step.commit.parents) > 1:
            inner = self._search(self._line(step.commit.parents[1]), pin, step.path, held)
            if not inner or not held(inner.before, inner.old_path) or held(inner.after, inner.path):
                break
            step = inner
        return step.commit

    def _search(self, line: History, pin: Pinned, path: str, held: Holds) -> Step | None:
        lineage, steps = _back_to(pin, line.lineage(path, pin.commit)), []
        for step in islice(lineage, _RECENT):
            if held(step.before, step.old_path):
                return step
            steps.append(step)
        steps += lineage
        if steps and steps[-1].before != pin.blob and pin.commit and line is self.history:
            arrival = line.arrival(pin.commit)
            steps = [s for s in steps if arrival is None or s.commit.depth <= arrival]
        low, high = min(_RECENT, len(steps) - 1), len(steps) - 1
        while low < high:
            middle = _roundest(low, high)
            if held(steps[middle].before, steps[middle].old_path):
                high = middle
            else:
                low = middle + 1
        return steps[high] if steps else None


def _roundest(low: int, high: int) -> int:
    """Split `range(low, high)` at its roundest index, so searches of one file share their reads."""
    bits = ((low - 1) ^ (high - 1)).bit_length() - 1
    return (high - 1) >> bits << bits


def _back_to(pin: Pinned, steps: Iterator[Step]) -> Iterator[Step]:
    """An exact search goes on past a file's creation, as an earlier file may have had its name."""
    for step in steps:
        yield step
        if step.before == pin.blob or (step.before is None and not pin.exact):
            return
