"""Which stages make up each job."""

from importlib import import_module
from importlib.util import find_spec

from omni_memory.jobs.runner import ordered
from omni_memory.pipeline.stage import Stage


def stages(names: str) -> tuple[Stage, ...]:
    modules = (f"omni_memory.pipeline.stages.{name}" for name in names.split())
    return tuple(import_module(module).STAGE for module in modules if find_spec(module))


MAP = ordered(*stages("scan parse link"))
PUBLISH = ordered(*stages("fold branches reconcile publish"))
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
JOBS = {"map": MAP, "publish": PUBLISH, "check": CHECK, "build": BUILD}
JOBS |= {"sync": SYNC, "tidy": TIDY, "gc": GC}
