"""The index's memories, each with its freshness, topic and neighbours."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from tantivy import Document

from omni_memory.pipeline.publishing.writer import Source, make_document
from omni_memory.pipeline.stage import Context
from omni_memory.schemas.index import NEVER, encode, expiry, memory_keys, memory_terms, moment
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import FRESHNESS, MEMORIES, TOPICS, from_row
from omni_memory.schemas.tables.published import PUBLISHED

_DIGESTS = """
SELECT id AS key, hash(m.digest, f.digest, t.digest) AS digest
FROM memories m
LEFT JOIN (SELECT id, hash(freshness, stale_reason, change, anchors) AS digest FROM freshness) f
    USING (id)
LEFT JOIN (SELECT id, hash(topic, neighbours) AS digest FROM topics) t USING (id)
"""
_ROWS = """
SELECT m.* REPLACE (coalesce(f.anchors, m.anchors) AS anchors),
    f.freshness, f.stale_reason, f.change, t.topic, t.neighbours, md5(m.text) AS text_hash
FROM (FROM memories WHERE id IN (SELECT key FROM todo)) m
LEFT JOIN (FROM freshness WHERE id IN (SELECT key FROM todo)) f USING (id)
LEFT JOIN (FROM topics WHERE id IN (SELECT key FROM todo)) t USING (id)
ORDER BY id
"""
_BATCH = 2000


def _documents(ctx: Context, todo: pa.Table) -> Iterator[Document]:
    done = 0
    for batch in ctx.db.sql(_ROWS, todo=todo).to_batches(_BATCH):
        for row in batch.to_pylist():
            memory = _memory(row)
            keys = [*memory_keys(memory), f"text:{row['text_hash']}"]
            document = make_document(keys, encode(memory.compact()), memory_terms(memory))
            document.add_integer("created", moment(memory.created_at))
            if (lapses := expiry(memory)) != NEVER:
                document.add_integer("expires", lapses)
            yield document
        ctx.progress(done := done + len(batch), len(todo))


def _memory(row: dict[str, Any]) -> Memory:
    memory = from_row(row)
    if memory.anchors and not row["freshness"]:
        memory.freshness = "unverified"
    linked = {link["id"] for link in memory.links}
    near = [id_ for id_ in row["neighbours"] or () if id_ not in linked]
    memory.links += [{"id": id_, "relation": "similar"} for id_ in near]
    return memory


MEMORY_PART = Source(
    "memories", (MEMORIES, FRESHNESS, TOPICS), PUBLISHED, "id", _DIGESTS, _documents
)
