"""Results as people read them."""

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock
from omni_memory.workspace.text import one_line

if TYPE_CHECKING:
    from omni_memory.jobs.report import Report
    from omni_memory.schemas.memory import Anchor


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    """Line up columns, with numbers to the right."""
    grid = [header, *rows] if header else list(rows)
    cells = [[_cell(value) for value in row] for row in grid]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(v, int | float) for v in col) for col in zip(*grid, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in cells
    )


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
    return "" if value is None else one_line(str(value))


def moment(stamp: str) -> str:
    """A time on the user's own clock, to the minute."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.seconds(stamp)))


def place(anchor: "Anchor") -> str:
    return anchor["path"] + (f"::{anchor['symbol']}" if anchor["symbol"] else "")


def memories(found: Iterable[Memory]) -> str:
    """One line a memory, as agents see them."""
    from omni_memory.query.lines import line

    return "\n".join(map(line, found)) or "No memories."


def memory(found: Memory) -> str:
    """Everything about one memory."""
    status = found.status + (f" ({found.status_reason})" if found.status_reason else "")
    freshness = found.freshness + (f" ({found.stale_reason})" if found.stale_reason else "")
    marks = [name for name in ("locked", "external", "private") if getattr(found, name)]
    facts = [
        ("status", ", ".join([status, freshness, *marks])),
        *(("anchor", place(anchor)) for anchor in found.anchors),
        *(("source", f"{s['type']} {s['ref']} {s.get('detail') or ''}") for s in found.sources),
        *(("evidence", s.get("quote")) for s in found.sources),
        ("tags", ", ".join(found.tags)),
        ("entities", ", ".join(found.entities)),
        ("topic", found.topic),
        ("branch", "every project" if found.scope == "global" else found.branch),
        ("created", found.created_at + (f" by {found.author}" if found.author else "")),
        ("cited", found.uses and f"{found.uses} times"),
        ("conflicts", ", ".join(found.conflicts)),
        ("replaces", ", ".join(found.supersedes)),
        ("replaced by", found.superseded_by),
        ("links", ", ".join(f"{link['id']} ({link['relation']})" for link in found.links)),
        *(("earlier", revision["text"]) for revision in found.revisions),
    ]
    parts = [f"[{found.id}] {found.kind}", found.text, "", table(f for f in facts if f[1])]
    if found.change:
        parts += ["", *filter(None, (cause(found), found.change["diff"]))]
    return "\n".join(parts)


def cause(found: Memory) -> str | None:
    """What happened to a stale memory's code, and in which commit."""
    if not (change := found.change):
        return None
    subject = change["path"] + (f"::{change['symbol']}" if change["symbol"] else "")
    verbs = {"removed": "was removed", "renamed": "was renamed"}
    event = f"{subject} {verbs.get(found.stale_reason or '', 'changed')}"
    if found.stale_reason == "caller_changed":
        event = f"Its caller {event}"
    if change["commit"]:
        event += f" in {change['commit'][:10]}"
    return one_line(event + (" in the working tree." if change.get("uncommitted") else "."))


def report(run: "Report") -> str:
    """A job's stages with their rows and times."""
    ran = [stage for stage in run.stages if stage.status != "skipped"]
    if not ran and not run.notes:
        return f"Up to date ({run.seconds:.2f} s)."
    rows = [(s.name, s.rows, s.seconds, "; ".join(s.notes)) for s in ran]
    unchanged = len(run.stages) - len(ran)
    end = f"Done in {run.seconds:.2f} s" + (f"; {unchanged} unchanged." if unchanged else ".")
    stages = [table(rows, ("stage", "rows", "seconds", ""))] if rows else []
    return "\n".join([*stages, *run.notes, end])
