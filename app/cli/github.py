"""A check's findings as GitHub Actions reads them: workflow commands and a job summary."""

import os
from typing import TYPE_CHECKING

from omni_memory.cli.render import cause
from omni_memory.workspace.markdown import escaped, fenced, table
from omni_memory.workspace.text import one_line, plural, printable, shorten

if TYPE_CHECKING:
    from omni_memory.jobs.check import Finding
    from omni_memory.jobs.report import Report

REMEDY = (
    "If a memory still holds: `omni-memory confirm ID`. "
    "If not: `omni-memory remember TEXT --replaces ID`, or `omni-memory forget ID`."
)
#: GitHub shows 50 annotations a job, and drops a summary of more than 1 MiB.
_ANNOTATIONS, _ROWS, _TEXT = 50, 100, 400
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def output(report: "Report") -> str:
    """Return the annotations. The summary goes to the job's own file or, with none, after them."""
    findings, failed = report.details["memories"], report.details["failed"]
    lines = [_annotation(finding, failed) for finding in findings[:_ANNOTATIONS]]
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return "\n".join([*lines, _summary(report, diffs=False)])
    with open(path, "a", encoding="utf-8") as file:
        file.write(printable(_summary(report, diffs=True)) + "\n")
    return "\n".join([*lines, escaped(headline(report))])


def headline(report: "Report") -> str:
    findings, base = report.details["memories"], report.details["base"]
    blocking = sum(finding.blocking for finding in findings)
    if base is None:
        stale = report.details["counts"].get("stale", 0)
        return f"{plural(stale, 'memory is', 'memories are')} stale."
    touched = f"The change since {base} touches {plural(len(findings), 'memory', 'memories')}"
    broken = f"{blocking:,} remembered, shared or locked {'one' if blocking == 1 else 'ones'}"
    return one_line(touched + (f", and makes {broken} stale." if blocking else "."))


def _annotation(finding: "Finding", failed: bool) -> str:
    memory = finding.memory
    level = ("error" if failed else "warning") if finding.blocking else "notice"
    title = f"Memory {memory.id} is {'stale' if memory.freshness == 'stale' else 'touched'}"
    properties = {"file": finding.path, "line": finding.line, "title": title}
    named = ",".join(f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in properties.items() if v)
    parts = (_text(finding), cause(memory), REMEDY if finding.blocking else None)
    return f"::{level} {named}::" + "\n".join(filter(None, parts)).translate(_IN_MESSAGE)


def _summary(report: "Report", *, diffs: bool) -> str:
    """Diffs stay out of the log, where a line of code could pass for a workflow command."""
    findings = report.details["memories"]
    parts = ["## omni-memory", escaped(headline(report)), *map(escaped, report.notes)]
    rows = [
        (f.memory.id, _state(f), _text(f), f.path + (f":{f.line}" if f.line else ""))
        for f in findings[:_ROWS]
    ]
    parts += [table(("Id", "State", "Memory", "Code"), rows)] if rows else []
    parts += [f"And {len(findings) - _ROWS:,} more."] if len(findings) > _ROWS else []
    blocking = [finding.memory for finding in findings[:_ROWS] if finding.blocking]
    for memory in blocking if diffs else ():
        if memory.change and memory.change["diff"]:
            parts += [
                escaped(f"{memory.id}: {cause(memory)}"),
                fenced(memory.change["diff"], "diff"),
            ]
    return "\n\n".join(parts + [REMEDY] * bool(blocking))


def _state(finding: "Finding") -> str:
    reason = (finding.memory.stale_reason or "").replace("_", " ")
    state = f"stale: {reason}" if reason else finding.memory.freshness
    return f"⚠ {state}" if finding.blocking else state


def _text(finding: "Finding") -> str:
    return "(private)" if finding.memory.private else shorten(finding.memory.text, _TEXT)
