"""Reading the published code graph. Rows are those of the `symbols` and `edges` tables."""

from __future__ import annotations

from omni_memory.schemas.index import key, last_name, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from omni_memory.query.published import Publication

    Row = dict[str, Any]


class CodeGraph:
    publication: Publication

    def blob(self, path: str) -> str | None:
        """Return a file's blob id as it was published, or None if it was not there."""
        return next((found["blob"] for found in self._code(key("file", path))), None)

    def definitions(self, name: str | None = None, path: str | None = None) -> list[Row]:
        """Return a file's symbols, or those whose qualified name is or ends in `name`."""
        if name is None:
            records = self._code(key("path", path))
        else:
            last = last_name(name)
            records = self._code(key("name", place(path, last) if path else last))
        rows = [row for record in records for row in record.get("symbols") or ()]
        rows = [row for row in rows if name is None or f".{row['symbol']}".endswith(f".{name}")]
        return sorted(rows, key=lambda row: (row["path"], row["line"], row["symbol"]))

    def callers(self, path: str, symbol: str | None = None) -> list[Row]:
        """Return the edges that lead to a symbol or, with none, to anything in the file."""
        edges = self._edges(key("to", place(path, symbol) if symbol else path))
        return [e for e in edges if e["to_path"] == path and symbol in (None, e["to_symbol"])]

    def callees(self, path: str, symbol: str | None = None) -> list[Row]:
        """Return the edges that leave a symbol or, with none, anything in the file."""
        return self._edges(key("place", place(path, symbol)) if symbol else key("path", path))

    def _edges(self, wanted: str) -> list[Row]:
        edges = [edge for record in self._code(wanted) for edge in record.get("edges") or ()]
        return sorted(edges, key=lambda edge: [str(value or "") for value in edge.values()])

    def _code(self, wanted: str) -> list[Row]:
        part = self.publication.part("code")
        return part.records([wanted]) if part else []
