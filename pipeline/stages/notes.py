"""Memories from comments and docs. Each lives as long as its passage does in this worktree."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.code import COMMENTS, PARSED, SYMBOLS
from omni_memory.schemas.tables.memories import to_row
from omni_memory.schemas.tables.mining import BORN, NOTED, NOTES, PASSAGES
from omni_memory.schemas.tables.table import TEXT

Row = dict[str, Any]

_BATCH = 500
_MAX_CITED = 3
_SYMBOL = "s.path, symbol, s.fingerprint, body, blob, line, end_line"
_CHANGED = """
SELECT path, p.blob, language, fingerprint, b.created_at
FROM parsed p LEFT JOIN born b USING (path) FULL JOIN noted n USING (path)
WHERE p.blob IS DISTINCT FROM n.blob OR b.created_at IS DISTINCT FROM n.created_at ORDER BY path
"""
#: A doc's anchors can change while the doc does not.
_CITING = """
SELECT p.*, n.created_at FROM passages p JOIN noted n USING (path) ANTI JOIN changed USING (path)
WHERE skipped IS NULL AND len(names) > 0
"""
_HELD = """
SELECT id, digest FROM notes WHERE sources[1].ref IN (SELECT path FROM changed) OR id IN (FROM ids)
"""


def notes(ctx: Context) -> Outputs:
    changed = ctx.db.sql(_CHANGED)
    files = {row["path"]: row for row in changed.to_pylist() if row["blob"]}
    passages, kept = _read(ctx, list(files.values()))
    citing = ctx.db.sql(_CITING, changed=changed)
    kept = [row | {"created_at": files[row["path"]]["created_at"]} for row in kept]
    held = dict(ctx.db.rows(_HELD, changed=changed, ids=citing.select(["id"])))
    rows = map(to_row, _memories(ctx, kept + citing.to_pylist(), files))
    fresh = NOTES.of(row for row in rows if held.pop(row["id"], None) != row["digest"])
    paths = changed["path"].to_pylist()
    return {
        NOTES: Delta(fresh, drop=held),
        PASSAGES: Delta(passages, drop=paths),
        NOTED: Delta(NOTED.of(file for file in files.values() if file["blob"]), drop=paths),
    }


def _read(ctx: Context, files: list[Row]) -> tuple[pa.Table, list[Row]]:
    """Return all the passages of these files, and those that are proposed as memories."""
    parts, kept = [PASSAGES.of()], []
    for start in range(0, len(files), _BATCH):
        from omni_memory.pipeline.mining.files import read_files

        ctx.progress(start, len(files))
        rows = {row["id"]: row for row in read_files(ctx, files[start : start + _BATCH])}.values()
        parts.append(PASSAGES.of(rows))
        kept += [row for row in rows if not row["skipped"]]
    return pa.concat_tables(parts), kept


def _memories(ctx: Context, passages: list[Row], files: dict[str, Row]) -> Iterator[Memory]:
    """A comment is about the symbol that it stands in, and a doc about the code that it names."""
    enclosing = _enclosing(ctx, [row for row in passages if row.get("symbol")])
    cited = _cited(ctx, {name for row in passages for name in row.get("names", ())})
    for row in passages:
        path, is_comment = row["path"], row["type"] == "comment"
        memory = Memory(id=row["id"], text=row["text"], kind=row["kind"], origin="mined")
        memory.created_at = row["created_at"]
        memory.sources = [
            {
                "type": "comment" if is_comment else "file",
                "ref": path,
                "detail": row["detail"],
                "quote": row["quote"],
            }
        ]
        anchors: list[Any]
        if is_comment:
            whole = {name: files[path][name] for name in ("path", "fingerprint", "blob")}
            anchors = [enclosing.get((path, row["symbol"]), whole | {"symbol": None})]
        else:
            found = (cited[name] for name in row["names"] if name in cited)
            anchors = list({(a["path"], a["symbol"]): a for a in found}.values())
        memory.anchors = anchors[:_MAX_CITED]
        if row["type"] == "docs" and "/" in path and not anchors:
            memory.status_reason = "names no code"
        yield memory


def _enclosing(ctx: Context, comments: list[Row]) -> dict[tuple[str, str], Row]:
    if not comments:
        return {}
    own = pa.table({name: [row[name] for row in comments] for name in ("path", "symbol")})
    found = ctx.db.sql(
        f"""SELECT {_SYMBOL} FROM symbols s SEMI JOIN own USING (path, symbol)
        JOIN parsed USING (path)""",
        own=own,
    )
    return {(row["path"], row["symbol"]): row for row in found.to_pylist()}


def _cited(ctx: Context, names: set[str]) -> dict[str, Row]:
    """Return the anchor for each name that one file or symbol has. A file only has to exist."""
    names = {name for name in names if not (name.isalpha() and name.islower())}
    if not names:
        return {}
    found = ctx.db.sql(
        f"""SELECT {_SYMBOL} FROM symbols s JOIN parsed USING (path)
        WHERE split_part(symbol, '.', -1) IN (FROM last)
        UNION ALL BY NAME SELECT path FROM parsed WHERE parse_filename(path) IN (FROM last)""",
        last=pa.table({"name": pa.array({n.rpartition(c)[2] for n in names for c in "./"}, TEXT)}),
    )
    spelled: dict[str, list[Row]] = {}
    for row in found.to_pylist():
        full = row["symbol"] or row["path"]
        for name in {full, full.rpartition("." if row["symbol"] else "/")[2]} & names:
            if name == row["path"] or role(row["path"]) != "test":
                spelled.setdefault(name, []).append(row)
    return {name: rows[0] for name, rows in spelled.items() if len(rows) == 1}


STAGE = Stage(
    "notes",
    "Mine comments, docstrings, rules files, ADRs and guides.",
    "6",
    notes,
    inputs=(PARSED, COMMENTS, SYMBOLS, BORN),
    outputs=(NOTES, PASSAGES, NOTED),
)
