"""Symbols, fingerprints and comments of every file whose content is new."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from omni_memory.pipeline.collector import collector_paused
from omni_memory.pipeline.contents import read_contents
from omni_memory.pipeline.languages.rules import has_extension, rules_for, version
from omni_memory.pipeline.parsing.outline import Outline
from omni_memory.pipeline.parsing.outlines import outlines
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.tables.code import COMMENTS, OUTLINES, PARSED, SYMBOLS
from omni_memory.schemas.tables.files import FILES
from omni_memory.schemas.tables.table import keys
from omni_memory.workspace.text import one_line

_BATCH = 700
_NAMED_SKIPS = 5
_CHANGED = """
SELECT coalesce(f.path, p.path), f.blob
FROM (FROM files WHERE skipped IS NULL) f FULL JOIN parsed p ON f.path = p.path
WHERE f.blob IS DISTINCT FROM p.blob OR p.outline NOT IN (SELECT id FROM outlines) ORDER BY 1
"""


@collector_paused()
def parse(ctx: Context) -> Outputs:
    changed = ctx.db.rows(_CHANGED)
    if not changed:
        return {}
    bare = {blob: path for path, blob in changed if blob and not has_extension(path)}
    scripts = read_contents(ctx.checkout, bare) if bare else {}
    files = {path: _describe(path, blob, scripts.get(blob, b"")) for path, blob in changed if blob}
    wanted = {file["outline"]: file for file in files.values()}
    kept = ctx.db.sql(
        "SELECT id, fingerprint, skipped, symbols FROM outlines WHERE id IN (FROM ids)",
        ids=keys(wanted),
    )
    for known in kept["id"].to_pylist():
        del wanted[known]
    made, comments = [OUTLINES.of()], [COMMENTS.of()]
    commented: set[str] = set()
    for found in _outline(ctx, wanted):
        made.append(OUTLINES.of_tuples([_row(key, outline) for key, outline in found.items()]))
        by_blob = {wanted[key]["blob"]: outline for key, outline in found.items()}
        fresh = by_blob.keys() - commented
        comments.append(COMMENTS.of_tuples([(b, *c) for b in fresh for c in by_blob[b].comments]))
        commented |= {blob for blob in fresh if by_blob[blob].comments}
    new = pa.concat_tables(made)
    parsed, symbols = _placed(ctx, files, kept, new)
    ctx.unfinished = len(parsed) < len(files)  # a file changed again while it was being read
    _note_skipped(ctx, parsed)
    paths = [path for path, _ in changed]
    return {
        SYMBOLS: Delta(symbols, drop=paths),
        PARSED: Delta(parsed, drop=paths),
        OUTLINES: Delta(new),
        COMMENTS: Delta(pa.concat_tables(comments)),
    }


def _describe(path: str, blob: str, content: bytes) -> dict[str, Any]:
    rules = rules_for(path, content)
    outline = f"{blob}:{rules.grammar}" if rules else blob
    return {"path": path, "blob": blob, "language": rules and rules.language, "outline": outline}


def _outline(ctx: Context, wanted: Mapping[str, Any]) -> Iterator[dict[str, Outline]]:
    """Outline the files a batch at a time, so that memory stays bounded."""
    waiting, done = iter(wanted.items()), 0
    while batch := dict(islice(waiting, _BATCH)):
        contents = read_contents(ctx.checkout, {f["blob"]: f["path"] for f in batch.values()})
        sources = {
            key: (file["path"], contents[file["blob"]])
            for key, file in batch.items()
            if file["blob"] in contents
        }
        yield outlines(sources, full=True)
        done += len(batch)
        ctx.progress(done, len(wanted))


def _row(key: str, outline: Outline) -> Sequence[object]:
    blob, links = key.partition(":")[0], (outline.facts, outline.uses)
    return key, blob, outline.fingerprint, outline.skipped, outline.symbols, *links


def _placed(
    ctx: Context, files: Mapping[str, Any], kept: pa.Table, new: pa.Table
) -> tuple[pa.Table, pa.Table]:
    """Return the rows of `parsed` and of `symbols` for the files, from their outlines."""
    new = new.select(kept.column_names)
    views = {
        "placed": PARSED.of(files.values()),
        "known": pa.concat_tables([kept.cast(new.schema), new]),
    }
    joined = "FROM placed p JOIN known k ON p.outline = k.id"
    parsed = f"SELECT p.* REPLACE (k.fingerprint AS fingerprint, k.skipped AS skipped) {joined}"
    symbols = f"SELECT p.path, unnest(k.symbols, recursive := true) {joined}"
    return ctx.db.sql(parsed, **views), ctx.db.sql(symbols, **views)


def _note_skipped(ctx: Context, parsed: pa.Table) -> None:
    pairs = zip(parsed["path"].to_pylist(), parsed["skipped"].to_pylist(), strict=True)
    skipped = sorted((path, reason) for path, reason in pairs if reason)
    ctx.notes += [f"skipped {one_line(path)}: {why}" for path, why in skipped[:_NAMED_SKIPS]]
    for reason, count in Counter(reason for _, reason in skipped[_NAMED_SKIPS:]).items():
        ctx.notes.append(f"skipped {count:,} more: {reason}")


STAGE = Stage(
    "parse",
    "Find the symbols, fingerprints and comments of each new file content.",
    f"5:{version()}",
    parse,
    inputs=(FILES,),
    outputs=(SYMBOLS, PARSED, OUTLINES, COMMENTS),
)
