"""Memory as a graph: topics and how they link, or one topic's memories."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.memory import Memory

#: How many topics get edges, and how many memories of each are read to find them.
_JOINED, _SAMPLE = 30, 20
_MEMBERS = 24


@dataclass
class Edge:
    source: str
    target: str
    weight: int = 1
    conflict: bool = False


@dataclass
class Topic:
    name: str
    memories: int
    stale: int


@dataclass
class Topics:
    topics: list[Topic]
    edges: list[Edge]


@dataclass
class Members:
    topic: str
    total: int
    memories: list[Memory]
    edges: list[Edge]


def topics(reader: Reader) -> Topics:
    """Return every topic, largest first, and the strongest links among the largest."""
    sizes, stale = reader.counts("topic"), reader.counts("topic", Where(freshness=["stale"]))
    largest = list(sizes)[:_JOINED]
    pairs: Counter[tuple[str, ...]] = Counter()
    for name in largest:
        linked = {link["id"] for m in reader.find(Where(topic=name), _SAMPLE) for link in m.links}
        others = (other.topic for other in reader.keyed("id", linked))
        pairs.update(tuple(sorted((name, t))) for t in others if t and t != name and t in largest)
    return Topics(
        [Topic(name, size, stale.get(name, 0)) for name, size in sizes.items()],
        [Edge(a, b, weight) for (a, b), weight in pairs.most_common(3 * _JOINED // 2)],
    )


def members(reader: Reader, topic: str) -> Members:
    """Return a topic's newest memories, and the links among them."""
    memories = reader.find(Where(topic=topic), _MEMBERS)
    shown = {memory.id for memory in memories}

    def pairs(memory: Memory, ids: Iterable[str]) -> Iterable[tuple[str, str]]:
        return ((min(memory.id, id_), max(memory.id, id_)) for id_ in ids if id_ in shown)

    linked = {p: False for m in memories for p in pairs(m, (link["id"] for link in m.links))}
    linked |= {p: True for m in memories for p in pairs(m, m.conflicts)}
    edges = [Edge(a, b, conflict=conflict) for (a, b), conflict in linked.items()]
    return Members(topic, reader.count(Where(topic=topic)), memories, edges)
