"""api-map.md: routes, commands and the public API."""

from collections.abc import Iterator
from itertools import groupby

from omni_memory.pipeline.pages.sources import OWN_FILES, SIDE_CODE
from omni_memory.pipeline.stage import Context
from omni_memory.workspace.markdown import code
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import plural, shorten

_ROUTES, _FILES, _SYMBOLS, _PER_FILE, _MEMBERS, _SIGNATURE = 300, 120, 700, 25, 12, 140
#: Those of examples and scripts are shown only if there are no others.
_ENTRIES = """
SELECT kind = 'http' AS http, method, name, path, line, to_path, to_symbol FROM routes
QUALIFY regexp_matches(path, $1) = bool_and(regexp_matches(path, $1)) OVER (PARTITION BY http)
ORDER BY http DESC, name, method, path, line"""
#: Files, and the symbols in each, that the most other files use come first.
_PUBLIC = f"""
WITH own AS ({OWN_FILES}), used AS (
    SELECT to_path AS path, split_part(to_symbol, '.', 1) AS symbol, count(DISTINCT e.path) AS users
    FROM edges e WHERE e.path <> to_path AND NOT guess GROUP BY ALL
), public AS (
    SELECT path, symbol, line, signature, regexp_extract(symbol, '^(.*)\\.', 1) AS owner
    FROM symbols SEMI JOIN own USING (path) WHERE public AND kind NOT IN ('handler', 'variable')
), tops AS (
    SELECT path, symbol, line, signature, coalesce(users, 0) AS users
    FROM public p LEFT JOIN used USING (path, symbol)
    ANTI JOIN (SELECT path, symbol FROM symbols WHERE kind <> 'module') o
        ON o.path = p.path AND o.symbol = p.owner
), ranked AS (
    SELECT path, count(*) AS held, row_number() OVER (ORDER BY sum(users) DESC, path) AS place,
        count(*) OVER () AS files
    FROM tops GROUP BY path
), shown AS (
    SELECT *, row_number() OVER (PARTITION BY path ORDER BY users DESC, line, symbol) AS n
    FROM tops JOIN ranked USING (path) WHERE place <= {_FILES}
    QUALIFY n <= {_PER_FILE} ORDER BY n, place LIMIT {_SYMBOLS}
)
SELECT s.path, held, files, s.symbol, s.signature,
    list(m.symbol ORDER BY m.line, m.symbol) FILTER (m.symbol IS NOT NULL)
FROM shown s LEFT JOIN public m ON m.path = s.path AND m.owner = s.symbol
GROUP BY s.path, held, files, s.symbol, s.signature, s.line ORDER BY s.path, s.line, s.symbol"""


def page(ctx: Context) -> Iterator[str]:
    yield "# API map"
    entries = ctx.db.rows(_ENTRIES, [SIDE_CODE])
    for http, group in groupby(entries, key=lambda row: row[0]):
        rows = [row[1:] for row in group]
        yield f"## {'Routes' if http else 'Commands'} ({len(rows):,})"
        yield "\n".join([*(_entry(*row) for row in rows[:_ROUTES]), *_more(len(rows) - _ROUTES)])
    public = ctx.db.rows(_PUBLIC, [SIDE_CODE])
    if not public and not entries:
        yield "No routes, commands or public symbols were found."
    if public:
        yield "## Public API"
        shown, files = len({row[0] for row in public}), public[0][2]
        if files > shown:
            yield f"The {shown} most used of {plural(files, 'file')}."
    for (path, held), group in groupby(public, key=lambda row: row[:2]):
        items = [_symbol(*row[3:]) for row in group]
        yield f"### {code(path)}"
        yield "\n".join([*items, *_more(held - len(items))])


def _entry(
    method: str | None, name: str, path: str, _line: int, to_path: str | None, to_symbol: str | None
) -> str:
    handler = (to_path or path) + (f"::{to_symbol}" if to_symbol else "")
    return f"- {code(redact(' '.join(filter(None, (method, name)))))} → {code(handler)}"


def _symbol(symbol: str, signature: str | None, members: list[str] | None) -> str:
    names = [member.rpartition(".")[2] for member in members or () if not member.endswith("__")]
    listed = ", ".join([*map(code, names[:_MEMBERS]), *["…"] * (len(names) > _MEMBERS)])
    shown = code(shorten(redact(signature or symbol), _SIGNATURE))
    return f"- {shown}: {listed}" if listed else f"- {shown}"


def _more(count: int) -> list[str]:
    return [f"- … and {count:,} more"] if count > 0 else []
