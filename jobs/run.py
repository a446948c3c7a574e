"""Running a job and recording it. With nothing to do, this loads neither DuckDB nor Arrow."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from glob import escape, glob
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from omni_memory.jobs.report import Progress, Report, StageRun
from omni_memory.workspace import clock, mentions
from omni_memory.workspace.checkout import FOLDER, Checkout
from omni_memory.workspace.errors import DamagedStore, StoreEmptied
from omni_memory.workspace.files import read_state, signature, write_atomic
from omni_memory.workspace.journals import drain_inbox
from omni_memory.workspace.state import SIGNALS, State

if TYPE_CHECKING:
    from omni_memory.pipeline.stage import Stage

_PARSING = ("map", "check", "build")
WAITING = "waiting for another job"
#: What a job writes in the worktree. If one of these is gone or changed, there is work to do.
_PRODUCTS = ("cache/manifest.json", "cache/*/*", "*.md")


def run_job(
    checkout: Checkout,
    name: str,
    *,
    stages: "Sequence[Stage] | None" = None,
    options: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
    wait: bool = True,
) -> Report:
    """Run the job `name`, or under that name the given stages. A damaged store is rebuilt first.

    Without `wait`, this raises `Busy` when another job has the store.
    """
    started, report = time.perf_counter(), Report(name, clock.stamp())
    options, state = options or {}, State(checkout)
    checkout.prepare()
    drain_inbox(checkout)
    record = read_state(_record_path(checkout, name))
    if stages or record.get("stamp") != [_inputs(state, options), _products(checkout)]:

        def work() -> None:
            if name in _PARSING and not stages:
                from omni_memory.pipeline.parsing.pool import warm_up

                warm_up(1 if record else 2)
            _work(state, report, stages, options, progress or _silent, wait)

        _with_recovery(checkout, report, work)
    report.seconds = round(time.perf_counter() - started, 3)
    return report


def explain(checkout: Checkout, name: str, options: Mapping[str, Any]) -> Report:
    """Say why each stage of a job will or will not run."""
    from omni_memory.jobs.graph import JOBS
    from omni_memory.jobs.runner import plan
    from omni_memory.pipeline.store import Store

    with Store(checkout) as db:
        stages = plan(db, State(checkout), JOBS[name], options)
    return Report(name, clock.stamp(), stages=stages, details={"planned": True})


def last_run(checkout: Checkout, name: str = "build") -> Report | None:
    """Return this worktree's latest run of a job that had something to do."""
    fields = read_state(_record_path(checkout, name)).get("report")
    if not fields:
        return None
    return Report(**fields | {"stages": [StageRun(**stage) for stage in fields["stages"]]})


def _work(
    state: State,
    report: Report,
    stages: "Sequence[Stage] | None",
    options: Mapping[str, Any],
    progress: Progress,
    wait: bool,
) -> None:
    from omni_memory.jobs.graph import JOBS
    from omni_memory.jobs.runner import run_stages
    from omni_memory.pipeline.store import Store

    checkout, started = state.checkout, time.perf_counter()

    def waiting() -> None:
        nonlocal state
        state = State(checkout)  # read the checkout again once the wait is over
        progress(WAITING, 0, 0)

    with Store(checkout, wait=wait, waiting=waiting) as db:
        inputs = _inputs(state, options)
        report.stages = run_stages(db, state, stages or JOBS[report.job], options, progress)
        db.close()
        report.seconds = round(time.perf_counter() - started, 3)
        settled = not stages and not any(stage.unfinished for stage in report.stages)
        stamp = [inputs, _products(checkout)] if settled else None
        idle = all(stage.status == "skipped" for stage in report.stages)
        kept = (idle and last_run(checkout, report.job)) or report
        path = _record_path(checkout, report.job)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_atomic(path, json.dumps({"stamp": stamp, "report": asdict(kept) | {"details": {}}}))


def _with_recovery(checkout: Checkout, report: Report, work: Callable[[], None]) -> None:
    try:
        work()
    except StoreEmptied:
        _with_recovery(checkout, report, work)
    except DamagedStore:
        from omni_memory.jobs.repair import recover

        recover(checkout)
        report.notes.append("The database was damaged. It was set aside and built again.")
        work()


def _silent(_stage: str, _done: int, _total: int) -> None:
    pass


def _record_path(checkout: Checkout, name: str) -> str:
    return checkout.in_store("runs", f"{name}@{checkout.worktree}.json")


def _inputs(state: State, options: Mapping[str, Any]) -> str:
    """Hash all that a job reads, our own code included."""
    from omni_memory import pipeline
    from omni_memory.pipeline.models import available

    code = _signatures(pipeline.__path__[0], "*.py", "*/*.py", "*/*.scm", "*/*.toml")
    team = _signatures(os.path.join(state.checkout.root, FOLDER), "team/*")
    signals = [state.signal(name) for name in SIGNALS] + [mentions.version(state.checkout)]
    if state.settings["llm_providers"] or options.get("llm"):
        signals.append(signature(state.checkout.in_store("chats")))  # their turns may be queued
    return _hash([code, team, signals, state.settings, available(state.settings), repr(options)])


def _products(checkout: Checkout) -> str:
    written = _signatures(os.path.join(checkout.root, FOLDER), *_PRODUCTS)
    return _hash([written, signature(checkout.in_store("memory.duckdb"))])


def _signatures(folder: str, *patterns: str) -> list[str]:
    paths = (path for pattern in patterns for path in glob(os.path.join(escape(folder), pattern)))
    return sorted(path + signature(path) for path in paths)


def _hash(value: object) -> str:
    return blake2b(json.dumps(value).encode(), digest_size=12).hexdigest()
