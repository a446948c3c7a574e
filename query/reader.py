"""Memory as it stands now: the published index, and what the journals have gained since."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from tantivy import Occur, Query

from omni_memory.query.code import CodeGraph
from omni_memory.query.published import Publication
from omni_memory.query.scope import Scope
from omni_memory.query.where import Where, any_key
from omni_memory.schemas import entries
from omni_memory.schemas.index import expiry, key, memory_keys, moment, place
from omni_memory.schemas.memory import STATUSES, Memory
from omni_memory.workspace import clock, settings
from omni_memory.workspace.journals import catch_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any

    from omni_memory.workspace.checkout import Checkout

ACTIVE = Where()


class Reader(CodeGraph):
    """A snapshot, cheap to take. With no checkout it holds the global memories alone."""

    def __init__(self, checkout: Checkout | None) -> None:
        self.checkout = checkout
        self.settings = settings.load(checkout)
        self.publication = Publication(checkout)
        self.index = self.publication.part("memories")
        self.published = self.index is not None and self.publication.sound("code")
        #: The commit that was checked out when the index was published.
        self.head: str | None = self.publication.manifest.get("head") if self.index else None
        self.now = moment(clock.stamp())
        since = self.index.header["positions"] if self.index else {}
        self._entries = catch_up(checkout, since)[0]
        self.behind = len(self._entries)

    @property
    def semantic(self) -> bool:
        """Whether the index has vectors from the model that the settings name."""
        model = self.publication.manifest.get("model")
        return bool(self.index and model and model == self.settings["embedding_model"])

    @cached_property
    def scope(self) -> Scope | None:
        return Scope(self.checkout, self.settings) if self.checkout else None

    @cached_property
    def recent(self) -> dict[str, Memory | None]:
        """What the journals have changed since the index was published; None for the purged."""
        changed: dict[str, Memory | None] = {}
        for entry in self._entries:
            id_ = entry["id"]
            if id_ not in changed and entry["op"] != "put":
                changed[id_] = self._indexed(id_)
            changed[id_] = entries.apply(entry, changed.get(id_))
        return {id_: memory and self._aged(memory) for id_, memory in changed.items()}

    @cached_property
    def unchecked(self) -> set[str]:
        """The ids whose anchors come from the journals, and so were not there at the last check."""
        pinning = (e for e in self._entries if e["op"] == "put" or "anchors" in e.get("set", ()))
        return {entry["id"] for entry in pinning}

    def get(self, memory_id: str) -> Memory | None:
        """Return one memory, whatever its status or branch."""
        if memory_id in self.recent:
            return self.recent[memory_id]
        memory = self._indexed(memory_id)
        return memory and self._aged(memory)

    def find(
        self, where: Where = ACTIVE, limit: int | None = None, offset: int = 0
    ) -> list[Memory]:
        """Return memories, newest first."""
        return self._newest(where, None, limit, offset)

    def keyed(
        self, field: str, values: Collection[str], where: Where = ACTIVE, limit: int | None = None
    ) -> list[Memory]:
        """Return the memories that have any of the values in a field of `memory_keys`."""
        return self._newest(where, {key(field, v) for v in values}, limit, 0) if values else []

    def anchored(
        self, path: str, symbol: str | None = None, limit: int | None = None
    ) -> list[Memory]:
        """Return the active memories of a symbol and its members, or of all that is in a file."""
        if symbol:
            return self.keyed("anchor", [place(path, symbol)], limit=limit)
        return self.keyed("place", [path], limit=limit)

    def count(self, where: Where = ACTIVE) -> int:
        return len(self.unindexed(where)) + (
            self.index.count(self.narrowed(where)) if self.index else 0
        )

    def counts(self, field: str, where: Where = ACTIVE) -> dict[str, int]:
        """Count memories by a field of `memory_keys`, such as `kind` or `tag`; most first."""
        prefix = key({"tags": "tag", "entities": "entity"}.get(field, field), "")
        recent = (k for memory in self.unindexed(where) for k in memory_keys(memory))
        found = Counter(k for k in recent if k.startswith(prefix))
        if self.index and field == "status":
            for status in STATUSES:
                only = Where(statuses=[status]).query(self.index.schema, self.now)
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
        from omni_memory.query.words import search

        return search(self, text, limit, where, prefix)

    def serves(self, memory: Memory, where: Where = ACTIVE) -> bool:
        in_scope = where.any_branch or self.scope is None or self.scope.serves(memory)
        return in_scope and where.matches(memory)

    def unindexed(self, where: Where) -> list[Memory]:
        return [memory for memory in self.recent.values() if memory and self.serves(memory, where)]

    def narrowed(self, where: Where, query: Query | None = None) -> Query:
        """Keep a query to the indexed memories that are served and that no entry has changed."""
        assert self.index
        schema = self.index.schema
        hidden = () if where.any_branch or self.scope is None else self.scope.hidden
        out = [key("id", id_) for id_ in self.recent] + [key("branch_id", id_) for id_ in hidden]
        parts = [(Occur.Must, Query.const_score_query(where.query(schema, self.now), 0))]
        parts += [(Occur.Must, query)] if query is not None else []
        parts += [(Occur.MustNot, any_key(schema, out))] if out else []
        return Query.boolean_query(parts)

    def memory(self, record: Mapping[str, Any]) -> Memory:
        return self._aged(Memory.from_dict(record))

    def _newest(
        self, where: Where, keys: set[str] | None, limit: int | None, offset: int
    ) -> list[Memory]:
        end = None if limit is None else offset + limit
        recent = [m for m in self.unindexed(where) if keys is None or keys & memory_keys(m)]
        rows: list[Any] = [(moment(memory.created_at), memory) for memory in reversed(recent)]
        if index := self.index:
            query = self.narrowed(where, any_key(index.schema, keys) if keys else None)
            rows += index.hits(query, end, order_by_field="created")
        page = sorted(rows, key=lambda row: -row[0])[offset:end]
        found = [(-when, self._load(held)) for when, held in page]
        return [memory for _, memory in sorted(found, key=lambda row: (row[0], row[1].id))]

    def _load(self, held: Any) -> Memory:
        if isinstance(held, Memory):
            return held
        assert self.index
        return self.memory(self.index.record(held))

    def _indexed(self, memory_id: str) -> Memory | None:
        records = self.index.records([key("id", memory_id)], 1) if self.index else []
        return Memory.from_dict(records[0]) if records else None

    def _aged(self, memory: Memory) -> Memory:
        return memory.replace(status="expired") if expiry(memory) <= self.now else memory
