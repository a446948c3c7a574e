"""api-map.md: routes, commands and the public API."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from omni_memory.pipeline.pages.common import OWN_FILES, SIDE_CODE, bullets, share
from omni_memory.pipeline.stage import Context
from omni_memory.workspace.markdown import code
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import plural, shorten

_ROUTES, _FILES, _SYMBOLS, _MEMBERS, _SIGNATURE = 300, 100, 600, 12, 140
#: Those of examples and scripts are shown only if there are no others.
_ENTRIES = """
SELECT kind = 'http' AS http, concat_ws(' ', method, name),
    concat_ws('::', coalesce(to_path, path), to_symbol)
FROM routes
QUALIFY regexp_matches(path, $1) = bool_and(regexp_matches(path, $1)) OVER (PARTITION BY http)
ORDER BY http DESC, name, 2, 3"""
_IS_PUBLIC = "public AND kind NOT IN ('handler', 'variable', 'module')"
#: The files with public symbols, those that the rest use most coming first.
_RANKED = f"""
SELECT path FROM ({OWN_FILES}) SEMI JOIN (FROM symbols WHERE {_IS_PUBLIC}) USING (path)
LEFT JOIN (
    SELECT to_path AS path, count(*) AS uses FROM edges WHERE edges.path <> to_path AND NOT guess
    GROUP BY to_path) USING (path)
ORDER BY uses DESC, path"""
_PUBLIC = f"""
SELECT path, symbol, signature FROM symbols WHERE {_IS_PUBLIC} AND path IN $1
ORDER BY path, line, symbol"""


def page(ctx: Context) -> Iterator[str]:
    yield "# API map"
    entries = ctx.db.rows(_ENTRIES, [SIDE_CODE])
    for http, group in groupby(entries, key=lambda row: row[0]):
        rows = list(group)
        yield f"## {'Routes' if http else 'Commands'} ({len(rows):,})"
        items = (f"{code(redact(name))} → {code(to)}" for _, name, to in rows[:_ROUTES])
        yield bullets(items, len(rows))
    if paths := [path for (path,) in ctx.db.rows(_RANKED, [SIDE_CODE])]:
        yield "## Public API"
        if len(paths) > _FILES:
            yield f"The {_FILES} most used of {plural(len(paths), 'file')}."
        yield from _public(ctx.db.rows(_PUBLIC, [paths[:_FILES]]))
    elif not entries:
        yield "No routes, commands or public symbols were found."


def _public(rows: list[Any]) -> Iterator[str]:
    files = {path: _outermost(group) for path, group in groupby(rows, key=lambda row: row[0])}
    most = share([len(symbols) for symbols in files.values()], _SYMBOLS)
    for path, symbols in files.items():
        yield f"### {code(path)}"
        yield bullets((_item(*symbol) for symbol in symbols[:most]), len(symbols))


def _outermost(rows: Iterable[Any]) -> list[tuple[str, list[str]]]:
    """Return each signature with the names of its members."""
    signatures = {symbol: signature or symbol for _, symbol, signature in rows}
    members: dict[str, list[str]] = {symbol: [] for symbol in signatures}
    tops = []
    for symbol, signature in signatures.items():
        owner, _, name = symbol.rpartition(".")
        if owner not in members:
            tops.append((signature, members[symbol]))
        elif not name.endswith("__"):
            members[owner].append(name)
    return tops


def _item(signature: str, members: list[str]) -> str:
    has_literal = any(quote in signature for quote in "\"'`")
    shown = code(shorten(redact(signature) if has_literal else signature, _SIGNATURE))
    listed = ", ".join([*map(code, members[:_MEMBERS]), *["…"] * (len(members) > _MEMBERS)])
    return f"{shown}: {listed}" if listed else shown
