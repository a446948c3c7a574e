"""Asking memory."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from omni_memory.api.base import Base
from omni_memory.query.where import Where
from omni_memory.schemas.memory import KINDS, MAX_TEXT, Memory
from omni_memory.workspace import clock
from omni_memory.workspace.errors import UsageError

if TYPE_CHECKING:
    from omni_memory.query.candidates import Hit
    from omni_memory.query.reports import Day, Digest, Stats, Step
    from omni_memory.query.slices import Slice

MODES = ("semantic", "phrase", "timeline", "browse")
ORDERS = ("recency", "kind", "chat")


class Searching(Base):
    def recall(
        self,
        query: str = "",
        limit: int = 10,
        fast: bool = False,
        *,
        mode: str = "semantic",
        by: str = "recency",
        files: Sequence[str] = (),
        **filters: Any,
    ) -> list[Memory]:
        """Search memory. With `fast` no model is loaded.

        The filters are `kinds`, `tags`, `entities`, `branch`, `author`, `chat`, `since` and
        `until`. The modes `timeline` and `browse` need no query, and `browse` is ordered `by`
        recency, kind or chat.
        """
        from omni_memory.query import browsing
        from omni_memory.query.verify import verified

        _check_choice("mode", mode, MODES)
        _check_choice("order", by, ORDERS)
        if mode == "semantic" or (mode != "phrase" and (query.strip() or files)):
            hits = self.scores(query, limit, fast, files=files, **filters)
            found = [hit.memory for hit in hits]
        else:
            reader, where = self._reader(anywhere=True), self._where(**filters)
            _check(query, limit, needed=mode == "phrase")
            listed = (
                browsing.with_phrase(reader, query, where, limit)
                if mode == "phrase"
                else reader.find(where, limit)
            )
            found = verified(reader, listed)
            self._need_repository_unless(found)
        if mode in ("timeline", "browse"):
            found = browsing.newest_first(found)
        if mode == "browse" and by != "recency":
            return [m for members in browsing.grouped(found, by).values() for m in members]
        return found

    def scores(
        self,
        query: str,
        limit: int = 10,
        fast: bool = False,
        *,
        files: Sequence[str] = (),
        **filters: Any,
    ) -> "list[Hit]":
        """As `recall`, with each memory's score and its parts."""
        from omni_memory.jobs.searching import ranked

        _check(query, limit, needed=not files)
        reader = self._reader(anywhere=True)
        hits = ranked(reader, query, limit, self._where(**filters), self._in_hand(files), fast)
        self._need_repository_unless(hits)
        return hits

    def inject(
        self,
        query: str,
        *,
        budget: int | None = None,
        files: Sequence[str] = (),
        fast: bool = False,
        via: str = "inject",
    ) -> "Slice":
        """Return the block that an agent should see. `via` names the asker in `usage`."""
        from omni_memory.query.slices import relevant
        from omni_memory.workspace.usage import log_shown

        _check(query, budget or 0)
        reader, encode = self._reader(anywhere=True), None
        if not fast:
            from omni_memory.jobs.searching import encoder

            encode = encoder(reader)
        found = relevant(reader, query, self._in_hand(files), budget=budget, encoder=encode)
        self._need_repository_unless(found.memories)
        if reader.checkout:
            log_shown(reader.checkout, (m.id for m in found.memories), len(found.text), via=via)
        return found

    def query(
        self, query: str = "", *, budget: int | None = None, files: Sequence[str] = ()
    ) -> "Slice":
        """As `inject`, with no model. With no query or files, it is about those being edited."""
        return self.inject(query, budget=budget, files=files, fast=True, via="query")

    def similar(self, memory_id: str, limit: int = 10, fast: bool = False) -> list[Memory]:
        """Return the memories that are most like one."""
        from omni_memory.jobs.searching import ranked

        _check("", limit)
        memory = self.show(memory_id)
        hits = ranked(
            self._reader(anywhere=True), memory.text, limit, Where(but=[memory.id]), (), fast
        )
        return [hit.memory for hit in hits]

    def traverse(self, memory_id: str, hops: int = 2) -> "list[Step]":
        """Follow links, amendments, conflicts, replacements and neighbours from a memory."""
        from omni_memory.query.reports import traverse

        return traverse(self._reader(anywhere=True), self.show(memory_id), hops)

    def timeline(self, days: int = 7, limit: int = 200) -> "list[Day]":
        """Return what was learnt in the last days, by day (UTC) and newest first."""
        from omni_memory.query.reports import timeline

        _check("", min(days, limit))
        return timeline(self._reader(), days, limit)

    def digest(self, days: int = 7) -> "Digest":
        """Sum up the week: what was added, what was cited, and what needs a look."""
        from omni_memory.query.reports import digest

        return digest(self._reader(), days)

    def stats(self) -> "Stats":
        """Count the memories by kind, origin, freshness, status and tag."""
        from omni_memory.query.reports import stats

        return stats(self._reader())

    def _need_repository_unless(self, found: Sequence[object]) -> None:
        """Outside a repository global memory may answer. If it does not, say where we are."""
        if not found:
            _ = self.checkout

    def _where(
        self,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        entities: Sequence[str] = (),
        branch: str | None = None,
        author: str | None = None,
        chat: str | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> Where:
        for kind in kinds:
            _check_choice("kind", kind, KINDS)
        if entities:
            from omni_memory.jobs.entities import canonical

            entities = canonical(self.checkout, entities)
        first, last = _time(since), _time(until)
        return Where(
            kinds, tags, entities, branch=branch, author=author, chat=chat, since=first, until=last
        )

    def _in_hand(self, files: Sequence[str]) -> list[str]:
        from omni_memory.query.nearness import in_hand

        return in_hand(self.checkout, files) if files else []


def _check(query: str, number: int, *, needed: bool = False) -> None:
    if needed and not query.strip():
        raise UsageError("give something to search for, or list memories with --mode browse")
    if len(query) > MAX_TEXT:
        raise UsageError(f"a query holds at most {MAX_TEXT:,} characters")
    if number < 0:
        raise UsageError(f"a limit cannot be {number}")


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise UsageError(f"the {name} must be one of {', '.join(choices)}, not {value!r}")


def _time(typed: str | None) -> str | None:
    """Read a day or a moment. A day stays one, so that `until` covers all of it."""
    if not typed:
        return None
    try:
        stamp = clock.stamp(clock.seconds(typed.strip().upper().replace("/", "-")))
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"{typed!r} is no date; write 2027-01-31 or 2027-01-31T09:00Z") from None
    return stamp[:10] if len(typed.strip()) <= 10 else stamp
