"""Memory as it stands now: the published index, and what the journals have gained since."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from omni_memory.query.code import CodeGraph
from omni_memory.query.published import Publication
from omni_memory.query.scope import Scope
from omni_memory.query.where import Where, all_of, any_key, any_of, elsewhere, status_query, worth
from omni_memory.schemas import entries
from omni_memory.schemas.index import FIELDS, expiry, key, moment, place
from omni_memory.schemas.memory import STATUSES, Memory
from omni_memory.workspace import clock, settings
from omni_memory.workspace.journals import catch_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any

    from tantivy import Query

    from omni_memory.workspace.checkout import Checkout

ACTIVE = Where()
#: Journal entries past which it is quicker to publish once than to catch up on every read.
FAR_BEHIND = 300
#: Up to this many marked memories are read to see whether their conflicts still stand.
_CONFLICTS_READ = 500


class Reader(CodeGraph):
    """A snapshot, cheap to take. With no checkout it holds the global memories alone."""

    def __init__(self, checkout: Checkout | None) -> None:
        self.checkout = checkout
        self.settings = settings.load(checkout)
        self.publication = Publication(checkout)
        self.index = self.publication.part("memories")
        self.published = self.publication.whole()
        #: The commit that was checked out when the index was published.
        self.head: str | None = self.publication.manifest.get("head") if self.index else None
        self.now = moment(clock.stamp())
        since = self.index.header["positions"] if self.index else {}
        self._entries = catch_up(checkout, since)[0]
        self.behind = len(self._entries)
        self._records: dict[str, list[Any]] = {}

    @property
    def semantic(self) -> bool:
        """Whether the index has vectors from the model that the settings name."""
        vectors = self.publication.vectors()
        return bool(self.index and vectors and vectors["name"] == self.settings["embedding_model"])

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.checkout, self.settings)

    @cached_property
    def recent(self) -> dict[str, Memory | None]:
        """What the journals have changed since the index was published; None for the purged."""
        changed: dict[str, Memory | None] = {}
        for entry in self._entries:
            id_ = entry["id"]
            if id_ not in changed and entry["op"] != "put":
                changed[id_] = self._indexed(id_)
            changed[id_] = entries.apply(entry, changed.get(id_))
        return changed

    @cached_property
    def unchecked(self) -> set[str]:
        """The ids whose anchors come from the journals, and so were not there at the last check."""
        pinning = (e for e in self._entries if e["op"] == "put" or "anchors" in e.get("set", ()))
        return {entry["id"] for entry in pinning}

    @cached_property
    def hashed(self) -> dict[tuple[str, int], set[str]]:
        """The blob ids of the worktree files that `verify` has read, by path and length of id."""
        return {}

    def get(self, memory_id: str) -> Memory | None:
        """Return one memory as it stands here, whatever its status or branch."""
        memory = self.stored(memory_id)
        return memory and self._seen(memory, ACTIVE)

    def stored(self, memory_id: str) -> Memory | None:
        """Return one memory as it is kept, which neither the clock nor the branch affects."""
        return self.recent[memory_id] if memory_id in self.recent else self._indexed(memory_id)

    def find(
        self, where: Where = ACTIVE, limit: int | None = None, offset: int = 0, stored: bool = False
    ) -> list[Memory]:
        """Return memories, newest first; with `stored`, as they are kept."""
        if where.conflicted and not stored and self._count(where) <= _CONFLICTS_READ:
            standing = [memory for memory in self._newest(where) if memory.conflicts]
            return standing[offset:][:limit]
        return self._newest(where, None, limit, offset, stored)

    def keyed(
        self, field: str, values: Collection[str], where: Where = ACTIVE, limit: int | None = None
    ) -> list[Memory]:
        """Return the memories that have any of the values in one of `FIELDS`."""
        return self._newest(where, (field, values), limit) if values else []

    def anchored(
        self, path: str, symbol: str | None = None, limit: int | None = None
    ) -> list[Memory]:
        """Return the active memories of a symbol and its members, or of all that is in a file."""
        if symbol:
            return self.keyed("anchor", [place(path, symbol)], limit=limit)
        return self.keyed("place", [path], limit=limit)

    def count(self, where: Where = ACTIVE) -> int:
        marked = self._count(where)
        return len(self.find(where)) if where.conflicted and marked <= _CONFLICTS_READ else marked

    def counts(self, field: str, where: Where = ACTIVE) -> dict[str, int]:
        """Count memories by one of `FIELDS`, such as `kind` or `tag`; most first."""
        field = {"tags": "tag", "entities": "entity"}.get(field, field)
        prefix = key(field, "")
        recent = (v for memory in self.unindexed(where) for v in set(FIELDS[field](memory)))
        found = Counter(key(field, value) for value in recent if value is not None)
        if self.index and field == "status":
            for status in STATUSES:
                only = status_query(self.index.schema, status, self.now, self._sparing(where))
                found[prefix + status] += self.index.count(self.narrowed(where, only))
        elif self.index:
            held = self.index.searcher.terms_with_prefix("keys", prefix, self.narrowed(where))
            found.update(dict(held))
        ordered = sorted(found.items(), key=lambda item: (-item[1], item[0]))
        return {name.removeprefix(prefix): count for name, count in ordered if count}

    def search(
        self, text: str, limit: int = 10, where: Where = ACTIVE, prefix: bool = False
    ) -> list[Memory]:
        """Rank by words alone. With `prefix`, the last word may be unfinished."""
        from omni_memory.query.ranking import search

        return search(self, text, limit, where, prefix)

    def serves(self, memory: Memory, where: Where = ACTIVE) -> bool:
        return (where.any_branch or self.scope.serves(memory)) and where.matches(memory)

    def unindexed(self, where: Where) -> list[Memory]:
        """Return those that match among the memories that the journals have changed."""
        seen = (self._seen(memory, where) for memory in self.recent.values() if memory)
        return [memory for memory in seen if self.serves(memory, where)]

    def narrowed(self, where: Where, *queries: Query) -> Query:
        """Keep queries to the indexed memories that are served and that no entry has changed."""
        wanted, out = self._clauses(where)
        return all_of([*queries, worth(0, all_of(wanted))], but=out)

    def memory(self, record: Mapping[str, Any], where: Where) -> Memory:
        """Turn a record of the index into the memory as it stands, not yet `settled`."""
        return self._standing(Memory.from_dict(record), where)

    def settled(self, memory: Memory, where: Where = ACTIVE) -> Memory:
        """Leave out of a memory's `conflicts` the rivals that are no longer served."""
        if not memory.conflicts:
            return memory
        rivals = (self._standing(m, where) for id_ in memory.conflicts if (m := self.stored(id_)))
        served = (m for m in rivals if where.any_branch or self.scope.serves(m))
        return memory.replace(conflicts=[m.id for m in served if m.status == "active"])

    def _clauses(self, where: Where) -> tuple[list[Query], list[Query]]:
        assert self.index
        schema = self.index.schema
        wanted, out = where.clauses(schema, self.now, self._sparing(where))
        if self.recent:
            out.append(any_key(schema, [key("id", id_) for id_ in self.recent]))
        if self._hidden(where):
            out.append(elsewhere(schema, self.scope))
        return wanted, out

    def _count(self, where: Where) -> int:
        count = len(self.unindexed(where))
        if self.index:
            # Counting the few that are left out is quicker than testing each of the many for it.
            wanted, out = self._clauses(where)
            count += self.index.count(all_of(wanted))
            count -= self.index.count(all_of([*wanted, any_of(out)]))
        return count

    def _newest(
        self,
        where: Where,
        keyed: tuple[str, Collection[str]] | None = None,
        limit: int | None = None,
        offset: int = 0,
        stored: bool = False,
    ) -> list[Memory]:
        end = None if limit is None else offset + limit
        recent, keys = self.unindexed(where), []
        if keyed:
            field, values = keyed
            recent = [m for m in recent if any(value in values for value in FIELDS[field](m))]
            keys = [key(field, value) for value in values]
        rows: list[Any] = [(moment(memory.created_at), memory.id) for memory in reversed(recent)]
        if index := self.index:
            query = self.narrowed(where, *([any_key(index.schema, keys)] if keys else []))
            rows += index.hits(query, end, order_by_field="created")
        page = sorted(rows, key=lambda row: -row[0])[offset:end]
        found = sorted(((-when, self._load(at)) for when, at in page), key=_by_time_and_id)
        return [memory if stored else self._seen(memory, where) for _, memory in found]

    def _load(self, held: Any) -> Memory:
        if isinstance(held, str):
            return self.recent[held] or Memory()
        assert self.index
        return Memory.from_dict(self.index.record(held))

    def _indexed(self, memory_id: str) -> Memory | None:
        if self.index and memory_id not in self._records:
            self._records[memory_id] = self.index.records([key("id", memory_id)], 1)
        return next(map(Memory.from_dict, self._records.get(memory_id, ())), None)

    def _hidden(self, where: Where) -> Collection[str]:
        return () if where.any_branch else self.scope.hidden

    def _sparing(self, where: Where) -> list[str]:
        """Return the hidden branch ids on which an indexed memory was replaced: seldom any."""
        if not self.index or not (hidden := self._hidden(where)):
            return []
        prefix = key("superseded_on", "")
        held = {term for term, _ in self.index.searcher.terms_with_prefix("keys", prefix)}
        return [id_ for id_ in hidden if key("superseded_on", id_) in held] if held else []

    def _seen(self, memory: Memory, where: Where) -> Memory:
        return self.settled(self._standing(memory, where), where)

    def _standing(self, memory: Memory, where: Where) -> Memory:
        if memory.status == "superseded" and memory.superseded_on and not where.any_branch:
            if not self.scope.serves(Memory(branch_id=memory.superseded_on)):
                cleared = dict.fromkeys(("status_reason", "superseded_by", "superseded_on"))
                return memory.replace(status="active", **cleared)
        elif expiry(memory) <= self.now:
            return memory.replace(status="expired")
        return memory


def _by_time_and_id(row: tuple[int, Memory]) -> tuple[int, str]:
    return row[0], row[1].id
