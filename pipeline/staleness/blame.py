"""Finding the commit after which pinned code no longer held."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from omni_memory.pipeline.staleness.history import Commit, History, Step
from omni_memory.pipeline.staleness.past import Past

#: The newest versions are tried in turn, which is exact after a revert; older ones are bisected.
_RECENT = 3

#: Whether the code was still as pinned in a blob, which stood at a path.
Holds = Callable[[str, str], bool]


class Blame:
    def __init__(self, past: Past, head: str | None) -> None:
        self._past, self._head = past, head
        self._line = cache(lambda tip: History(past, tip))
        self.history = self._line(head)

    def culprit(
        self, paths: list[str], since: str | None, blob: str | None, holds: Holds, *, exact: bool
    ) -> Commit | None:
        """Search each path's history after the commit `since`, where the code was in `blob`.

        None means that no commit did it. With `exact`, a merge gives way to the commit that it
        brought in.
        """
        if self._head is None:
            return None

        @cache
        def held(version: str | None, path: str) -> bool:
            return version is not None and (version == blob or holds(version, path))

        if any(held(self._past.blob(self._head, path), path) for path in paths):
            return None
        guess = None
        for path in paths:
            step = self._search(self.history, path, since, blob, held)
            if step and held(step.before, step.old_path):
                return self._within(step, since, blob, held) if exact else step.commit
            if step and step.commit.parents:  # where a shallow clone ends, nothing is known
                guess = guess or step
        return guess.commit if guess else None

    def _within(self, step: Step, since: str | None, blob: str | None, held: "_Held") -> Commit:
        while len(step.commit.parents) > 1:
            inner = self._search(self._line(step.commit.parents[1]), step.path, since, blob, held)
            if not inner or not held(inner.before, inner.old_path) or held(inner.after, inner.path):
                break
            step = inner
        return step.commit

    def _search(
        self, line: History, path: str, since: str | None, blob: str | None, held: "_Held"
    ) -> Step | None:
        lineage, steps = _back_to(blob, line.lineage(path, since)), []
        for step in islice(lineage, _RECENT):
            if held(step.before, step.old_path):
                return step
            steps.append(step)
        steps += lineage
        if steps and steps[-1].before != blob and since and line is self.history:
            arrival = line.arrival(since)
            steps = [s for s in steps if arrival is None or s.commit.depth <= arrival]
        low, high = min(_RECENT, len(steps) - 1), len(steps) - 1
        while low < high:
            middle = (low + high) // 2
            if held(steps[middle].before, steps[middle].old_path):
                high = middle
            else:
                low = middle + 1
        return steps[high] if steps else None


_Held = Callable[[str | None, str], bool]


def _back_to(blob: str | None, steps: Iterator[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        if step.before in (blob, None):
            return
