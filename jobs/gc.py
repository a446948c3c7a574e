"""The `gc` job: quarantine what is no longer wanted, and give back the space."""

import os
import time
from dataclasses import dataclass

from omni_memory.jobs import backups
from omni_memory.jobs.erase import delete
from omni_memory.jobs.graph import SWEEP
from omni_memory.jobs.reading import refresh
from omni_memory.jobs.report import Progress, Report
from omni_memory.jobs.run import run_job
from omni_memory.pipeline.store import Store
from omni_memory.schemas.tables.memories import from_arrow
from omni_memory.workspace.branches import refs
from omni_memory.workspace.checkout import Checkout


@dataclass
class Swept:
    id: str
    text: str
    reason: str


def gc(
    checkout: Checkout,
    *,
    dry_run: bool = False,
    purge: bool = False,
    progress: Progress | None = None,
) -> Report:
    """The report's `quarantined` and `purged` list what was, or in a dry run would be."""
    started = time.perf_counter()
    options = {"started_at": time.time(), "dry_run": dry_run, "recluster": time.time()}
    if not dry_run:
        refresh(checkout)  # which also rebuilds a damaged store
        with Store(checkout) as db:
            db.drop_worktrees(refs.git_dirs(checkout))
    stages = SWEEP if dry_run else None
    report = run_job(checkout, "gc", stages=stages, options=options, progress=progress)
    with Store(checkout) as db:
        swept = db.rows("SELECT id, text, reason FROM swept JOIN memories USING (id) ORDER BY 3, 1")
        # A mined memory is kept in quarantine, or the next build would only find it again.
        query = """FROM memories WHERE origin <> 'mined' AND scope = 'project' AND NOT locked
            AND (status = 'quarantined' OR id IN (SELECT id FROM swept))"""
        doomed = from_arrow(db.sql(query)) if purge else []
    reasons = {id_: reason for id_, _, reason in swept}
    report.details = {
        "dry_run": dry_run,
        "quarantined": [Swept(*row) for row in swept],
        "purged": [Swept(m.id, m.text, reasons.get(m.id) or m.status_reason or "") for m in doomed],
    }
    if doomed and not dry_run:
        report.details["backup"] = backups.back_up(checkout)
        delete(checkout, doomed)
        run_job(checkout, "tidy")
    if not dry_run:
        report.details["freed_bytes"] = _compact(checkout)
    report.seconds = round(time.perf_counter() - started, 3)
    return report


def _compact(checkout: Checkout) -> int:
    with Store(checkout) as db:
        before = os.path.getsize(db.path)
        db.compact()
        return max(0, before - os.path.getsize(db.path))
