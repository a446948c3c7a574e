"""Files that change together, where their names do not already say so."""

import re

import pyarrow as pa

from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.stage import Context
from omni_memory.schemas.memory import Memory, memory_id
from omni_memory.workspace.redact import redact

#: Only the newest commits count, since habits change, and only small ones.
COMMITS = 1500
MAX_FILES = 12
MIN_TOGETHER = 6
MIN_SHARE = 0.7
MAX_PAIRS = 200

_PAIRS = f"""
WITH touch AS (
    SELECT commit, created_at, unnest(paths) AS path FROM {{log}}
    WHERE age < {COMMITS} AND len(paths) <= {MAX_FILES}
        AND coalesce(skipped, '') NOT IN ('bot commit', 'release chore', 'housekeeping')
), live AS (
    SELECT *, count(*) OVER (PARTITION BY path) AS total FROM touch
    WHERE path IN (SELECT path FROM files WHERE skipped IS NULL) QUALIFY total >= {MIN_TOGETHER}
)
SELECT a.path, b.path, count(*) AS together, a.total, max(a.created_at),
    max((a.created_at, commit))[2]
FROM live a JOIN live b USING (commit) WHERE (a.total, a.path) < (b.total, b.path)
GROUP BY a.path, b.path, a.total
HAVING together >= greatest({MIN_TOGETHER}, {MIN_SHARE} * a.total)
ORDER BY together DESC, a.path, b.path
"""


def companions(ctx: Context, log: str, views: dict[str, pa.Table]) -> list[Memory]:
    """Return a memory for each file that seldom changes without another. `log` is a subquery."""
    pairs: dict[str, Memory] = {}
    for path, other, *evidence in ctx.db.rows(_PAIRS.format(log=log), (), **views):
        if path not in pairs and len(pairs) < MAX_PAIRS and _is_news(path, other):
            pairs[path] = _memory(path, other, *evidence)
    return list(pairs.values())


def _is_news(path: str, other: str) -> bool:
    """That tests and docs follow the code, or a header its source, needs no telling."""
    roles = {role(path), role(other)}
    stems = {re.sub(r"\..*", "", name.rpartition("/")[2]) for name in (path, other)}
    siblings = path.rpartition("/")[0] == other.rpartition("/")[0]
    return roles in ({"source"}, {"source", "config"}) and not (len(stems) == 1 and siblings)


def _memory(path: str, other: str, together: int, total: int, at: str, commit: str) -> Memory:
    text = (
        f"`{path}` usually changes together with `{other}` ({together} of its last {total} small "
        "commits), so check whether a change to one needs a change to the other."
    )
    return Memory(
        id=memory_id("together", *sorted((path, other))),
        text=redact(text),
        anchors=[{"path": name, "symbol": None} for name in (path, other)],
        sources=[{"type": "commit", "ref": commit, "detail": "the latest that changed both"}],
        created_at=at,
        origin="mined",
    )
