"""Memories from comments and docs. Each lives as long as its passage does in this worktree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from omni_memory.pipeline.contents import read_contents
from omni_memory.pipeline.mining.candidates import anchor, file_candidates
from omni_memory.pipeline.mining.roles import TEST, role
from omni_memory.pipeline.parsing.outline import Comment
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.memory import memory_id
from omni_memory.schemas.tables.code import COMMENTS, PARSED, SYMBOLS
from omni_memory.schemas.tables.mining import COMMITS, NOTED, NOTES, PASSAGES, REACHED
from omni_memory.workspace.redact import redact

if TYPE_CHECKING:
    from omni_memory.pipeline.mining.cues import Reading

_BATCH = 500
_MAX_CITED = 3
#: Roles of files whose comments are not about the project's own code.
_UNREAD = ("docs", "derived")
_ANCHOR = anchor(
    path="path",
    symbol="symbol",
    fingerprint="fingerprint",
    body="body",
    blob="blob",
    line="line",
    end_line="end_line",
)
#: A comment is about the symbol that it stands in, and a doc about the code that it names, if just
#: one file or symbol has that name.
_MEMORIES = f"""
WITH kept AS (
    FROM passages ANTI JOIN changed USING (path) WHERE skipped IS NULL
    UNION ALL FROM new WHERE skipped IS NULL
), names AS (
    SELECT id, unnest(names) AS name, generate_subscripts(names, 1) AS n FROM kept
), spelled AS (
    SELECT unnest(list_distinct([symbol, split_part(symbol, '.', -1)])) AS name, path, symbol
    FROM symbols
    UNION ALL SELECT unnest(list_distinct([path, parse_filename(path)])), path, NULL FROM parsed
), known AS (
    FROM spelled SEMI JOIN names USING (name) WHERE regexp_matches(name, '[_./A-Z]')
        AND (name = path OR NOT regexp_matches(lower(path), '{TEST}'))
    QUALIFY count(*) OVER (PARTITION BY name) = 1
), places AS (
    SELECT id, 0 AS n, path, symbol FROM kept WHERE type = 'comment'
    UNION ALL SELECT id, min(n), path, symbol FROM names JOIN known USING (name) GROUP BY ALL
), pinned AS (
    SELECT id, list({_ANCHOR} ORDER BY n)[:{_MAX_CITED}] AS anchors FROM (
        SELECT p.id, n, p.path, s.symbol, f.blob, body, line, end_line,
            coalesce(s.fingerprint, if(n = 0, f.fingerprint, NULL)) AS fingerprint
        FROM places p JOIN parsed f USING (path)
        LEFT JOIN symbols s ON s.path = p.path AND s.symbol = p.symbol
    ) GROUP BY id
)
SELECT id, text, kind,
    CASE WHEN type = 'docs' AND anchors IS NULL AND contains(path, '/') THEN 'names no code' END
        AS status_reason,
    coalesce(anchors, []) AS anchors,
    [{{'type': if(type = 'comment', type, 'file'), 'ref': path, 'detail': detail, 'quote': quote}}]
        AS sources,
    NULL::TEXT AS author
FROM kept LEFT JOIN pinned USING (id)
"""


def notes(ctx: Context) -> Outputs:
    changed = ctx.db.sql(
        """SELECT path, p.blob, p.language FROM parsed p FULL JOIN noted n USING (path)
        WHERE p.blob IS DISTINCT FROM n.blob ORDER BY path"""
    )
    present = [row for row in changed.to_pylist() if row["blob"]]
    parts = [PASSAGES.of()]
    for start in range(0, len(present), _BATCH):
        ctx.progress(start, len(present))
        rows = _read(ctx, present[start : start + _BATCH])
        parts.append(PASSAGES.of({row["id"]: row for row in rows}.values()))
    new, paths = pa.concat_tables(parts), changed["path"].to_pylist()
    return {
        NOTES: file_candidates(ctx, NOTES, _MEMORIES, changed=changed, new=new),
        PASSAGES: Delta(new, drop=paths),
        NOTED: Delta(NOTED.of(file for file in present if file["blob"]), drop=paths),
    }


def _read(ctx: Context, files: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    from omni_memory.pipeline.mining import comments, guides

    prose = [f for f in files if guides.genre(f["path"])]
    code = [f for f in files if not guides.genre(f["path"]) and role(f["path"]) not in _UNREAD]
    marks = {
        f["path"]: m for f in code if not f["language"] and (m := comments.line_mark(f["path"]))
    }
    found = _parsed_comments(ctx, [f for f in code if f["language"]])
    for path, text in _texts(ctx, prose + [f for f in code if f["path"] in marks]):
        if path in marks:
            found += [(path, comment) for comment in comments.line_comments(text, marks[path])]
            continue
        for heading, passage, reading in guides.read_guide(path, text):
            row = _row(path, guides.genre(path), heading, passage, reading)
            yield row | {"detail": heading or None, "names": guides.cited(reading.quote)}
    for path, comment in found:
        if judged := comments.read_comment(path, comment):
            row = _row(path, "comment", comment.symbol, comment.text, judged)
            yield row | {"detail": f"line {comment.line}", "symbol": comment.symbol}


def _texts(ctx: Context, files: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """A file that was edited again since the scan loses its blob, and is read by the next build."""
    contents = read_contents(ctx.checkout, {file["blob"]: file["path"] for file in files})
    for file in files:
        if file["blob"] in contents:
            yield file["path"], redact(contents[file["blob"]].decode("utf-8-sig", errors="replace"))
        else:
            file["blob"], ctx.unfinished = None, True


def _parsed_comments(ctx: Context, files: list[dict[str, Any]]) -> list[tuple[str, Comment]]:
    query = f"""SELECT path, {", ".join(Comment._fields)} FROM comments JOIN own USING (blob)
        ORDER BY path, line DESC"""
    return [(path, Comment(*rest)) for path, *rest in ctx.db.rows(query, own=NOTED.of(files))]


def _row(
    path: str, type_: str | None, place: str | None, passage: str, reading: "Reading"
) -> dict[str, Any]:
    """The id comes from the passage as it was written, however it is wrapped."""
    id_ = memory_id("note", path, place or "", " ".join(passage.split()))
    return reading._asdict() | {"path": path, "id": id_, "type": type_}


STAGE = Stage(
    "notes",
    "Mine comments, docstrings, rules files, ADRs and guides.",
    "1",
    notes,
    inputs=(PARSED, COMMENTS, SYMBOLS, COMMITS, REACHED),
    outputs=(NOTES, PASSAGES, NOTED),
)
