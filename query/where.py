"""Which memories a listing or a search is about."""

from __future__ import annotations

from tantivy import FieldType, Occur, Query, Schema

from omni_memory.schemas.index import FIELDS, key, moment
from omni_memory.schemas.memory import STATUSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from omni_memory.query.scope import Scope
    from omni_memory.schemas.memory import Memory

#: A term set builds an automaton each time that it is used, which pays only for many keys.
_FEW_KEYS = 100


class Where:
    """A memory must meet every filter that is given, and any one value of each.

    `since` and `until` are stamps or their first part, such as a day; both ends count. Naming a
    `branch` or `branch_ids` looks there, whichever branch is checked out. `but` holds ids to omit.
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
        but: Collection[str] = (),
    ) -> None:
        many = {"kind": kinds, "tag": tags, "entity": entities, "origin": origins}
        many |= {"freshness": freshness, "branch_id": list(branch_ids)}
        one = {"branch": branch, "author": author, "chat": chat, "topic": topic, "scope": scope}
        flags = {"locked": locked, "conflicted": conflicted, "used": used}
        self._groups: list[tuple[str, Collection[object]]] = [g for g in many.items() if g[1]]
        self._groups += [(name, [v]) for name, v in (one | flags).items() if v is not None]
        self._but = but
        self._first = moment(since or "")
        self._last = moment(until or "", end=True)
        self._dated = bool(since or until)
        self.statuses, self.conflicted = tuple(statuses) or STATUSES, conflicted
        self.any_branch = any_branch or bool(branch or branch_ids)

    def matches(self, memory: Memory) -> bool:
        """Test all but the branch scope, which a `Reader` adds."""
        if memory.status not in self.statuses or memory.id in self._but:
            return False
        if self._dated and not self._first <= moment(memory.created_at) <= self._last:
            return False
        return all(
            any(value in wanted for value in FIELDS[name](memory)) for name, wanted in self._groups
        )

    def clauses(
        self, schema: Schema, now: int, hidden: Collection[str]
    ) -> tuple[list[Query], list[Query]]:
        """The same test, for the index: what a document must match, and what it must not.

        `hidden` holds the branch ids that are out of scope.
        """
        wanted = [any_key(schema, (key(name, v) for v in held)) for name, held in self._groups]
        if self._dated:
            wanted.append(_between(schema, "created", self._first, self._last))
        out = [any_key(schema, [key("id", id_) for id_ in self._but])] if self._but else []
        if self.statuses == ("active",):  # the usual case, and each level of nesting costs time
            return [*wanted, _not_retired(schema, hidden)], [*out, _lapsed(schema, now)]
        return [*wanted, any_of(status_query(schema, s, now, hidden) for s in self.statuses)], out


def status_query(schema: Schema, status: str, now: int, hidden: Collection[str]) -> Query:
    """Match a status as it stands here and now, which is not always the one that is stored.

    An active memory expires when its time has passed, and a superseded one stays active wherever
    its replacement is not served.
    """
    stored = any_key(schema, [key("status", status)])
    if status == "active":
        return all_of([_not_retired(schema, hidden)], but=[_lapsed(schema, now)])
    if status == "expired":
        return any_of([stored, _lapsed(schema, now)])
    return all_of([stored], but=_spared(schema, hidden)) if status == "superseded" else stored


def _not_retired(schema: Schema, hidden: Collection[str]) -> Query:
    return any_of([any_key(schema, [key("status", "active")]), *_spared(schema, hidden)])


def _spared(schema: Schema, hidden: Collection[str]) -> list[Query]:
    return [any_key(schema, (key("superseded_on", id_) for id_ in hidden))] if hidden else []


def _lapsed(schema: Schema, now: int) -> Query:
    return _between(schema, "expires", 0, now)


def elsewhere(schema: Schema, scope: Scope) -> Query:
    """Match the memories of the branches that are not served.

    Each id costs time in every search, so this names the hidden ids or the others, whichever are
    fewer, and as single terms however many they are.
    """
    shown = scope.shown_if_fewer()
    ids = scope.hidden if shown is None else shown
    named = [any_key(schema, [key("branch_id", id_)]) for id_ in ids]
    if shown is None:
        return any_of(named)
    return all_of([any_key(schema, [key("branched", True)])], but=[any_of(named)] if named else [])


def any_key(schema: Schema, keys: Iterable[str]) -> Query:
    wanted = list(keys)
    if len(wanted) > _FEW_KEYS:
        return Query.term_set_query(schema, "keys", wanted)
    terms = [Query.term_query(schema, "keys", name, index_option="basic") for name in wanted]
    return terms[0] if len(terms) == 1 else worth(1, any_of(terms))


def any_of(queries: Iterable[Query]) -> Query:
    clauses = [(Occur.Should, query) for query in queries]
    return clauses[0][1] if len(clauses) == 1 else Query.boolean_query(clauses)


def all_of(
    queries: Iterable[Query], but: Iterable[Query] = (), also: Iterable[Query] = ()
) -> Query:
    """Match all of `queries` and none of `but`; those in `also` only add to the score."""
    clauses = [(Occur.Must, query) for query in queries]
    clauses += [(Occur.MustNot, query) for query in but]
    alone = len(clauses) == 1 and clauses[0][0] == Occur.Must
    whole = clauses[0][1] if alone else Query.boolean_query(clauses)
    # Side by side they would form a union, which reads all their documents. One at a time, each
    # skips ahead to the next match.
    for query in also:
        whole = Query.boolean_query([(Occur.Must, whole), (Occur.Should, query)])
    return whole


def worth(score: float, query: Query) -> Query:
    return Query.const_score_query(query, score)


def _between(schema: Schema, field: str, first: int, last: int) -> Query:
    return Query.range_query(schema, field, FieldType.Integer, first, last)
