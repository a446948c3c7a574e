"""Gathering the few dozen memories that are worth scoring, from the index and the journals."""

from __future__ import annotations

from functools import cached_property

from omni_memory.query import scoring
from omni_memory.query.question import Lookup
from omni_memory.query.where import all_of, any_key, any_of, worth
from omni_memory.schemas.index import key, memory_terms, moment, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from tantivy import Query

    from omni_memory.query.nearness import Nearness
    from omni_memory.query.question import Question
    from omni_memory.query.reach import Reach
    from omni_memory.query.reader import Reader
    from omni_memory.query.where import Where
    from omni_memory.schemas.memory import Memory

_PER_FILE = 3
#: A file that would add less than this to a score is not searched.
_LEAST_CODE = 0.25
#: Past this many words, no memory is expected to have them all.
_SHORT_QUERY = 16
#: The holders past which a term is worth skipping through, and not read whole.
_COMMON = 1000


class Hit:
    """A memory with the parts of its score, and what speaks for showing it at all."""

    def __init__(self, memory: Memory, terms: str) -> None:
        self.memory, self.terms = memory, terms
        self.created = moment(memory.created_at)
        self.parts = {"words": 0.0, "code": 0.0, "near": 0.0}
        self.bm25f: float | None = None
        #: Whether it has every word; else what share, and that share's `scoring.evidence`.
        self.complete = False
        self.coverage = self.evidence = 0.0
        #: The cosine of its embedding with the query's, where a model was asked.
        self.similarity: float | None = None
        #: Whether it is about code that the query surely means, or that was given with it.
        self.placed = False

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    def to_dict(self) -> dict[str, Any]:
        parts = {name: round(part, 4) + 0.0 for name, part in self.parts.items()}
        return self.memory.to_dict() | {"score": round(self.score, 4), "explain": parts}


class Candidates:
    """It starts with all that the journals have changed, since the index cannot find those."""

    def __init__(self, reader: Reader, question: Question, where: Where) -> None:
        self.reader, self.where, self.index = reader, where, reader.index
        self.hits = [Hit(memory, memory_terms(memory)) for memory in reader.unindexed(where)]
        self.lookup = Lookup(question, self.index, [hit.terms for hit in self.hits])
        #: How many memories would be shown if there were room, but were not even fetched.
        self.unfetched = 0
        self._fetched: set[tuple[int, int]] = set()
        if self.index:
            self._terms, self._served = self.lookup.terms(), reader.narrowed(where)

    def by_words(self, limit: int) -> None:
        if not self.index or not self._terms or self._fetch_best(limit) < limit:
            return
        required = self.lookup.question.required
        if 0 < len(required) <= _SHORT_QUERY and all(map(self.lookup.holders, required)):
            every = all_of(map(self.index.term, required))
            self._fetch(every, limit // 2)
            self._count_rest(every)

    def by_code(self, reach: Reach, weight: float) -> None:
        """Fetch the best few of each file, so that one with many memories cannot take all."""
        if not self.index:
            return
        for path, strength in reach.files.items():
            if weight * strength < _LEAST_CODE and (path, "") not in reach.sure:
                continue
            symbols = [
                worth(10 * own, self._keyed([key("anchor", place(path, symbol))]))
                for (at, symbol), own in reach.symbols.items()
                if at == path
            ]
            also = self._bonuses(symbols)
            self._fetch(all_of([worth(0, self._keyed([key("place", path)]))], also=also), _PER_FILE)

    def by_files(self, nearness: Nearness, limit: int, exclude: Collection[str]) -> None:
        if not self.index:
            return
        in_hand, near = map(self._keyed, nearness.keys())
        placed = any_of([worth(scoring.NEAR_WEIGHT, in_hand), worth(0, near)])
        shown = self._keyed([key("id", id_) for id_ in exclude])
        query = all_of([placed], but=[shown])
        if self._fetch(all_of([query], also=self._bonuses([])), limit) == limit:
            self._count_rest(query)

    def by_texts(self, hashes: Sequence[str], limit: int) -> None:
        """Fetch the first memories that have one of these texts."""
        if self.index:
            keys = (self._keyed([key("text", text_hash)]) for text_hash in reversed(hashes))
            self._fetch(any_of(worth(n, query) for n, query in enumerate(keys, 1)), limit)

    def _bonuses(self, rare: list[Query]) -> list[Query]:
        """Return what adds to a score. What few documents match is cheaper as one union."""
        common: list[Query] = []
        for form, query in zip(self.lookup.forms, self._terms, strict=True):
            (common if self.lookup.holders(form) > _COMMON else rare).append(query)
        return [*common, *self._weighty, any_of(rare)]

    @cached_property
    def _weighty(self) -> list[Query]:
        """Stand in for `scoring.standing`, where the index has to choose among equals."""
        weights = {key("kind", kind): w for kind, w in scoring.KIND_WEIGHTS.items() if w > 0}
        weights |= dict.fromkeys((key("locked", True), key("used", True)), -scoring.AGE_WEIGHT)
        return [worth(weight, self._keyed([name])) for name, weight in weights.items()]

    def _keyed(self, keys: list[str]) -> Query:
        assert self.index
        return any_key(self.index.schema, keys)

    def _fetch_best(self, limit: int) -> int:
        """Search by words with no filter, which lets the index skip most, if enough are served."""
        assert self.index
        words = any_of(self._terms)
        found = self.index.hits(words, 2 * limit)
        served = {}
        for _, address in found:
            record, terms = self.index.entry(address)
            memory = self.reader.memory(record, self.where)
            if memory.id not in self.reader.recent and self.reader.serves(memory, self.where):
                served[address.segment_ord, address.doc] = Hit(memory, terms)
            if len(served) == limit:
                break
        if len(served) < limit and len(found) == 2 * limit:
            return self._fetch(words, limit)
        self.hits += [served[spot] for spot in sorted(served.keys() - self._fetched)]
        self._fetched.update(served)
        return len(served)

    def _fetch(self, query: Query, limit: int) -> int:
        assert self.index
        found = self.index.hits(all_of([query, self._served]), limit)
        for spot, address in sorted(((a.segment_ord, a.doc), a) for _, a in found):
            if spot not in self._fetched:
                self._fetched.add(spot)
                record, terms = self.index.entry(address)
                self.hits.append(Hit(self.reader.memory(record, self.where), terms))
        return len(found)

    def _count_rest(self, query: Query) -> None:
        assert self.index
        held = self._keyed([key("id", hit.memory.id) for hit in self.hits])
        self.unfetched += self.index.count(all_of([query, self._served], but=[held]))
