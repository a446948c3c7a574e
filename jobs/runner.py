"""The graph runner: it orders stages, skips the unchanged, and knows nothing of what they do."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

from omni_memory.jobs.report import Progress, StageRun
from omni_memory.pipeline.stage import Context, Stage
from omni_memory.pipeline.store import Fingerprint, Store
from omni_memory.workspace.state import State


def ordered(*stages: Stage) -> tuple[Stage, ...]:
    """Put each stage after those whose tables it reads, and otherwise keep the order given."""
    by_name = {stage.name: stage for stage in stages}
    graph = TopologicalSorter({stage.name: _producers(stage, stages) for stage in stages})
    graph.prepare()
    done: list[Stage] = []
    ready: set[str] = set()
    while graph.is_active():
        ready.update(graph.get_ready())
        first = next(name for name in by_name if name in ready)
        ready.remove(first)
        graph.done(first)
        done.append(by_name[first])
    return tuple(done)


def run_stages(
    db: Store,
    state: State,
    stages: Sequence[Stage],
    options: Mapping[str, Any],
    progress: Progress,
) -> list[StageRun]:
    runs = []
    for stage in stages:
        started = time.perf_counter()
        db.ensure(*stage.outputs, version=stage.version)
        db.ensure(*stage.inputs)
        fingerprint = _fingerprint(db, state, stage, options)
        reason = _reason(fingerprint, db.fingerprint(stage.name))
        run = StageRun(stage.name, "ran", reason or "unchanged", _producers(stage, stages))
        if reason:
            progress(stage.name, 0, 0)
            context = Context(state.checkout, state, db, options, partial(progress, stage.name))
            outputs = stage.run(context)
            if stage.probe and stage.probe(state.checkout) != fingerprint["outside state"]:
                fingerprint["outside state"] = None  # it moved meanwhile, so neither reading holds
            db.write(outputs, {stage.name: {} if context.unfinished else fingerprint})
            run.notes, run.unfinished = context.notes, context.unfinished
            run.rows = db.count(stage.outputs[0]) if stage.outputs else 0
            run.seconds = round(time.perf_counter() - started, 3)
        else:
            run.status = "skipped"
        runs.append(run)
    return runs


def plan(
    db: Store, state: State, stages: Sequence[Stage], options: Mapping[str, Any]
) -> list[StageRun]:
    """Say why each stage will or will not run, and run none."""
    runs: list[StageRun] = []
    for stage in stages:
        after = _producers(stage, stages)
        moving = [run.name for run in runs if run.name in after and run.status != "skipped"]
        reason = _reason(_fingerprint(db, state, stage, options), db.fingerprint(stage.name))
        if reason and not any(run.name == stage.name for run in runs):
            runs.append(StageRun(stage.name, "will run", reason, after))
        elif moving:
            reason = f"if {' or '.join(dict.fromkeys(moving))} changes its rows"
            runs.append(StageRun(stage.name, "may run", reason, after))
        else:
            runs.append(StageRun(stage.name, "skipped", "unchanged", after))
    return runs


def _producers(stage: Stage, stages: Sequence[Stage]) -> list[str]:
    names = (s.name for s in stages if s is not stage and set(s.outputs) & set(stage.inputs))
    return list(dict.fromkeys(names))


def _fingerprint(db: Store, state: State, stage: Stage, options: Mapping[str, Any]) -> Fingerprint:
    parts: Fingerprint = {"version": stage.version}
    parts |= {name: state.signal(name) for name in stage.watches}
    parts |= {f"table {table.name}": db.revision(table) for table in stage.inputs}
    parts |= {f"option {name}": repr(options[name]) for name in stage.options if options.get(name)}
    parts |= {f"schema of {table.name}": table.layout for table in stage.outputs}
    if stage.probe:
        parts["outside state"] = stage.probe(state.checkout)
    return parts


def _reason(now: Fingerprint, before: Fingerprint | None) -> str | None:
    if not before:
        return "it has not run yet" if before is None else "it has work left over"
    changed = [name for name, value in now.items() if before.get(name) != value]
    return f"{', '.join(changed)} changed" if changed else None
