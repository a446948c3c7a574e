"""The check job, and its findings for people and for CI."""

from dataclasses import dataclass
from typing import Any

from omni_memory.jobs.reading import open_reader
from omni_memory.jobs.report import Progress, Report
from omni_memory.jobs.run import run_job
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.memory import DELIBERATE, ORIGINS, Memory
from omni_memory.workspace.checkout import Checkout

#: Without a base, the newest so many stale memories are listed; `list --stale` has them all.
LISTED = 200


@dataclass
class Finding:
    """A memory that is stale or that the change touches, and the line of code to point at."""

    memory: Memory
    path: str
    line: int | None
    #: Whether it is stale and, if there is a base, was not so there.
    broken: bool

    @property
    def blocking(self) -> bool:
        """Whether it fails a strict check."""
        return self.broken and not _is_weak(self.memory)

    def to_dict(self) -> dict[str, Any]:
        place = {
            "path": self.path,
            "line": self.line,
            "broken": self.broken,
            "blocking": self.blocking,
        }
        return self.memory.to_dict() | place


def check(
    checkout: Checkout, base: str | None, strict: bool, progress: Progress | None = None
) -> Report:
    """Bring freshness up to date. The details are `counts`, `memories`, `base` and `failed`."""
    if base is None:
        report = run_job(checkout, "check", progress=progress)
        reader = open_reader(checkout)
        findings = _stale(reader)
    else:
        from omni_memory.jobs.impact import Impact, find_base

        fork = find_base(checkout, base)
        report = run_job(checkout, "check", progress=progress)
        reader = open_reader(checkout)
        impact = Impact(checkout, reader, fork)
        findings = [_finding(reader, m, impact.broke(m)) for m in impact.touched()]
        if not fork.forked:
            report.notes.append(
                f"The history here does not reach {base}, so the change is taken to be all that "
                "differs from its tip. Fetch more (in CI, `fetch-depth: 0`)."
            )
    findings.sort(key=_urgency)
    report.details = {
        "base": base,
        "counts": reader.counts("freshness"),
        "memories": findings,
        "failed": strict and any(finding.blocking for finding in findings),
    }
    return report


def _stale(reader: Reader) -> list[Finding]:
    """Mined memories go stale by the thousand as code moves on, so they are only counted."""
    said = [origin for origin in ORIGINS if origin != "mined" and origin not in DELIBERATE]
    memories = reader.find(Where(freshness=("stale",), origins=DELIBERATE))
    memories += reader.find(Where(freshness=("stale",), locked=True))
    memories += reader.find(Where(freshness=("stale",), origins=said), LISTED)
    unique = sorted({m.id: m for m in memories}.values(), key=_is_weak)
    return [_finding(reader, memory, True) for memory in unique[:LISTED]]


def _is_weak(memory: Memory) -> bool:
    return memory.stale_reason == "caller_changed" or not (
        memory.locked or memory.origin in DELIBERATE
    )


def _finding(reader: Reader, memory: Memory, broken: bool) -> Finding:
    where = memory.change or memory.anchors[0]
    path, symbol = where["path"], where["symbol"]
    names = [symbol, *(a["symbol"] for a in memory.anchors if a["path"] == path)] if symbol else []
    rows = (row for name in names if name for row in reader.definitions(name, path))
    line = next((row["line"] for row in rows if row["symbol"] in names), None)
    return Finding(memory, path, line, broken)


def _urgency(finding: Finding) -> tuple[object, ...]:
    memory = finding.memory
    rank = (not finding.blocking, not finding.broken, memory.freshness == "stale")
    return *rank, memory.origin == "mined", finding.path, finding.line or 0, memory.id
