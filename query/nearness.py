"""How near a memory lies, in the call graph, to the files in hand."""

from __future__ import annotations

import os

from omni_memory.query.published import MANIFEST
from omni_memory.query.where import all_of, any_key
from omni_memory.schemas.index import key, owners, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from omni_memory.query.published import Part
    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace.checkout import Checkout

IN_HAND = 1.0
CALLER = 0.5
CALLEE = 0.4

#: The files whose neighbours are looked up, and the most symbols read for each.
_FOLLOWED = 4
_SYMBOLS = 40
#: Up to this many files are looked at for edits, which takes about a millisecond.
_WATCHED = 400
_MOST_EDITED = 20


class Nearness:
    def __init__(self, reader: Reader, files: Sequence[str], *, callees: bool = True) -> None:
        #: Files, or folders with their closing slash.
        self.files = set(files)
        self.places: dict[str, float] = {}
        if files and (code := reader.publication.part("code")):
            for path in files[:_FOLLOWED]:
                if callees:
                    self._add(_callees(code, path), CALLEE)
                self._add(_callers(code, path), CALLER)

    def keys(self) -> tuple[list[str], list[str]]:
        """Return the index keys of the memories in hand, and of those one call away."""
        return [key("place", f) for f in self.files], [key("anchor", p) for p in self.places]

    def of(self, memory: Memory) -> float:
        near = 0.0
        for anchor in memory.anchors:
            path = anchor["path"]
            if any(path == f or (f[-1:] == "/" and path.startswith(f)) for f in self.files):
                return IN_HAND
            places = (place(path, name) for name in owners(anchor["symbol"]))
            near = max(near, *(self.places.get(name, 0) for name in places))
        return near

    def _add(self, places: Iterable[tuple[str, str | None]], nearness: float) -> None:
        for path, symbol in places:
            for name in (place(path, symbol), place(path, None)):
                self.places[name] = max(self.places.get(name, 0), nearness)


def in_hand(checkout: Checkout, typed: Iterable[str]) -> list[str]:
    """Turn the paths that a user gave into git's, with a closing slash on each folder."""
    paths = dict.fromkeys(map(checkout.relative, typed))
    return [p + "/" if os.path.isdir(os.path.join(checkout.root, p)) else p for p in paths]


def being_edited(reader: Reader, memories: Iterable[Memory] | None) -> list[str]:
    """Return the files that were uncommitted at the last check, or were saved since; newest first.

    Asking git would take longer than a hook has. In a large project only the files of the given
    memories, if any are given, are looked at for newer edits.
    """
    cache, code = reader.publication.cache, reader.publication.part("code")
    if not (reader.checkout and cache and code):
        return []
    root, dirty = reader.checkout.root + os.sep, reader.publication.manifest.get("dirty", [])
    watched = {anchor["path"] for memory in memories or () for anchor in memory.anchors}
    if memories is None or reader.publication.manifest.get("files", _WATCHED) < _WATCHED:
        listed = code.searcher.terms_with_prefix("keys", key("file", ""))
        watched.update(name.partition(":")[2] for name, _ in listed)
    published = _saved(os.path.join(cache, MANIFEST))
    times = {path: _saved(root + path) for path in watched.union(dirty)}
    edited = [path for path, at in times.items() if at > published or (at and path in dirty)]
    return sorted(edited, key=lambda path: (-times[path], path))[:_MOST_EDITED]


def _saved(path: str) -> int:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return 0


def _callers(code: Part, path: str) -> list[tuple[str, str | None]]:
    others = any_key(code.schema, [key("path", path), key("test", True)])
    query = all_of([any_key(code.schema, [key("to", path)])], but=[others])
    records = (code.record(address) for _, address in code.hits(query, _SYMBOLS))
    edges = (edge for record in records for edge in record["edges"])
    return [(e["path"], e["symbol"]) for e in edges if e["to_path"] == path and _is_call(e)]


def _callees(code: Part, path: str) -> list[tuple[str, str | None]]:
    records = code.records([key("path", path)], _SYMBOLS)
    edges = (edge for record in records for edge in record.get("edges") or ())
    return [(e["to_path"], e["to_symbol"]) for e in edges if e["to_path"] != path and _is_call(e)]


def _is_call(edge: dict[str, object]) -> bool:
    return edge["kind"] != "import" and not edge["guess"]
