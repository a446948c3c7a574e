"""An extractor's writes, gathered so that it can read them back before they are journalled."""

from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from omni_memory.pipeline.chats.wording import share, terms
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.redact import redact_all

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry
    from omni_memory.schemas.memory import Anchor

#: Starts the `status_reason` of a memory that its own extractor retired, and so may bring back.
_WITHDRAWN = "withdrawn: "
#: A statement with this share of its words in one memory only repeats that memory.
_ECHO = 0.75
#: This bounds the comparing in a capture of thousands of chats.
_LATEST = 500
_ANY = Where(statuses=(), any_branch=True)
_REVISABLE = ("text", "kind", "anchors", "sources", "entities", "author", "metadata", "expires_at")


@lru_cache(maxsize=4 * _LATEST)
def subject_words(text: str) -> set[str]:
    return terms(text)


def is_untouched(memory: Memory) -> bool:
    """Whether nobody has locked, edited, forgotten or replaced what an extractor wrote."""
    withdrawn = memory.status == "superseded" and (memory.status_reason or "").startswith(
        _WITHDRAWN
    )
    served = memory.status in ("active", "expired") or withdrawn
    return served and not memory.locked and not memory.revisions


class Drafts:
    def __init__(self, checkout: Checkout, reader: Reader) -> None:
        self.checkout, self.reader = checkout, reader
        #: Each memory that was written to, as it now stands, and the ids of those that are new.
        self.changed: dict[str, Memory] = {}
        self.added: list[str] = []
        self._pins: dict[tuple[str, str | None], Anchor] = {}
        self._waiting: list[tuple[str, Entry]] = []

    def get(self, memory_id: str) -> Memory | None:
        return self.changed.get(memory_id) or self.reader.get(memory_id)

    def put(self, memory: Memory) -> None:
        self.added.append(memory.id)
        self._write(memory, entries.put(memory.replace(anchors=self._pinned(memory.anchors))))

    def judge(self, op: str, memory: Memory, **change: Any) -> None:
        self._write(memory, entries.verdict(op, memory, **change))

    def anchor(self, memory: Memory, anchors: "list[Anchor]") -> None:
        self.judge("revised", memory, anchors=self._pinned(anchors))

    def revise(self, earlier: Memory, now: Memory) -> None:
        """Bring a memory up to date, and leave its uses, links and other chats' evidence alone."""
        refs = {source["ref"] for source in now.sources}
        others = [source for source in earlier.sources if source["ref"] not in refs]
        now = now.replace(anchors=self._pinned(now.anchors), sources=[*now.sources, *others])
        fields = {name: getattr(now, name) for name in _REVISABLE}
        fields = {k: v for k, v in fields.items() if _gist(v) != _gist(getattr(earlier, k))}
        if earlier.status == "superseded":
            fields |= {"status": "active", "status_reason": None, "superseded_by": None}
            fields["superseded_on"] = None
        if fields:
            self.judge("revised", earlier, **fields)

    def retire(
        self, memory: Memory, reason: str, successor: str | None = None, on: str | None = None
    ) -> None:
        """Withdraw a memory everywhere, or only where the branch id `on` is served."""
        if memory.status == "active" and is_untouched(memory):
            fields = {"status_reason": _WITHDRAWN + reason, "superseded_by": successor}
            self.judge("superseded", memory, status="superseded", superseded_on=on, **fields)

    def latest(self) -> list[Memory]:
        """Return the last memories that were written, which the reader's search does not have."""
        return list(islice(reversed(self.changed.values()), _LATEST))

    def is_echo(self, text: str, session: str) -> bool:
        """Whether an assistant's words only repeat a memory from outside its own chat."""
        words = terms(text)
        known = [*self.reader.search(text, limit=5, where=_ANY), *self.latest()]
        foreign = (m for m in known if {source["ref"] for source in m.sources} != {session})
        return any(share(words, subject_words(memory.text)) >= _ECHO for memory in foreign)

    def details(self) -> dict[str, Any]:
        """Return the new memories and the ids of the changed ones, for a run's report."""
        added = set(self.added)
        updated = [id_ for id_ in self.changed if id_ not in added]
        return {"memories": [self.changed[id_] for id_ in self.added], "updated": updated}

    def commit(self) -> None:
        for scope in dict.fromkeys(scope for scope, _ in self._waiting):
            journals.record(self.checkout, [e for s, e in self._waiting if s == scope], scope)
        self._waiting = []

    def _write(self, memory: Memory, entry: "Entry") -> None:
        self._waiting.append((memory.scope, entry))
        if after := entries.apply(redact_all(entry) | {"at": clock.stamp()}, self.get(memory.id)):
            self.changed[memory.id] = after

    def _pinned(self, anchors: "list[Anchor]") -> "list[Anchor]":
        loose = (anchor for anchor in anchors if not anchor.get("fingerprint"))
        if new := [anchor for anchor in loose if place_of(anchor) not in self._pins]:
            from omni_memory.pipeline.anchors import pin  # it loads the parsers

            pinned = pin(self.checkout, new, self.reader)
            self._pins |= dict(zip(map(place_of, new), pinned, strict=True))
        return [a if a.get("fingerprint") else self._pins[place_of(a)] for a in anchors]


def place_of(anchor: "Anchor") -> tuple[str, str | None]:
    return anchor["path"], anchor["symbol"]


def _gist(value: object) -> object:
    """Return a field as the store would give it back, which is without nulls."""
    if isinstance(value, list):
        return [_gist(item) for item in value]
    if isinstance(value, dict):
        return {name: _gist(item) for name, item in value.items() if item is not None}
    return value
