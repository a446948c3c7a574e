"""The index's code graph: a document for each file, and one for each symbol with its edges."""

from collections.abc import Iterator

import pyarrow as pa
from tantivy import Document

from omni_memory.pipeline.publishing.writer import Source, make_document
from omni_memory.pipeline.stage import Context
from omni_memory.schemas.analysis import query_terms
from omni_memory.schemas.index import encode, is_test, key, last_name, place
from omni_memory.schemas.tables.code import COMMENTS, EDGES, SYMBOLS
from omni_memory.schemas.tables.files import FILES
from omni_memory.schemas.tables.published import PUBLISHED_CODE

#: How much of a symbol's docstring and comments describes it.
_DESCRIPTION = 1000
_DIGESTS = """
SELECT path AS key, hash(blob, s.digest, e.digest) AS digest
FROM files
LEFT JOIN (SELECT path, bit_xor(hash(s)) AS digest FROM symbols s GROUP BY path) s USING (path)
LEFT JOIN (SELECT path, sum(hash(e)) AS digest FROM edges e GROUP BY path) e USING (path)
"""
_FILES = "SELECT path, blob FROM files WHERE path IN (SELECT key FROM todo) ORDER BY path"
_SYMBOLS = f"""
WITH defined AS (
    SELECT path, symbol, list(s ORDER BY line) AS symbols, min(signature) AS signature
    FROM symbols s WHERE path IN (SELECT key FROM todo) GROUP BY ALL
), leaving AS (
    SELECT path, coalesce(symbol, '') AS symbol, list(e) AS edges,
        list_distinct(list(to_path) || list(to_path || '::' || to_symbol)) AS targets,
        string_agg(DISTINCT to_symbol, ' ' ORDER BY to_symbol) FILTER (NOT guess) AS used
    FROM edges e WHERE path IN (SELECT key FROM todo) GROUP BY ALL
), described AS (
    SELECT path, coalesce(symbol, '') AS symbol,
        left(string_agg(text, ' ' ORDER BY line), {_DESCRIPTION}) AS said
    FROM (FROM files WHERE path IN (SELECT key FROM todo)) JOIN comments USING (blob) GROUP BY ALL
)
SELECT path, symbol, targets,
    concat_ws(' ', signature, said, CASE WHEN symbol <> '' THEN used END),
    encode(json_object('path', path, 'symbol', symbol, 'symbols', symbols, 'edges', edges)::TEXT)
FROM defined FULL JOIN leaving USING (path, symbol) LEFT JOIN described USING (path, symbol)
ORDER BY path, symbol
"""


def _documents(ctx: Context, todo: pa.Table) -> Iterator[Document]:
    path_terms: dict[str, str | None] = {}
    for path, blob in ctx.db.rows(_FILES, todo=todo):
        keys = [key("path", path), key("file", path), key("base", path.rpartition("/")[2])]
        path_terms[path] = None if is_test(path) else _terms(path)
        yield make_document(keys, encode({"path": path, "blob": blob}))
    for path, symbol, targets, text, record in ctx.db.rows(_SYMBOLS, todo=todo):
        name = last_name(symbol)
        keys = [key("path", path), key("place", place(path, symbol))]
        keys += [key("name", name), key("name", place(path, name))]
        keys += [key("to", target) for target in targets or ()]
        if (where := path_terms.get(path)) is None:
            # A test reads like a bug report and is not where the bug is, so only its name finds it.
            yield make_document([*keys, key("test", True)], record)
        else:
            yield make_document(keys, record, f"{where} {_terms(f'{symbol} {symbol} {text}')}")


def _terms(text: str) -> str:
    return " ".join(query_terms(text))


CODE_PART = Source(
    "code", (FILES, SYMBOLS, EDGES, COMMENTS), PUBLISHED_CODE, "path", _DIGESTS, _documents
)
