"""Memories from the commits that HEAD reaches. A commit is read once, for every worktree."""

import pyarrow as pa

from omni_memory.pipeline.mining import gitlog
from omni_memory.pipeline.mining.candidates import GIVEN, anchor, candidates
from omni_memory.pipeline.mining.companions import companions
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.tables.code import SYMBOLS
from omni_memory.schemas.tables.files import FILES
from omni_memory.schemas.tables.memories import ANCHOR
from omni_memory.schemas.tables.mining import COMMITS, HISTORY, REACHED

#: A commit's memory is kept for this many commits whatever becomes of its code. After that it
#: stays while some source code that it touched is still there.
RECENT = 200
#: How many new commits are looked through for the last tip, before all are listed again.
_STEP = 50

_DISTINCTIVE = 11
_MOVED = anchor(**{f.name: f"a.{f.name}" for f in ANCHOR} | {"path": "path", "symbol": "symbol"})
#: Where an old anchor's code is today: in its own file, else in the one file of that name, else
#: in the one file that has a symbol of so distinctive a name.
_MEMORIES = f"""
WITH kept AS (FROM recent WHERE skipped IS NULL),
pinned AS (
    SELECT commit, unnest(anchors) AS a, generate_subscripts(anchors, 1) AS n
    FROM kept WHERE age >= {RECENT} AND lasting
), spellings AS (
    SELECT path, symbol, split_part(symbol, '.', -1) AS name FROM symbols
    WHERE name IN (SELECT split_part(a.symbol, '.', -1) FROM pinned)
    UNION SELECT path, NULL, parse_filename(path) FROM files
    WHERE skipped IS NULL AND path NOT IN (SELECT path FROM symbols)
), matched AS (
    SELECT commit, n, a, path, symbol,
        parse_filename(path) = parse_filename(a.path) AS same_file,
        3 * (symbol IS DISTINCT FROM a.symbol)::INT + (path <> a.path)::INT + (NOT same_file)::INT
            AS distance
    FROM pinned JOIN spellings
        ON name = coalesce(split_part(a.symbol, '.', -1), parse_filename(a.path))
    WHERE (same_file AND (distance < 3 OR name NOT IN ('__init__', 'constructor', 'new')))
        OR length(if(distance < 3, symbol, name)) >= {_DISTINCTIVE}
    QUALIFY distance = min(distance) OVER (PARTITION BY commit, n)
        AND count(*) OVER (PARTITION BY commit, n, distance) = 1
), alive AS (
    SELECT commit, list({_MOVED} ORDER BY n) AS anchors
    FROM (FROM matched QUALIFY n = min(n) OVER (PARTITION BY commit, path, symbol))
    GROUP BY commit
), reverts AS (
    SELECT commit, reverts FROM recent WHERE reverts IS NOT NULL
), undone AS (
    SELECT k.commit FROM kept k JOIN reverts r
        ON left(k.commit, 7) = left(r.reverts, 7) AND starts_with(k.commit, r.reverts)
    WHERE left(r.commit, 7) NOT IN (SELECT left(reverts, 7) FROM reverts)
)
SELECT id, text, kind,
    CASE WHEN commit IN (FROM undone) THEN 'reverted later'
        WHEN age >= {RECENT} AND NOT lasting THEN 'old change outside the source code'
        WHEN age >= {RECENT} AND alive.anchors IS NULL THEN 'its code is gone' END AS status_reason,
    coalesce(alive.anchors, kept.anchors) AS anchors,
    [{{'type': 'commit', 'ref': commit, 'detail': NULL::TEXT, 'quote': quote}}] AS sources,
    author, created_at
FROM kept LEFT JOIN alive USING (commit)
UNION ALL SELECT {", ".join(GIVEN)} FROM companions
"""


def history(ctx: Context) -> Outputs:
    change, reached = _reach(ctx)
    new = _mine(ctx, reached)
    recent = ctx.db.sql(
        """SELECT c.*, max(seq) OVER () - seq AS age
        FROM now JOIN (FROM commits UNION ALL FROM new) c USING (commit)""",
        now=reached,
        new=new,
    )
    found = candidates(ctx, HISTORY, _MEMORIES, recent=recent, companions=companions(ctx, recent))
    return {HISTORY: found, COMMITS: Delta(new), REACHED: change}


def _reach(ctx: Context) -> tuple[Delta | pa.Table, pa.Table]:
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
    "1",
    history,
    inputs=(FILES, SYMBOLS),
    outputs=(HISTORY, COMMITS, REACHED),
    watches=("head", "history_commits"),
)
