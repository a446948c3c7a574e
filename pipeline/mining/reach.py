"""The newest commits that HEAD reaches, kept up without listing them all for each new commit."""

import pyarrow as pa

from omni_memory.pipeline.mining import gitlog
from omni_memory.pipeline.stage import Context, Delta
from omni_memory.schemas.tables.mining import REACHED

#: How many new commits are looked through for the last tip, before all are listed again.
_STEP = 50


def reach(ctx: Context) -> tuple[Delta | pa.Table, pa.Table]:
    """Return the change to `reached`, and all of its rows after that."""
    root, tip, limit = ctx.checkout.root, ctx.state.commit, ctx.settings["history_commits"]
    if tip is None or not limit:
        return REACHED.of(), REACHED.of()
    edge = gitlog.shallow_edge(ctx.checkout)
    bounds = f"{limit} {min(edge, default='')}{len(edge)}"
    last = ctx.db.rows("FROM reached ORDER BY seq DESC LIMIT 1")
    ahead = _ahead(root, tip, last[0][0]) if last and last[0][2] == bounds else None
    if ahead is None or len(ahead) >= limit:
        ids = [line[0] for line in gitlog.newest(root, tip, limit) if line[0] not in edge]
        rows = _numbered(ids, 0, bounds)
        return rows, rows
    rows, oldest = _numbered(ahead, last[0][1], bounds), last[0][1] + len(ahead) - limit
    dropped = ctx.db.rows("SELECT commit FROM reached WHERE seq <= ?", [oldest])
    after = ctx.db.sql("FROM reached WHERE seq > ? UNION ALL FROM new", [oldest], new=rows)
    return Delta(rows, drop=[commit for (commit,) in dropped]), after


def _ahead(root: str, tip: str, last: str) -> list[str] | None:
    """Return the commits since `last` if they lie on it in a straight line."""
    ids: list[str] = []
    for commit, *parents in [] if tip == last else gitlog.newest(root, tip, _STEP):
        if len(parents) != 1:
            return None
        ids.append(commit)
        if parents == [last]:
            return ids
    return None if ids else []


def _numbered(ids: list[str], after: int, bounds: str) -> pa.Table:
    top = after + len(ids)
    return REACHED.of({"commit": c, "seq": top - n, "bounds": bounds} for n, c in enumerate(ids))
