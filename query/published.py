"""Opening the published index, if it is this store's and whole."""

from __future__ import annotations

import json
import os

from tantivy import Index, Query

from omni_memory.query.where import any_key
from omni_memory.schemas.index import HEADER, LAYOUT
from omni_memory.workspace.files import read_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from tantivy import DocAddress

    from omni_memory.workspace.checkout import Checkout

MANIFEST = "manifest.json"
_RARE = 200


class Part:
    """One tantivy index, as it stood when opened."""

    def __init__(self, index: Index) -> None:
        self.schema, self.searcher = index.schema, index.searcher()
        self.header: dict[str, Any] = next(iter(self.records([HEADER], 1)), {})

    def hits(self, query: Query, limit: int | None = None, **order: Any) -> list[Any]:
        """Return each match's score, or the value that it is ordered by, and its address."""
        if limit is None:
            limit = self.count(query)
        limit = min(limit, self.searcher.num_docs)
        return self.searcher.search(query, limit, count=False, **order).hits if limit > 0 else []

    def count(self, query: Query) -> int:
        return int(self.searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def record(self, address: DocAddress) -> Any:
        return json.loads(self.searcher.doc(address)["record"][0])

    def entry(self, address: DocAddress) -> tuple[Any, str]:
        """Return a document's record and its terms."""
        document = self.searcher.doc(address)
        return json.loads(document["record"][0]), document["terms"][0]

    def frequency(self, term: str) -> int:
        """Count the documents that have a term."""
        held = self.searcher.doc_freq("terms", term)
        # That figure includes replaced documents until a merge, which only a rare term feels.
        return self.count(self.term(term)) if 0 < held < _RARE else held

    def holding(self, query: Query, piece: bytes) -> Iterator[Any]:
        """Yield records, newest first, less those that surely lack some lower-case ASCII."""
        for _, address in self.hits(query, order_by_field="created"):
            record = self.searcher.doc(address)["record"][0]
            if piece in record.lower() or not record.isascii():
                yield json.loads(record)

    def term(self, term: str, weight: float = 1.0) -> Query:
        return Query.boost_query(Query.term_query(self.schema, "terms", term, "freq"), weight)

    def records(self, keys: Iterable[str], limit: int | None = None) -> list[Any]:
        """Return the records that have any of the keys."""
        return [self.record(at) for _, at in self.hits(any_key(self.schema, keys), limit)]


class Publication:
    """A worktree's manifest and the parts that it names. Without sound ones, it is empty."""

    def __init__(self, checkout: Checkout | None) -> None:
        self.cache = checkout.owned("cache") if checkout else None
        self._checkout = checkout
        self.manifest = self._read()
        self._parts: dict[str, Part | None] = {}

    def part(self, name: str) -> Part | None:
        if name not in self._parts:
            part = self._open(name)
            if part is None and (newer := self._read()) != self.manifest:
                self.manifest = newer  # a rebuild replaced the folder meanwhile
                part = self._open(name)
            self._parts[name] = part
        return self._parts[name]

    def whole(self) -> bool:
        """Whether every part can be read. The code is opened only if something has touched it."""
        if self.part("memories") is None:
            return False
        if self.folder("vectors") and not self.vectors():
            self.manifest = self._read()  # a rebuild may have replaced the folder meanwhile
            if self.folder("vectors") and not self.vectors():
                return False
        return self.untouched("code") or self.part("code") is not None

    def untouched(self, name: str) -> bool:
        return self._altered(name) == {}

    def vectors(self) -> dict[str, Any] | None:
        """Return the `model`, `count` and `dimensions` of the vectors, if they can be read.

        Their files may have grown, since a publish appends to them before it writes the manifest.
        """
        altered = self._altered("vectors")
        if altered is None or any(now[0] <= listed[0] for listed, now in altered.values()):
            return None
        listing: dict[str, Any] = self.manifest["parts"]["vectors"]
        return listing

    def folder(self, name: str) -> str | None:
        listing = self.manifest.get("parts", {}).get(name)
        return os.path.join(self.cache, listing["folder"]) if self.cache and listing else None

    def _read(self) -> dict[str, Any]:
        """The manifest carries the token too, since git writes over ignored files in a pull."""
        checkout = self._checkout
        if not (checkout and self.cache and (path := checkout.local("cache", MANIFEST))):
            return {}
        manifest = read_state(path)
        is_ours = manifest.get("token") == checkout.token()
        return manifest if is_ours and manifest.get("layout") == LAYOUT else {}

    def _altered(self, name: str) -> dict[str, tuple[list[int], list[int]]] | None:
        """Return the files that are not as listed, each with its marks then and now."""
        folder = self.folder(name)
        if folder is None or os.path.islink(folder) or not os.path.isdir(folder):
            return None
        now = fingerprints(folder)
        listed = self.manifest["parts"][name]["files"]
        return {f: (mark, now.get(f, [0, 0])) for f, mark in listed.items() if now.get(f) != mark}

    def _open(self, name: str) -> Part | None:
        folder, altered = self.folder(name), self._altered(name)
        if folder is None or altered is None:
            return None
        # A commit replaces meta.json and deletes merged segments, but never changes a segment.
        if any(f != "meta.json" and os.path.lexists(os.path.join(folder, f)) for f in altered):
            return None
        try:
            part = Part(Index.open(folder))
        except (ValueError, OSError):
            return None
        return part if part.header else None


def fingerprints(folder: str) -> dict[str, list[int]]:
    """Return the size and time of each file but tantivy's locks."""
    found = {}
    try:
        for name in os.listdir(folder):
            if not name.startswith("."):
                status = os.lstat(os.path.join(folder, name))
                found[name] = [status.st_size, status.st_mtime_ns]
    except FileNotFoundError:
        return fingerprints(folder) if os.path.isdir(folder) else {}
    return found
