"""The code as the store has it now, loaded only for the files that a check has to look at."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from omni_memory.pipeline.anchors import CALLING_KINDS
from omni_memory.pipeline.parsing.outline import unify
from omni_memory.pipeline.stage import Context
from omni_memory.pipeline.staleness.likeness import cut
from omni_memory.pipeline.staleness.past import Past
from omni_memory.schemas.tables.table import keys
from omni_memory.workspace.blobs import is_blob, read_file

_FILES = """SELECT path, NULL::TEXT AS symbol, f.blob, NULL::INT AS line, NULL::INT AS end_line,
    coalesce(o.fingerprint, f.blob) AS fingerprint, NULL::TEXT AS body,
    coalesce(f.skipped, o.skipped) IS NULL AS read
FROM files f LEFT JOIN parsed o USING (path)"""
_SYMBOLS = """SELECT path, symbol, blob, line, end_line, fingerprint, body, true AS read
FROM symbols JOIN files USING (path)"""
_KEPT = 64


class Code(NamedTuple):
    """A symbol or, with none, a whole file. `read` is false for a file that was skipped."""

    path: str
    symbol: str | None
    blob: str
    line: int | None
    end_line: int | None
    fingerprint: str
    body: str | None
    read: bool = True


class CodeMap:
    def __init__(self, ctx: Context, past: Past) -> None:
        self._ctx, self._past = ctx, past
        self._loaded: dict[str, dict[str | None, Code]] = {}
        self._content = lru_cache(_KEPT)(self._read)

    def load(self, paths: Iterable[str]) -> None:
        if wanted := set(paths) - self._loaded.keys():
            self._loaded |= {path: {} for path in wanted}
            for code in self._select("path IN (FROM wanted)", wanted):
                self._loaded[code.path][code.symbol] = code

    def get(self, path: str, symbol: str | None = None) -> Code | None:
        return self._loaded.get(path, {}).get(symbol)

    def has_symbols(self, path: str) -> bool:
        return len(self._loaded.get(path, ())) > 1

    def lookalikes(self, keys: Collection[str]) -> dict[str, list[Code]]:
        """Return the code that has each key as its fingerprint, its body or its name."""
        name = "coalesce(symbol, parse_filename(path, 'forward_slash'))"
        tests = (f"{column} IN (FROM wanted)" for column in ("fingerprint", "body", name))
        found = defaultdict(list)
        for code in sorted(
            self._select(" OR ".join(tests), keys), key=lambda c: (c[0], c[1] or "")
        ):
            for key in {code.fingerprint, code.body or "", name_of(code.path, code.symbol)}:
                found[key].append(code)
        return found

    def callers(self, callees: Collection[Code]) -> dict[tuple[str, str], list[Code]]:
        """Return the direct callers that were resolved, not guessed, by their callee."""
        query = f"""
            SELECT DISTINCT to_path, to_symbol, path, symbol, blob,
                s.line, end_line, fingerprint, body
            FROM edges e JOIN symbols s USING (path, symbol) JOIN files USING (path)
            WHERE e.kind = 'call' AND NOT guess AND s.kind IN {CALLING_KINDS}
                AND (path, symbol) <> (to_path, to_symbol)
                AND to_path || '::' || to_symbol IN (FROM wanted)
            ORDER BY ALL"""
        found = defaultdict(list)
        for row in self._rows(query, {f"{code.path}::{code.symbol}" for code in callees}):
            found[row[:2]].append(Code(*row[2:]))
        return found

    def text(self, code: Code) -> bytes:
        return cut(self._content(code.path, code.blob), code.line, code.end_line)

    def _read(self, path: str, blob: str) -> bytes:
        content = read_file(self._ctx.checkout, path)
        if content is None or not is_blob(content, blob):
            return self._past.read(blob) or b""
        return unify(content)

    def _select(self, condition: str, keys: Collection[str]) -> list[Code]:
        query = f"FROM ({_FILES} UNION ALL {_SYMBOLS}) WHERE {condition}"
        return [Code(*row) for row in self._rows(query, keys)]

    def _rows(self, query: str, wanted: Collection[str]) -> list[Any]:
        return self._ctx.db.rows(query, wanted=keys(wanted)) if wanted else []


def name_of(path: str, symbol: str | None) -> str:
    """What stays the same when code moves: a symbol's qualified name, or a file's last."""
    return symbol or path.rpartition("/")[2]
