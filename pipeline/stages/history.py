"""Memories from the commits that HEAD reaches. A commit is read once, for every worktree."""

import os
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from typing import Any

import pyarrow as pa

from omni_memory.pipeline.mining.companions import companions
from omni_memory.pipeline.mining.reach import reach
from omni_memory.pipeline.mining.survival import DATED, Place, Present, last_name
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.code import SYMBOLS
from omni_memory.schemas.tables.files import FILES
from omni_memory.schemas.tables.memories import to_row
from omni_memory.schemas.tables.mining import BORN, COMMITS, HISTORY, REACHED
from omni_memory.schemas.tables.table import TEXT
from omni_memory.workspace import clock

#: A commit's memory is kept for this many commits whatever becomes of its code. After that it
#: stays while some source code that it touched is still there.
RECENT = 200
#: An old memory that says little, or rests on a version, goes this long before the newest commit.
DATED_YEARS = 5

#: Why a commit's memory is rejected, if it is, and where an old one's anchors are today.
Fate = tuple[str | None, list[Place | None] | None]

_ALL = "(FROM commits UNION ALL FROM new)"
#: Each query picks its own few columns from this: as a table of its own it is slow to build.
_LOG = f"""(
    SELECT *, (SELECT max(seq) FROM now) - seq AS age FROM now JOIN {_ALL} USING (commit)
)"""
_JUDGED = f"""
SELECT commit, reverts, id, age, fades, left(created_at, 4)::INT,
    if(skipped IS NULL, [[a.path, a.symbol] FOR a IN anchors], NULL)
FROM {_LOG} WHERE skipped IS NULL OR reverts IS NOT NULL OR age = 0 ORDER BY age
"""
_BORN = f"""
WITH log AS MATERIALIZED (SELECT paths, created_at FROM {_LOG})
SELECT path, coalesce(born.at, (SELECT min(created_at) FROM log), ?) AS created_at
FROM files LEFT JOIN (
    SELECT path, min(created_at) AS at FROM (SELECT unnest(paths) AS path, created_at FROM log)
    GROUP BY path
) born USING (path)
"""
_PRESENT = """
SELECT path, symbol FROM symbols WHERE split_part(symbol, '.', -1) IN (FROM names)
UNION ALL SELECT path, NULL FROM files ANTI JOIN symbols USING (path)
WHERE skipped IS NULL AND parse_filename(path) IN (FROM names)
"""


def history(ctx: Context) -> Outputs:
    change, reached = reach(ctx)
    new = _mine(ctx, reached)
    views = {"now": reached, "new": new}
    held = dict(ctx.db.rows("SELECT id, digest FROM history"))
    fates = {id_: fate for id_, fate in _fates(ctx, views) if held.pop(id_, None) != _digest(fate)}
    pairs = map(to_row, companions(ctx, _LOG, views))
    rows = [*_rows(ctx, fates, new), *(p for p in pairs if held.pop(p["id"], None) != p["digest"])]
    return {
        HISTORY: Delta(HISTORY.of(rows), drop=held),
        COMMITS: Delta(new),
        REACHED: change,
        BORN: ctx.db.sql(_BORN, [_started(ctx)], **views),
    }


def _started(ctx: Context) -> str:
    """Before the first commit, files are dated by the repository itself."""
    head = os.path.join(ctx.checkout.git_dir, "HEAD")
    return clock.stamp(0 if ctx.state.commit else int(os.path.getmtime(head)))


def _fates(ctx: Context, views: dict[str, pa.Table]) -> Iterator[tuple[str, Fate]]:
    rows = ctx.db.rows(_JUDGED, (), **views)
    this_year = rows[0][5] if rows else 0
    reverts = {commit: target for commit, target, *_ in rows if target}
    targets = tuple(reverts.values())
    undone = tuple(target for commit, target in reverts.items() if not commit.startswith(targets))
    old = {last_name(p) for *_, age, _, _, places in rows if age >= RECENT for p in places or ()}
    names = pa.table({"name": pa.array(old, TEXT)})
    find = cache(Present(ctx.db.rows(_PRESENT, names=names) if old else ()).find)
    for commit, _, id_, age, fades, year, places in rows:
        if places is None:
            continue
        if commit.startswith(undone):
            yield id_, ("reverted later", None)
        elif age < RECENT:
            yield id_, (None, None)
        elif fades and (fades != DATED or year + DATED_YEARS < this_year):
            yield id_, (fades, None)
        else:
            found = [find((path, symbol)) for path, symbol in places]
            there = found[0] or all(found[1:] or [None])  # the main place, or all the others
            yield id_, (None, found) if there else ("its code is gone", None)


def _digest(fate: Fate) -> str:
    """All else about a commit's memory follows from its id."""
    return blake2b(repr((STAGE.version, fate)).encode(), digest_size=8).hexdigest()


def _rows(ctx: Context, fates: dict[str, Fate], new: pa.Table) -> Iterator[dict[str, Any]]:
    if not fates:
        return
    ids = pa.table({"id": list(fates)})
    for row in ctx.db.sql(f"FROM {_ALL} SEMI JOIN ids USING (id)", new=new, ids=ids).to_pylist():
        reason, places = fates[row["id"]]
        memory = Memory(**{name: row[name] for name in ("id", "text", "kind", "author")})
        memory.origin, memory.created_at, memory.status_reason = "mined", row["created_at"], reason
        memory.sources = [{"type": "commit", "ref": row["commit"], "quote": row["quote"]}]
        memory.anchors = _moved(row["anchors"], places) if places else row["anchors"]
        yield to_row(memory) | {"digest": _digest((reason, places))}


def _moved(anchors: list[Any], places: list[Place | None]) -> list[Any]:
    found: dict[Place, Any] = {}
    for anchor, place in zip(anchors, places, strict=True):
        if place:
            found.setdefault(place, anchor | {"path": place[0], "symbol": place[1]})
    return list(found.values())


def _mine(ctx: Context, reached: pa.Table) -> pa.Table:
    """Read the commits that no worktree has read, newest first and a batch at a time."""
    unread = "SELECT commit FROM now ANTI JOIN commits USING (commit) ORDER BY seq DESC"
    ids = [commit for (commit,) in ctx.db.rows(unread, now=reached)]
    if not ids:
        return COMMITS.of()
    from omni_memory.pipeline.mining.commits import mine_commits

    return pa.concat_tables(map(COMMITS.of, mine_commits(ctx.checkout.root, ids, ctx.progress)))


STAGE = Stage(
    "history",
    "Mine commits for reasons, fixes, reverts and files that change together.",
    "6",
    history,
    inputs=(FILES, SYMBOLS),
    outputs=(HISTORY, COMMITS, REACHED, BORN),
    watches=("head", "history_commits"),
)
