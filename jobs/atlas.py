"""The code graph one level at a time: a folder's parts, a file's symbols, a symbol's calls."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from omni_memory.query.knowledge import Edge
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.index import place
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound

_LISTED, _MEMORIES = 200, 20
#: The file or folder, directly under the folder `$1`, that holds a path. A folder keeps its slash.
_PART = "$1 || regexp_extract({}[len($1) + 1:], '^[^/]*/?')"


@dataclass
class Part:
    path: str
    symbol: str | None = None
    folder: bool = False
    #: The symbols in a file or folder, or the lines of a symbol.
    size: int = 0
    memories: int = 0
    stale: int = 0


@dataclass
class Level:
    focus: Part
    #: What it holds, with the most memories first. `edges` join these, strongest first.
    parts: list[Part] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    callers: list[Part] = field(default_factory=list)
    callees: list[Part] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)


def level(checkout: Checkout, reader: Reader, path: str, symbol: str | None) -> Level:
    if symbol:
        return _symbol(_Parts(reader), path, symbol)
    if path and reader.blob(path):
        return _file(_Parts(reader), path)
    return _folder(checkout, _Parts(reader), path.strip("/"))


class _Parts:
    """Makes parts, each with the number of its memories."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [self.reader.counts("place", w) for w in (Where(), Where(freshness=["stale"]))]

    @cached_property
    def _symbols(self) -> list[dict[str, int]]:
        return [self.reader.counts("anchor", w) for w in (Where(), Where(freshness=["stale"]))]

    def of(self, path: str, symbol: str | None = None, size: int = 0) -> Part:
        key, counts = (place(path, symbol), self._symbols) if symbol else (path, self._places)
        held, stale = (count.get(key, 0) for count in counts)
        return Part(path.rstrip("/"), symbol, path.endswith("/"), size, held, stale)

    def at_ends(self, edges: Iterable[dict[str, Any]], side: str) -> list[Part]:
        ends = dict.fromkeys((e[side + "path"], e[side + "symbol"]) for e in edges if _is_call(e))
        return _ranked(self.of(path, symbol) for path, symbol in ends)


def _is_call(edge: dict[str, Any]) -> bool:
    return edge["kind"] != "import" and not edge["guess"]


def _ranked(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda p: (-p.memories, -p.size, p.path, p.symbol or ""))[:_LISTED]


def _symbol(parts: _Parts, path: str, symbol: str) -> Level:
    reader = parts.reader
    members = (r for r in reader.definitions(path=path) if r["symbol"].startswith(symbol + "."))
    return Level(
        parts.of(path, symbol),
        _ranked(parts.of(path, row["symbol"]) for row in members),
        callers=parts.at_ends(reader.callers(path, symbol), ""),
        callees=parts.at_ends(reader.callees(path, symbol), "to_"),
        memories=reader.anchored(path, symbol, _MEMORIES),
    )


def _file(parts: _Parts, path: str) -> Level:
    reader = parts.reader
    lines = {r["symbol"]: r["end_line"] - r["line"] + 1 for r in reader.definitions(path=path)}
    calls = {
        (edge["symbol"], edge["to_symbol"])
        for edge in reader.callees(path)
        if _is_call(edge) and edge["to_path"] == path and edge["symbol"] and edge["to_symbol"]
    }
    return Level(
        parts.of(path),
        _ranked(parts.of(path, symbol, size) for symbol, size in lines.items()),
        [Edge(f"{path}::{a}", f"{path}::{b}") for a, b in sorted(calls) if a != b],
        memories=reader.anchored(path, limit=_MEMORIES),
    )


def _folder(checkout: Checkout, parts: _Parts, path: str) -> Level:
    from omni_memory.pipeline.store import Store
    from omni_memory.schemas.tables.code import EDGES, SYMBOLS
    from omni_memory.schemas.tables.files import FILES

    prefix = path and path + "/"
    with Store(checkout) as db:
        db.ensure(FILES, SYMBOLS, EDGES)
        sizes = db.rows(
            f"""SELECT {_PART.format("path")}, count(symbol)
            FROM files LEFT JOIN symbols USING (path)
            WHERE starts_with(path, $1) AND skipped IS NULL GROUP BY ALL""",
            [prefix],
        )
        links = db.rows(
            f"""SELECT {_PART.format("path")} AS a, {_PART.format("to_path")} AS b, sum(n)::INT
            FROM (SELECT path, to_path, count(*) AS n FROM edges WHERE NOT guess GROUP BY ALL)
            WHERE starts_with(path, $1) AND starts_with(to_path, $1) AND a <> b
            GROUP BY ALL ORDER BY 3 DESC, 1, 2""",
            [prefix],
        )
    if path and not sizes:
        raise NotFound(f"the code graph has no {path}; `omni-memory map` brings it up to date")
    focus = parts.of(prefix)
    if not path:
        freshness = parts.reader.counts("freshness")
        anchored = sum(n for name, n in freshness.items() if name != "unanchored")
        focus = Part("", folder=True, memories=anchored, stale=freshness.get("stale", 0))
    held = _ranked(parts.of(name, size=size) for name, size in sizes)
    return Level(focus, held, [Edge(a.rstrip("/"), b.rstrip("/"), n) for a, b, n in links])
