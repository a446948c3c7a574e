"""The memories that `gc` quarantines, each with its reason."""

import time

import pyarrow as pa

from omni_memory.pipeline.noise import rejection
from omni_memory.pipeline.stage import Context, Outputs, Stage
from omni_memory.schemas import entries
from omni_memory.schemas.tables.memories import FRESHNESS, MEMORIES, VERDICTS, from_arrow
from omni_memory.schemas.tables.table import TEXT
from omni_memory.schemas.tables.upkeep import MERGES, MISSING, SWEPT
from omni_memory.workspace import clock, journals
from omni_memory.workspace.branches import commits, ledger, stamps
from omni_memory.workspace.branches.fates import given_up
from omni_memory.workspace.branches.survey import surveying

#: A memory that was cited this often is shielded, as a locked one is.
OFTEN_CITED = 3
LONG_STALE_DAYS = 90

_EXPOSED = f"""(FROM memories WHERE status = 'active' AND scope = 'project' AND NOT locked
    AND uses < {OFTEN_CITED})"""
#: Somebody has looked at these and wants them, whatever the filter or their anchors say.
_WANTED = "SELECT id FROM verdicts WHERE op IN ('restored', 'confirmed')"


def sweep(ctx: Context) -> Outputs:
    reasons = _junk(ctx) | _long_stale(ctx) | _given_up(ctx)
    swept = SWEPT.of({"id": id_, "reason": reason} for id_, reason in reasons.items())
    if not ctx.options.get("dry_run"):
        found = from_arrow(ctx.db.sql("FROM memories SEMI JOIN found USING (id)", found=swept))
        verdicts = (
            entries.verdict("quarantined", m, status="quarantined", status_reason=reasons[m.id])
            for m in found
        )
        journals.record(ctx.checkout, verdicts)
    return {SWEPT: swept}


def _junk(ctx: Context) -> dict[str, str]:
    """Only what an extractor wrote is judged. The `filter` stage sees to the mined ones."""
    rows = ctx.db.rows(
        f"""SELECT id, text, kind FROM {_EXPOSED}
        WHERE origin IN ('chat', 'llm') AND len(revisions) = 0 AND id NOT IN ({_WANTED})"""
    )
    return {id_: f"junk: {why}" for id_, text, kind in rows if (why := rejection(text, kind))}


def _long_stale(ctx: Context) -> dict[str, str]:
    """Code counts as gone only if the base has lost it: a branch may yet be given up."""
    rows = ctx.db.rows(
        f"""SELECT id, since, f.change.path, f.change.symbol, f.change.commit
        FROM {_EXPOSED} m JOIN missing USING (id) JOIN freshness f USING (id)
        WHERE since <= ? AND uses = 0 AND id NOT IN ({_WANTED})
            AND (branch_id IS NULL OR branch_id IN (SELECT branch_id FROM merges))""",
        [clock.stamp(time.time() - LONG_STALE_DAYS * clock.DAY)],
    )
    head, root = ctx.state.commit, ctx.checkout.root
    unmerged = commits.between(root, [head], stamps.base(ctx.checkout)[1]) if rows and head else {}
    return {
        id_: f"long stale: {symbol or path} has been gone since {since[:10]}, and it is never cited"
        for id_, since, path, symbol, commit in rows
        if commit not in unmerged
    }


def _given_up(ctx: Context) -> dict[str, str]:
    if not ctx.settings["branch_aware"] or not ledger.exists(ctx.checkout):
        return {}
    touched = ctx.db.rows(
        """SELECT branch_id, max(greatest(created_at, last_used_at,
            CASE WHEN status = 'active' THEN updated_at END))
        FROM memories WHERE branch_id IS NOT NULL GROUP BY branch_id"""
    )
    last_memory = {id_: clock.seconds(at) for id_, at in touched}
    with surveying(ctx.checkout, ctx.settings) as survey:
        survey.judge(survey.branches)
        reasons = given_up(survey, ctx.settings["dormant_days"], last_memory)
        if reasons:  # before anything is given up, search the whole of the history
            survey.judge(survey.branches, thorough=True)
            reasons = given_up(survey, ctx.settings["dormant_days"], last_memory)
    marks = pa.table({"branch_id": pa.array(list(reasons), TEXT)})
    query = f"SELECT id, branch_id FROM {_EXPOSED} SEMI JOIN marks USING (branch_id)"
    return {id_: reasons[mark] for id_, mark in ctx.db.rows(query, marks=marks)}


STAGE = Stage(
    "sweep",
    "Quarantine the memories of abandoned branches, long-stale ones and junk.",
    "1",
    sweep,
    inputs=(MEMORIES, FRESHNESS, MISSING, MERGES, VERDICTS),
    outputs=(SWEPT,),
    options=("started_at",),
)
