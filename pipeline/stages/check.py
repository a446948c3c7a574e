"""How each anchored memory stands against the code, worked out only where something changed."""

from typing import Any

import pyarrow as pa

from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.pipeline.stages.parse import STAGE as PARSE
from omni_memory.schemas.tables.code import EDGES, PARSED, SYMBOLS
from omni_memory.schemas.tables.files import FILES
from omni_memory.schemas.tables.memories import FRESHNESS, MEMORIES
from omni_memory.schemas.tables.standings import CHECKED, STANDINGS
from omni_memory.schemas.tables.table import keys
from omni_memory.workspace import git

_UNSEEN = """
SELECT id, m.digest FROM (SELECT id, digest FROM memories WHERE len(anchors) > 0) m
FULL JOIN freshness f USING (id) WHERE m.digest IS DISTINCT FROM f.digest"""
#: Keys of `checked` that no path can have.
_COMMIT, _MEMORIES = "/commit", "/memories"
_MOVED = f"""
SELECT key, now.version, checked.version AS was FROM (
    SELECT path AS key, concat(blob, skipped) AS version FROM files
    UNION ALL VALUES ('{_COMMIT}', ?::TEXT), ('{_MEMORIES}', ?::TEXT)) now
FULL JOIN checked USING (key) WHERE now.version IS DISTINCT FROM checked.version"""
#: A memory's anchors in order, each with the key of its standing.
_PINS = """
SELECT id, digest, n, anchor, exact, md5(anchor::TEXT || exact) AS key FROM (
    SELECT id, digest, unnest(anchors) AS anchor, generate_subscripts(anchors, 1) AS n,
        origin <> 'mined' OR locked AS exact
    FROM memories SEMI JOIN chosen USING (id))"""
_AFFECTED = """
WITH marks AS (
    SELECT key FROM touched
    UNION SELECT unnest([fingerprint, body, symbol]) FROM symbols WHERE path IN (FROM touched)
    UNION SELECT unnest([fingerprint, f.blob]) FROM files f LEFT JOIN parsed USING (path)
        WHERE path IN (FROM touched)
    UNION SELECT to_path || '::' || to_symbol FROM edges WHERE path IN (FROM touched)
), watching AS (SELECT key, unnest(watch) AS mark FROM standings)
SELECT * REPLACE (CASE WHEN change.commit IN (FROM lost) THEN NULL ELSE basis END AS basis)
FROM standings
WHERE key IN (SELECT key FROM watching WHERE mark IN (FROM marks))
    OR change.uncommitted OR change.commit IN (FROM lost)"""
#: A memory is as stale as its stalest anchor.
_VERDICTS = """
WITH judged AS (
    SELECT id, digest, n, key, p.anchor, s.* EXCLUDE (key, anchor),
        [list_position(['removed', 'changed', 'renamed', 'caller_changed'], reason), n] AS rank
    FROM pins p JOIN (FROM renewed UNION ALL FROM standings ANTI JOIN renewed USING (key)) s
    USING (key)
)
SELECT id,
    CASE WHEN count(reason) > 0 THEN 'stale' WHEN bool_or(unverified) THEN 'unverified'
        ELSE 'fresh' END AS freshness,
    first(reason ORDER BY rank) AS stale_reason,
    first(change ORDER BY rank) AS change,
    CASE WHEN bool_or(path <> anchor.path OR symbol IS DISTINCT FROM anchor.symbol)
        THEN list(struct_update(anchor, path := path, symbol := symbol) ORDER BY n) END AS anchors,
    CASE WHEN bool_and(reason IS NOT DISTINCT FROM 'removed' AND changed_at IS NOT NULL)
        THEN max(changed_at) END AS gone_at,
    list(key ORDER BY n) AS standings,
    digest
FROM judged GROUP BY id, digest"""
_OUTCOME = ("path", "symbol", "reason", "unverified", "change", "changed_at")


