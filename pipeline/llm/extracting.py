"""Working through the queue with an LLM. Whatever fails stays queued for the next run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from omni_memory.pipeline.llm import answers, ledger, tasks
from omni_memory.pipeline.llm.answers import BrokenAnswer
from omni_memory.pipeline.llm.backlog import batches
from omni_memory.pipeline.llm.facts import Intake
from omni_memory.pipeline.llm.passages import Passage
from omni_memory.pipeline.llm.router import Router, Unavailable
from omni_memory.workspace import clock
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.locks import Busy
from omni_memory.workspace.text import plural

#: Broken replies after which a run stops, and after which a passage waits for the next day.
_MAX_BROKEN = 3


@dataclass
class Outcome:
    notes: list[str] = field(default_factory=list)
    #: Whether anything is still queued.
    unfinished: bool = False
    details: dict[str, Any] = field(default_factory=dict)


def extract(
    checkout: Checkout,
    settings: Mapping[str, Any],
    names: list[str],
    files: Mapping[str, str] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Outcome:
    """Send what is unread to the providers `names`: chats and, given `files`, commits and files."""
    try:
        with ledger.lock(checkout, timeout=0):
            return _Run(checkout, settings, names).work(files, progress)
    except Busy:
        return Outcome(["another run is using the LLM, so the input stays queued"], unfinished=True)


def shown(passages: list[Passage]) -> str:
    return "\n\n".join(passage.shown() for passage in passages)


class _Run:
    def __init__(self, checkout: Checkout, settings: Mapping[str, Any], names: list[str]) -> None:
        self.settings, self.router, self.intake = (
            settings,
            Router(settings, names),
            Intake(checkout),
        )
        self.ledger, self.today = self.intake.ledger, clock.stamp()[:10]
        self.read = self.resting = 0
        self.broken: list[str] = []

    def work(
        self, files: Mapping[str, str] | None, progress: Callable[[int, int], None] | None
    ) -> Outcome:
        waiting = self.intake.backlog.waiting(files, self.settings["history_commits"])
        stopped = []
        try:
            for batch in batches(filter(self._is_due, waiting)):
                if self.router.requests >= self.settings["llm_max_requests"]:
                    stopped = ["this run has made its llm_max_requests"]
                if stopped or len(self.broken) >= _MAX_BROKEN:
                    break
                self._send(batch)
                if progress:
                    progress(self.read, 0)
        except Unavailable as error:
            stopped = [str(error)]
        finally:
            self.intake.close()
        return self._outcome(stopped)

    def _is_due(self, passage: Passage) -> bool:
        day, failures = self.ledger.broken.get(passage.id, ("", 0))
        rests = day == self.today and failures >= _MAX_BROKEN
        self.resting += rests
        return not rests

    def _send(self, batch: list[Passage]) -> None:
        # A chat goes straight to the strong model, so that each turn is sent once.
        if self.router.filters and not batch[0].cursor and not (batch := self._filtered(batch)):
            return
        reply = self.router.ask("strong", tasks.EXTRACT, shown(batch), tasks.EXTRACT_SCHEMA)
        try:
            facts, faults = answers.parse(answers.listed(reply))
            if faults and not facts:
                raise BrokenAnswer(faults[0])
        except BrokenAnswer as error:
            self.broken.append(f"a reply was broken: {error}")
            for passage in batch:
                day, failures = self.ledger.broken.get(passage.id, ("", 0))
                self.ledger.broken[passage.id] = self.today, failures * (day == self.today) + 1
        else:
            self.intake.refused += faults
            self.intake.take(facts, batch)
            self.read += len(batch)

    def _filtered(self, batch: list[Passage]) -> list[Passage]:
        """Return the passages that the cheap model finds worth the strong one's reading."""
        if new := [passage for passage in batch if passage.id not in self.ledger.promising]:
            reply = self.router.ask("cheap", tasks.FILTER, shown(new), tasks.FILTER_SCHEMA)
            try:
                kept = answers.listed(reply, ("keep",))
            except BrokenAnswer:
                kept = [passage.id for passage in new]  # no verdict is no ground to drop one
            self.ledger.promising += [passage.id for passage in new if passage.id in kept]
            dropped = [passage for passage in new if passage.id not in kept]
            self.intake.take([], dropped)
            self.read += len(dropped)
        return [passage for passage in batch if passage.id in self.ledger.promising]

    def _outcome(self, stopped: list[str]) -> Outcome:
        router, details = self.router, self.intake.details()
        notes = [*router.failures, *dict.fromkeys(self.broken), *self.intake.backlog.notes]
        notes += stopped if not router.failures else []
        if self.resting:
            notes.append(f"{plural(self.resting, 'passage')} with broken replies will wait a day")
        if self.read:
            kept = f"kept {plural(len(details['memories']), 'fact')}"
            refused = f", refused {len(details['refused']):,}" if details["refused"] else ""
            asked = f"{plural(router.requests, 'request')}, ${router.dollars:.4f}"
            notes.insert(0, f"read {plural(self.read, 'passage')} ({asked}), {kept}{refused}")
        unfinished = bool(stopped or self.broken or self.resting)
        notes += ["the rest stays queued"] if unfinished else []
        return Outcome(notes, unfinished, details)
