"""All that stands behind one memory: its code as it is now, its links and its lineage."""

from collections.abc import Iterable
from dataclasses import dataclass

from omni_memory.query.reader import Reader
from omni_memory.query.verify import verified
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.blobs import read_file
from omni_memory.workspace.redact import redact

_ANCHORS, _SYMBOL_LINES, _FILE_LINES, _LINE_CHARS = 5, 60, 12, 300


@dataclass
class Excerpt:
    path: str
    symbol: str | None
    line: int
    lines: list[str]


@dataclass
class Related:
    relation: str
    memory: Memory


@dataclass
class Dossier:
    memory: Memory
    code: list[Excerpt]
    links: list[Related]
    lineage: list[Related]


def dossier(reader: Reader, memory: Memory, lineage: Iterable[Memory]) -> Dossier:
    [memory] = verified(reader, [memory])
    named = dict.fromkeys(memory.conflicts, "conflicts")
    named |= {link["id"]: link["relation"] for link in memory.links if link["id"] not in named}
    return Dossier(
        memory,
        [_excerpt(reader, a["path"], a["symbol"]) for a in memory.anchors[:_ANCHORS]],
        [Related(relation, other) for id_, relation in named.items() if (other := reader.get(id_))],
        [
            Related("later" if other.created_at > memory.created_at else "earlier", other)
            for other in lineage
            if other.id != memory.id
        ],
    )


def _excerpt(reader: Reader, path: str, symbol: str | None) -> Excerpt:
    """Show only files that were scanned: an imported anchor may name any path, such as `.env`."""
    known = reader.checkout and reader.blob(path) and read_file(reader.checkout, path)
    spans = [(1, _FILE_LINES)]
    if symbol:
        found = (row for row in reader.definitions(symbol, path) if row["symbol"] == symbol)
        spans = [(r["line"], min(r["end_line"], r["line"] + _SYMBOL_LINES - 1)) for r in found]
    if not known or not spans or b"\0" in known:
        return Excerpt(path, symbol, 1, [])
    first, last = spans[0]
    text = b"\n".join(known.splitlines()[first - 1 : last]).decode("utf-8-sig", errors="replace")
    return Excerpt(path, symbol, first, [line[:_LINE_CHARS] for line in redact(text).split("\n")])
