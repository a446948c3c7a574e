"""Reading files into rows of the `passages` table."""

from collections.abc import Iterator
from typing import Any

from omni_memory.pipeline.contents import read_contents
from omni_memory.pipeline.mining import comments, guides
from omni_memory.pipeline.mining.cues import Reading
from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.parsing.outline import Comment
from omni_memory.pipeline.stage import Context
from omni_memory.schemas.memory import memory_id
from omni_memory.schemas.tables.mining import NOTED
from omni_memory.workspace.redact import redact

#: Roles of files whose comments are not about the project's own code.
_UNREAD = ("docs", "derived")
_COMMENTS = f"""
SELECT path, mark, list_contains(n.blank, mark),
    if(p.id IS NULL, NULL, [p.text, p.quote, p.kind, p.skipped]),
    {", ".join(f"c.{name}" for name in Comment._fields)}
FROM (
    SELECT *, hash(symbol, text, docstring, code, line > {comments.HEADER}) AS mark
    FROM comments JOIN own USING (blob)
) c LEFT JOIN noted n USING (path) LEFT JOIN passages p USING (path, mark)
ORDER BY path, line DESC
"""


def read_files(ctx: Context, files: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each file has a `path`, a `blob` and, if it was parsed, a `language`. It gains `blank`."""
    prose = [f for f in files if guides.genre(f["path"])]
    code = [f for f in files if not guides.genre(f["path"]) and role(f["path"]) not in _UNREAD]
    marks = {
        f["path"]: m for f in code if not f["language"] and (m := comments.line_mark(f["path"]))
    }
    yield from _parsed_comments(ctx, [f for f in code if f["language"]])
    for path, text in _texts(ctx, prose + [f for f in code if f["path"] in marks]):
        if path in marks:
            for comment in comments.line_comments(text, marks[path]):
                if judged := comments.read_comment(path, comment):
                    yield _comment_row(path, comment, judged)
            continue
        for heading, passage, reading in guides.read_guide(path, text):
            row = _row(path, guides.genre(path), heading, passage, reading)
            yield row | {"detail": heading or None, "names": guides.cited(reading.quote)}


def _texts(ctx: Context, files: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """A file that was edited again since the scan loses its blob, and is read by the next build."""
    contents = read_contents(ctx.checkout, {file["blob"]: file["path"] for file in files})
    for file in files:
        if file["blob"] in contents:
            yield file["path"], redact(contents[file["blob"]].decode("utf-8-sig", errors="replace"))
        else:
            file["blob"], ctx.unfinished = None, True


def _parsed_comments(ctx: Context, files: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A comment is read only if its `mark`, a hash of all that its reading depends on, is new."""
    blank = {file["path"]: file.setdefault("blank", []) for file in files}
    for path, mark, was_blank, known, *rest in ctx.db.rows(_COMMENTS, own=NOTED.of(files)):
        comment = Comment(*rest)
        judged = Reading(*known) if known else None
        if not known and not was_blank:
            judged = comments.read_comment(path, comment)
        if judged:
            yield _comment_row(path, comment, judged) | {"mark": mark}
        else:
            blank[path].append(mark)


def _comment_row(path: str, comment: Comment, reading: Reading) -> dict[str, Any]:
    row = _row(path, "comment", comment.symbol, comment.text, reading)
    return row | {"detail": f"line {comment.line}", "symbol": comment.symbol}


def _row(
    path: str, type_: str | None, place: str | None, passage: str, reading: Reading
) -> dict[str, Any]:
    """The id comes from the passage as it was written, however it is wrapped."""
    id_ = memory_id("note", path, place or "", " ".join(passage.split()))
    return reading._asdict() | {"path": path, "id": id_, "type": type_}
