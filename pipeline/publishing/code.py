"""The index's code graph: a document for each file, and one for each symbol with its edges."""

from collections.abc import Iterator

import pyarrow as pa
from tantivy import Document

from omni_memory.pipeline.publishing.writer import Source, make_document
from omni_memory.pipeline.stage import Context
from omni_memory.query.code import last_name
from omni_memory.schemas.index import encode, key, place
from omni_memory.schemas.tables.published import PUBLISHED_CODE

_DIGESTS = """
SELECT path AS key, hash(blob, s.digest, e.digest) AS digest
FROM files
LEFT JOIN (SELECT path, bit_xor(hash(s)) AS digest FROM symbols s GROUP BY path) s USING (path)
LEFT JOIN (SELECT path, sum(hash(e)) AS digest FROM edges e GROUP BY path) e USING (path)
"""
_FILES = "SELECT path, blob FROM files WHERE path IN (SELECT key FROM todo) ORDER BY path"
_SYMBOLS = """
WITH defined AS (
    SELECT path, symbol, list(s ORDER BY line) AS symbols
    FROM symbols s WHERE path IN (SELECT key FROM todo) GROUP BY ALL
), leaving AS (
    SELECT path, coalesce(symbol, '') AS symbol, list(e) AS edges,
        list_distinct(list(to_path) || list(to_path || '::' || to_symbol)) AS targets
    FROM edges e WHERE path IN (SELECT key FROM todo) GROUP BY ALL
)
SELECT path, symbol, targets, encode(json_object('symbols', symbols, 'edges', edges)::TEXT)
FROM defined FULL JOIN leaving USING (path, symbol) ORDER BY path, symbol
"""


def _documents(ctx: Context, todo: pa.Table) -> Iterator[Document]:
    for path, blob in ctx.db.rows(_FILES, todo=todo):
        keys = [key("path", path), key("file", path)]
        yield make_document(keys, encode({"path": path, "blob": blob}))
    for path, symbol, targets, record in ctx.db.rows(_SYMBOLS, todo=todo):
        name = last_name(symbol)
        keys = [key("path", path), key("place", place(path, symbol))]
        keys += [key("name", name), key("name", place(path, name))]
        yield make_document(keys + [key("to", target) for target in targets or ()], record)


CODE_PART = Source("code", PUBLISHED_CODE, "path", _DIGESTS, _documents)
