"""Memory summed up: its links, its week, its totals, and what it costs."""

import time
from collections import Counter
from dataclasses import dataclass

from omni_memory.query.browsing import grouped, neighbours
from omni_memory.query.reader import Reader
from omni_memory.query.verify import verified
from omni_memory.query.where import Where
from omni_memory.schemas.memory import STATUSES, Memory
from omni_memory.workspace import clock
from omni_memory.workspace.usage import read_shown

#: The usual rough figure for English and code.
CHARS_PER_TOKEN = 4
MAX_STEPS = 200
_HIGHLIGHTS = ("decision", "constraint", "gotcha", "lesson")
_TOP = 10
#: Slices from which advice on the limits is given.
_ENOUGH = 20


@dataclass
class Step:
    memory: Memory
    hops: int
    #: The id from which it was reached, and by what.
    via: str
    relation: str

    def to_dict(self) -> dict[str, object]:
        return self.memory.to_dict() | {k: v for k, v in vars(self).items() if k != "memory"}


@dataclass
class Day:
    day: str
    memories: list[Memory]


@dataclass
class Digest:
    since: str
    added: int
    kinds: dict[str, int]
    topics: dict[str, int]
    #: The newest decisions, constraints, gotchas and lessons.
    highlights: list[Memory]
    cited: list[Memory]
    stale: int
    conflicts: int


@dataclass
class Stats:
    memories: int
    kinds: dict[str, int]
    origins: dict[str, int]
    freshness: dict[str, int]
    statuses: dict[str, int]
    tags: dict[str, int]
    locked: int
    cited: int
    conflicts: int


@dataclass
class Usage:
    slices: int
    tokens: int
    #: Tokens by the hook or command that showed them.
    via: dict[str, int]
    #: The distinct memories that were shown, and those that were cited afterwards.
    shown: int
    cited: int
    cited_share: float
    budget: int
    max_items: int
    advice: str | None


def traverse(reader: Reader, start: Memory, hops: int) -> list[Step]:
    """Walk outwards from a memory, nearest first."""
    steps, seen, edge = [], {start.id}, [start]
    for hop in range(1, min(hops, MAX_STEPS) + 1):
        reached = []
        for memory in edge:
            for relation, other in neighbours(reader, memory):
                if other.id not in seen and len(seen) <= MAX_STEPS:
                    seen.add(other.id)
                    reached.append(other)
                    steps.append(Step(verified(reader, [other])[0], hop, memory.id, relation))
        edge = reached
    return steps


def timeline(reader: Reader, days: int, limit: int) -> list[Day]:
    memories = verified(reader, reader.find(Where(since=_days_ago(days)), limit))
    return [Day(day, members) for day, members in grouped(memories, "day").items()]


def digest(reader: Reader, days: int) -> Digest:
    since = _days_ago(days)
    new = Where(since=since)
    cited = [m for m in reader.find(Where(used=True)) if (m.last_used_at or "") >= since]
    return Digest(
        since=since,
        added=reader.count(new),
        kinds=reader.counts("kind", new),
        topics=_top(reader.counts("topic", new)),
        highlights=verified(reader, reader.find(Where(kinds=_HIGHLIGHTS, since=since), _TOP)),
        cited=verified(reader, sorted(cited, key=lambda memory: -memory.uses)[:_TOP]),
        stale=reader.count(Where(freshness=["stale"])),
        conflicts=reader.count(Where(conflicted=True)),
    )


def stats(reader: Reader) -> Stats:
    return Stats(
        memories=reader.count(),
        kinds=reader.counts("kind"),
        origins=reader.counts("origin"),
        freshness=reader.counts("freshness"),
        statuses=reader.counts("status", Where(statuses=STATUSES, any_branch=True)),
        tags=_top(reader.counts("tag")),
        locked=reader.count(Where(locked=True)),
        cited=reader.count(Where(used=True)),
        conflicts=reader.count(Where(conflicted=True)),
    )


def usage(reader: Reader) -> Usage:
    log = read_shown(reader.checkout) if reader.checkout else []
    first_shown = {id_: entry["at"] for entry in reversed(log) for id_ in entry["ids"]}
    used = reader.find(Where(statuses=STATUSES, any_branch=True, used=True))
    cited = {m.id for m in used if (m.last_used_at or "") >= first_shown.get(m.id, "never")}
    via: Counter[str] = Counter()
    for entry in log:
        via[entry["via"]] += -(-entry["chars"] // CHARS_PER_TOKEN)
    # For each slice in which something was cited, how far down that reached.
    depths = [
        max(n for n, id_ in enumerate(e["ids"], 1) if id_ in cited)
        for e in log
        if cited.intersection(e["ids"])
    ]
    return Usage(
        slices=len(log),
        tokens=via.total(),
        via=dict(via.most_common()),
        shown=len(first_shown),
        cited=len(cited),
        cited_share=round(len(cited) / (len(first_shown) or 1), 3),
        budget=reader.settings["budget"],
        max_items=reader.settings["max_items"],
        advice=_advice(sorted(depths), reader.settings["max_items"]),
    )


def _advice(depths: list[int], max_items: int) -> str | None:
    if len(depths) < _ENOUGH or (enough := depths[len(depths) * 9 // 10]) >= max_items:
        return None
    return f"Nine in ten citations are among a slice's first {enough}: try --max-items {enough}."


def _days_ago(days: int) -> str:
    return clock.stamp(max(time.time() - days * clock.DAY, 0))


def _top(counts: dict[str, int]) -> dict[str, int]:
    return dict(list(counts.items())[:_TOP])
