"""Which memories a listing or a search is about."""

from __future__ import annotations

from tantivy import FieldType, Occur, Query, Schema

from omni_memory.schemas.index import key, memory_keys, moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from omni_memory.schemas.memory import Memory


class Where:
    """A memory must meet every filter that is given, and any one value of each.

    `since` and `until` are stamps or their first part, such as a day; both ends count. Naming a
    `branch` or `branch_ids` looks there, whichever branch is checked out.
    """

    def __init__(
        self,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        entities: Sequence[str] = (),
        statuses: Sequence[str] = ("active",),
        origins: Sequence[str] = (),
        freshness: Sequence[str] = (),
        branch: str | None = None,
        branch_ids: Collection[str] = (),
        author: str | None = None,
        chat: str | None = None,
        topic: str | None = None,
        since: str | None = None,
        until: str | None = None,
        locked: bool | None = None,
        conflicted: bool | None = None,
        used: bool | None = None,
        scope: str | None = None,
        any_branch: bool = False,
    ) -> None:
        many = {"kind": kinds, "tag": tags, "entity": entities, "origin": origins}
        many |= {"freshness": freshness, "branch_id": list(branch_ids)}
        one = {"branch": branch, "author": author, "chat": chat, "topic": topic, "scope": scope}
        flags = {"locked": locked, "conflicted": conflicted, "used": used}
        self._groups = [[key(name, v) for v in values] for name, values in many.items() if values]
        self._groups += [[key(name, v)] for name, v in (one | flags).items() if v is not None]
        self._first = moment(since or "")
        self._last = moment(until or "", end=True)
        self._dated = bool(since or until)
        self.statuses = tuple(statuses)
        self.any_branch = any_branch or bool(branch or branch_ids)

    def matches(self, memory: Memory) -> bool:
        """Test all but the branch scope, which a `Reader` adds."""
        if self.statuses and memory.status not in self.statuses:
            return False
        if self._dated and not self._first <= moment(memory.created_at) <= self._last:
            return False
        keys = memory_keys(memory) if self._groups else set()
        return not any(keys.isdisjoint(group) for group in self._groups)

    def query(self, schema: Schema, now: int) -> Query:
        """The same test, for the index."""
        parts = [any_key(schema, group) for group in self._groups]
        if self._dated:
            parts.append(_between(schema, "created", self._first, self._last))
        statuses = [status_query(schema, status, now) for status in self.statuses]
        parts.append(any_of(statuses) if statuses else _between(schema, "created", 0, self._last))
        return Query.boolean_query([(Occur.Must, part) for part in parts])


def status_query(schema: Schema, status: str, now: int) -> Query:
    """An active memory whose time has passed is expired, before any job has said so."""
    stored = any_key(schema, [key("status", status)])
    lapsed = _between(schema, "expires", 0, now)
    if status == "active":
        return Query.boolean_query([(Occur.Must, stored), (Occur.MustNot, lapsed)])
    return any_of([stored, lapsed]) if status == "expired" else stored


def any_key(schema: Schema, keys: Iterable[str]) -> Query:
    wanted = list(keys)
    if len(wanted) == 1:
        return Query.term_query(schema, "keys", wanted[0], index_option="basic")
    return Query.term_set_query(schema, "keys", wanted)


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _between(schema: Schema, field: str, first: int, last: int) -> Query:
    return Query.range_query(schema, field, FieldType.Integer, first, last)
