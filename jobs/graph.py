"""Which stages make up each job."""

from importlib import import_module

from omni_memory.jobs.runner import ordered
from omni_memory.pipeline.stage import Stage


def stages(names: str) -> tuple[Stage, ...]:
    """Return the stages of these modules of `pipeline/stages`."""
    return tuple(import_module(f"omni_memory.pipeline.stages.{n}").STAGE for n in names.split())


MAP = ordered(*stages("scan parse link"))
#: `team` compares the shards with all that is stored, and what it journals is folded in next.
_SHARDS = stages("fold team")
CHECK = (*_SHARDS, *ordered(*MAP, *stages("fold branches reconcile check missing publish")))
SYNC = (*_SHARDS, *ordered(*MAP, *stages("fold dedup branches reconcile check missing publish")))
TIDY = (*SYNC, *stages("cluster publish docs"))
SWEEP = (*SYNC, *stages("sweep"))
GC = (*SWEEP, *stages("fold dedup reconcile check missing cluster publish docs prune"))
CAPTURE = ordered(*MAP, *stages("fold dedup branches reconcile check publish"))
BUILD = (
    *_SHARDS,
    *ordered(
        *MAP,
        *stages("history notes flows filter fold dedup branches reconcile check missing publish"),
    ),
    *stages("llm fold dedup reconcile embed reconcile check cluster publish docs"),
)
JOBS = {"map": MAP, "check": CHECK, "build": BUILD, "sync": SYNC, "tidy": TIDY, "gc": GC}
