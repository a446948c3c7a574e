"""Which stages make up each job."""

from importlib import import_module
from importlib.util import find_spec

from omni_memory.jobs.runner import ordered
from omni_memory.pipeline.stage import Stage


def _stages(names: str) -> tuple[Stage, ...]:
    modules = (f"omni_memory.pipeline.stages.{name}" for name in names.split())
    return tuple(import_module(module).STAGE for module in modules if find_spec(module))


MAP = ordered(*_stages("scan parse link"))
PUBLISH = ordered(*_stages("fold branches reconcile publish"))
CHECK = ordered(*MAP, *_stages("team fold branches reconcile check publish"))
CAPTURE = ordered(*MAP, *_stages("fold dedup branches reconcile check publish"))
BUILD = (
    *ordered(
        *MAP,
        *_stages("history notes flows filter team fold dedup branches reconcile check publish"),
    ),
    *_stages("llm fold dedup reconcile embed reconcile check cluster publish docs"),
)
JOBS = {"map": MAP, "publish": PUBLISH, "check": CHECK, "build": BUILD}
