"""recall, inject, query, similar, traverse, timeline, digest and stats."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from omni_memory.api.searching import MODES, ORDERS
from omni_memory.cli import render
from omni_memory.cli.kit import command, piped_text
from omni_memory.project import Project
from omni_memory.schemas.memory import KINDS, Memory
from omni_memory.workspace.text import plural

if TYPE_CHECKING:
    from omni_memory.query.reports import Day, Digest, Stats, Step
    from omni_memory.query.slices import Slice

_COUNT = click.IntRange(min=0)
_query = click.argument("words", nargs=-1, metavar="[QUERY]")
_id = click.argument("memory_id", metavar="ID")
_limit = click.option(
    "--limit", type=_COUNT, default=10, show_default=True, help="At most so many."
)
_fast = click.option("--fast", is_flag=True, help="Load no model.")
_days = click.option("--days", type=_COUNT, default=7, show_default=True, help="How far back.")
_budget = click.option("--budget", type=_COUNT, metavar="CHARS", help="The most characters.")
_files = click.option(
    "--file", "files", multiple=True, metavar="PATH", help="A file or folder in hand."
)


def _text(words: Sequence[str]) -> str:
    query = " ".join(words)
    return piped_text() if query == "-" else query


def _sections(groups: Mapping[str, list[Memory]]) -> str:
    sections = (f"{heading}\n{render.memories(members)}" for heading, members in groups.items())
    return "\n\n".join(sections) or render.memories([])


def _show_recalled(found: list[Any]) -> str:
    from omni_memory.query.browsing import grouped

    params = click.get_current_context().params
    if params["explain"] and found:
        return "\n".join(
            f"{render.memories([hit.memory])}\n    {hit.score:.2f} = "
            + ", ".join(f"{name} {part:+.2f}" for name, part in hit.parts.items())
            for hit in found
        )
    by = {"timeline": "day", "browse": params["by"]}.get(params["mode"], "recency")
    return render.memories(found) if by == "recency" else _sections(grouped(found, by))


@command("recall", under="Everyday", example='recall "how are totals rounded"', show=_show_recalled)
@_query
@_limit
@_fast
@_files
@click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
    default="semantic",
    show_default=True,
    help="Rank, match an exact substring, group by day, or list; the last two need no query.",
)
@click.option(
    "--by",
    type=click.Choice(ORDERS, case_sensitive=False),
    default="recency",
    show_default=True,
    help="How `browse` lists.",
)
@click.option(
    "--kind", "kinds", type=click.Choice(KINDS, False), multiple=True, help="Only this kind."
)
@click.option("--tag", "tags", multiple=True, help="Only with this tag.")
@click.option("--entity", "entities", multiple=True, metavar="NAME", help="Only about this one.")
@click.option("--branch", help="Only those made on this branch, checked out or not.")
@click.option("--author", help="Only by this author.")
@click.option("--chat", metavar="SESSION", help="Only from this chat.")
@click.option("--since", metavar="DATE", help="Only from this day (UTC) or moment on.")
@click.option("--until", metavar="DATE", help="Only up to and including this day or moment.")
@click.option("--explain", is_flag=True, help="Show each part of a score.")
def recall(
    project: Project, words: Sequence[str], explain: bool, mode: str, by: str, **options: Any
) -> list[Any]:
    """Search memory. A QUERY of - is read from stdin."""
    if not explain:
        return project.recall(_text(words), mode=mode, by=by, **options)
    if mode != "semantic":
        raise click.UsageError(f"--explain shows scores, and --mode {mode} has none")
    return project.scores(_text(words), **options)


def _show_slice(found: "Slice") -> str:
    return found.text


@command("inject", under="Search", example='inject "upload fails" --budget 1200', show=_show_slice)
@_query
@_budget
@_files
@_fast
def inject(project: Project, words: Sequence[str], **options: Any) -> "Slice":
    """Print the block that an agent should see, or nothing if nothing fits."""
    return project.inject(_text(words), **options)


@command("query", under="Search", example="query --file billing/tax.py", show=_show_slice)
@_query
@_budget
@_files
def query(project: Project, words: Sequence[str], **options: Any) -> "Slice":
    """Print the block as hooks do, with no model. By default it is for the files being edited."""
    return project.query(_text(words), **options)


@command("similar", under="Search", example="similar k3f9a2c1qd", show=render.memories)
@_id
@_limit
@_fast
def similar(project: Project, memory_id: str, limit: int, fast: bool) -> list[Memory]:
    """List the memories that are most like one."""
    return project.similar(memory_id, limit, fast)


def _show_steps(steps: "list[Step]") -> str:
    lines = (f"{s.hops} {s.via} {s.relation}: {render.memories([s.memory])}" for s in steps)
    return "\n".join(lines) or "Nothing is linked to it."


@command("traverse", under="Search", example="traverse k3f9a2c1qd --hops 1", show=_show_steps)
@_id
@click.option("--hops", type=click.IntRange(min=1), default=2, show_default=True, help="How far.")
def traverse(project: Project, memory_id: str, hops: int) -> "list[Step]":
    """Follow a memory's links, amendments, conflicts and neighbours."""
    return project.traverse(memory_id, hops)


def _show_days(days: "list[Day]") -> str:
    return _sections({day.day: day.memories for day in days})


@command("timeline", under="Search", example="timeline --days 30", show=_show_days)
@_days
@click.option("--limit", type=_COUNT, default=200, show_default=True, help="At most so many.")
def timeline(project: Project, days: int, limit: int) -> "list[Day]":
    """List what was learnt, day by day."""
    return project.timeline(days, limit)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _show_digest(week: "Digest") -> str:
    facts = [
        (f"since {week.since[:10]}", plural(week.added, "new memory", "new memories")),
        ("kinds", _counts(week.kinds)),
        ("topics", _counts(week.topics)),
        ("to review", f"{week.stale:,} stale, {week.conflicts:,} in conflict"),
    ]
    lists = {"New": week.highlights, "Cited": week.cited}
    shown = [_sections({name: members}) for name, members in lists.items() if members]
    return "\n\n".join([render.table(fact for fact in facts if fact[1]), *shown])


@command("digest", under="Search", example="digest", show=_show_digest)
@_days
def digest(project: Project, days: int) -> "Digest":
    """Sum up the week: what was added and cited, and what needs a look."""
    return project.digest(days)


def _show_stats(found: "Stats") -> str:
    rows = [(k, _counts(v) if isinstance(v, dict) else f"{v:,}") for k, v in vars(found).items()]
    return render.table(row for row in rows if row[1])


@command("stats", under="Search", example="stats", show=_show_stats)
def stats(project: Project) -> "Stats":
    """Count the memories by kind, origin, freshness, status and tag."""
    return project.stats()
