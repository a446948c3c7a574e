"""Merges found, and the memories of merged, renamed and revived branches brought into line."""

from typing import TYPE_CHECKING

import pyarrow as pa

from omni_memory.pipeline.stage import Context, Outputs, Stage
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import STORED
from omni_memory.schemas.tables.table import TEXT
from omni_memory.schemas.tables.upkeep import MERGES
from omni_memory.workspace import clock, journals
from omni_memory.workspace.branches import ledger, marks
from omni_memory.workspace.branches.fates import ABANDONED, DORMANT
from omni_memory.workspace.branches.survey import Survey, surveying
from omni_memory.workspace.redact import redact

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

_GROUPS = """
SELECT branch_id, branch, min(created_at), bool_or(status = 'quarantined')
FROM stored WHERE branch_id IS NOT NULL GROUP BY ALL
"""


def branches(ctx: Context) -> Outputs:
    groups = ctx.db.rows(_GROUPS)
    if not groups and not ledger.exists(ctx.checkout):
        return {}
    with surveying(ctx.checkout, ctx.settings) as survey:
        for id_, name, created_at, _ in groups:
            if id_ not in survey.marks:
                marks.adopt(survey, id_, name, int(clock.seconds(created_at)))
        view = survey.judge()
    merged = MERGES.of(
        {"branch_id": id_, **landing, "at": clock.stamp(landing["at"])}
        for id_, mark in survey.marks.items()
        if (landing := mark["merged"])
    )
    writes = _renamed(ctx, survey, groups) + _revived(ctx, survey, groups)
    arrived = ctx.db.sql("FROM merged ANTI JOIN merges USING (branch_id)", merged=merged)
    if arrived.num_rows:
        from omni_memory.pipeline.merging import settle

        writes += settle(ctx.db, arrived, merged)
        uids = {survey.marks[id_]["branch"] for id_ in arrived["branch_id"].to_pylist()}
        names = sorted(survey.branches[uid]["name"] or "a detached HEAD" for uid in uids)
        ctx.notes.append("merged: " + ", ".join(names[:5]) + ", …" * (len(names) > 5))
    journals.record(ctx.checkout, writes)
    ledger.save(ctx.checkout, ledger.SETTLED, {"merged": view["merged"]})
    return {MERGES: merged}


def _renamed(
    ctx: Context, survey: Survey, groups: list[tuple[str, str, str, bool]]
) -> "list[Entry]":
    names = {
        id_: now
        for id_, name, *_ in groups
        if (now := survey.branches[survey.marks[id_]["branch"]]["name"])
        and now != name
        and redact(now) != name
    }
    return [
        entries.verdict("renamed", Memory(id=id_), branch=names[branch_id])
        for id_, branch_id, _ in _members(ctx, list(names))
    ]


def _revived(
    ctx: Context, survey: Survey, groups: list[tuple[str, str, str, bool]]
) -> "list[Entry]":
    """Lift the quarantine of a branch that was merged or checked out after all."""
    seen = (
        survey.view["heads"][ledger.head_key(ctx.checkout, survey.tracker.name)]
        if survey.view
        else None
    )
    alive = [
        id_
        for id_, *_, quarantined in groups
        if quarantined and (survey.marks[id_]["merged"] or (seen and id_ in seen["sees"]))
    ]
    return [
        entries.verdict("revived", Memory(id=id_), status="active", status_reason=None)
        for id_, _, reason in _members(ctx, alive)
        if (reason or "").startswith((ABANDONED, DORMANT))
    ]


def _members(ctx: Context, branch_ids: list[str]) -> list[tuple[str, str, str | None]]:
    if not branch_ids:
        return []
    wanted = pa.table({"branch_id": pa.array(branch_ids, TEXT)})
    query = "SELECT id, branch_id, status_reason FROM stored SEMI JOIN wanted USING (branch_id)"
    return ctx.db.rows(query, wanted=wanted)


STAGE = Stage(
    "branches",
    "Find merged branches, collapse their duplicates and mark their conflicts.",
    "1",
    branches,
    inputs=(STORED,),
    outputs=(MERGES,),
    watches=("refs", "head", "day", "base_branch"),
)
