"""Finding memories by their words."""

from __future__ import annotations

from tantivy import Query

from omni_memory.query.where import any_of
from omni_memory.schemas.analysis import query_terms
from omni_memory.schemas.index import memory_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.query.reader import Reader
    from omni_memory.query.where import Where
    from omni_memory.schemas.memory import Memory


def search(reader: Reader, text: str, limit: int, where: Where, prefix: bool) -> list[Memory]:
    wanted = set(query_terms(text))
    found = reader.unindexed(where)
    if index := reader.index:
        query = any_of(Query.term_query(index.schema, "terms", term, "freq") for term in wanted)
        hits = index.hits(reader.narrowed(where, query), limit)
        found += [reader.memory(index.record(at)) for _, at in hits]
    shared = [(len(wanted.intersection(memory_terms(m).split())), m) for m in found]
    return [memory for count, memory in sorted(shared, key=lambda row: -row[0]) if count][:limit]
