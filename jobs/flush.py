"""Emptying the store, after a backup."""

import os
import shutil

from omni_memory.jobs.backups import FLUSHED, back_up
from omni_memory.jobs.graph import MAP
from omni_memory.pipeline.llm import ledger
from omni_memory.pipeline.stages.docs import remove_pages
from omni_memory.pipeline.store import Store
from omni_memory.pipeline.transcripts import cursors
from omni_memory.workspace import clock
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.files import write_atomic
from omni_memory.workspace.journals import drain_inbox, journals

SCOPES = ("all", "memory", "graph")


def flush(checkout: Checkout, scope: str) -> str:
    """Drop the derived tables (`graph`), the memories (`memory`) or both. Returns the backup."""
    if scope not in SCOPES:
        raise UsageError(f"the scope must be one of {', '.join(SCOPES)}, not {scope!r}")
    drain_inbox(checkout)
    backup = back_up(checkout)
    with Store(checkout) as db:
        if scope == "graph":
            db.flush(("worktree", "shared"))
        else:
            # A new epoch also tells every other worktree that its index no longer holds.
            write_atomic(checkout.in_store(FLUSHED), clock.stamp(), sync=True)
            journals(checkout)["project"].rewrite(lambda _: [])
            graph = [table for stage in MAP for table in stage.outputs] if scope == "memory" else []
            db.flush(("worktree", "shared", "durable"), keep=graph)
            for read in (cursors.FOLDER, ledger.FOLDER):  # so that it can be captured again
                if os.path.isdir(checkout.in_store(read)):
                    shutil.rmtree(checkout.in_store(read))
        db.compact()
        if cache := checkout.owned("cache"):
            shutil.rmtree(cache)
        remove_pages(checkout)
    return backup