def check(ctx: Context) -> Outputs:
    moved = ctx.db.rows(_MOVED, [ctx.state.commit, ctx.db.revision(MEMORIES)])
    was = {key: version for key, _, version in moved}
    unseen = ctx.db.sql(_UNSEEN) if _MEMORIES in was else FRESHNESS.of().select(["id", "digest"])
    pins = ctx.db.sql(_PINS, chosen=unseen) if len(unseen) else None
    renewed, altered = _renew(ctx, _affected(ctx, was) + _new(ctx, pins))
    pins = _with_holders(ctx, pins, unseen, altered)
    verdicts = FRESHNESS.of()
    if pins is not None:
        verdicts = ctx.db.sql(_VERDICTS, pins=pins, renewed=renewed).cast(FRESHNESS.schema)
    digests = zip(unseen["id"].to_pylist(), unseen["digest"].to_pylist(), strict=True)
    return {
        FRESHNESS: Delta(verdicts, drop=[id_ for id_, digest in digests if digest is None]),
        STANDINGS: Delta(renewed, drop=_unused(ctx, unseen, verdicts) if len(unseen) else ()),
        CHECKED: Delta(CHECKED.of({"key": k, "version": v} for k, v, _ in moved if v), drop=was),
    }


def _renew(ctx: Context, due: list[dict[str, Any]]) -> tuple[pa.Table, list[str]]:
    """Return the standings that differ now, and the keys of old ones whose outcome does."""
    if not due:
        return STANDINGS.of(), []
    from omni_memory.pipeline.staleness.standings import judge

    earlier = {row["key"]: row for row in due}
    renewed = [row for row in judge(ctx, due) if row != earlier[row["key"]]]
    return STANDINGS.of(renewed), [
        row["key"]
        for row in renewed
        if any(row[name] != earlier[row["key"]].get(name, row[name]) for name in _OUTCOME)
    ]


def _affected(ctx: Context, was: dict[str, str | None]) -> list[dict[str, Any]]:
    """Return the standings that watch what changed, or name a commit that has left the branch."""
    if was.keys() <= {_MEMORIES}:
        return []
    parts = [path.split("/") for path in was.keys() - {_COMMIT, _MEMORIES}]
    folders = {"/".join(names[:n]) for names in parts for n in range(1, len(names))}
    touched = {*was, *folders, *(names[-1] for names in parts)}
    lost = _lost_commits(ctx, commit) if (commit := was.get(_COMMIT)) else []
    rows = ctx.db.sql(_AFFECTED, touched=keys(touched), lost=keys(lost))
    return list(rows.to_pylist())


def _lost_commits(ctx: Context, earlier: str) -> list[str]:
    """Return the commits that a switch, reset or rebase has taken away since the last check."""
    without = [f"^{ctx.state.commit}"] if ctx.state.commit else []
    done = git.run(ctx.checkout.root, "rev-list", earlier, *without, "--", ok=(0, 128))
    if done.returncode == 0:
        return done.stdout.decode().split()
    return [commit for (commit,) in ctx.db.rows("SELECT DISTINCT change.commit FROM standings")]


def _new(ctx: Context, pins: pa.Table | None) -> list[dict[str, Any]]:
    query = """SELECT DISTINCT ON (key) key, anchor, exact, NULL AS basis
        FROM pins ANTI JOIN standings USING (key)"""
    return [] if pins is None else list(ctx.db.sql(query, pins=pins).to_pylist())


def _with_holders(
    ctx: Context, pins: pa.Table | None, unseen: pa.Table, altered: list[str]
) -> pa.Table | None:
    """Add the anchors of the memories that were checked before and hold one of these standings."""
    query = """SELECT DISTINCT id FROM (SELECT id, unnest(standings) AS key FROM freshness)
        WHERE key IN (FROM wanted) AND id NOT IN (SELECT id FROM unseen)"""
    holders = ctx.db.sql(query, wanted=keys(altered), unseen=unseen) if altered else []
    if not len(holders):
        return pins
    more = ctx.db.sql(_PINS, chosen=holders)
    return more if pins is None else pa.concat_tables([pins, more])


def _unused(ctx: Context, unseen: pa.Table, verdicts: pa.Table) -> list[str]:
    query = """SELECT unnest(standings) FROM freshness SEMI JOIN unseen USING (id)
        EXCEPT SELECT unnest(standings) FROM verdicts_now"""
    if not len(left := ctx.db.sql(query, unseen=unseen, verdicts_now=verdicts)):
        return []
    query = (
        "FROM left_over EXCEPT SELECT unnest(standings) FROM freshness ANTI JOIN unseen USING (id)"
    )
    return [key for (key,) in ctx.db.rows(query, left_over=left, unseen=unseen)]


STAGE = Stage(
    "check",
    "Compare each anchor with the code: follow moves, and explain each change.",
    f"2.{PARSE.version}",
    check,
    inputs=(MEMORIES, FILES, PARSED, SYMBOLS, EDGES),
    outputs=(FRESHNESS, STANDINGS, CHECKED),
    watches=("head",),
)
