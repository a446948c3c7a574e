"""One summary for each cluster of like memories. Its members stay as they are."""

from collections import defaultdict
from itertools import groupby

from omni_memory.jobs.graph import SYNC, stages
from omni_memory.jobs.reading import open_reader
from omni_memory.jobs.run import run_job
from omni_memory.pipeline.store import Store
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import EPISODES, Memory, branch_of, memory_id
from omni_memory.schemas.tables.memories import from_arrow
from omni_memory.workspace import clock, git, journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.text import plural, shorten

TAG, RELATION = "compacted", "summarises"
MIN_MEMBERS, _MAX_MEMBERS = 3, 20
#: Each member of a cluster keeps at least this share of its words in common with all the others.
_COMMON = 0.5
_MIN_COMMON_WORDS = 3
_MAX_FRAME = 400
_CANDIDATES = f"""FROM memories WHERE status = 'active' AND scope = 'project'
    AND origin NOT IN ('mined', 'document') AND kind NOT IN {EPISODES} ORDER BY created_at, id"""


def compact(checkout: Checkout, *, dry_run: bool = False) -> list[Memory]:
    """Return the summaries that are new. One whose cluster has grown is replaced."""
    run_job(checkout, "compact", stages=(*SYNC, *stages("cluster")))
    reader = open_reader(checkout)
    with Store(checkout) as db:
        memories = [m for m in from_arrow(db.sql(_CANDIDATES)) if reader.serves(m)]
        neighbours = dict(db.rows("SELECT id, neighbours FROM topics"))
        merged = {id_ for (id_,) in db.rows("SELECT branch_id FROM merges")}
    earlier = {
        link["id"]: m
        for m in reader.find(Where(tags=[TAG]))
        for link in m.links
        if link["relation"] == RELATION
    }
    author, made, writes = git.author(checkout.root), [], []
    for members in _clusters(memories, neighbours, merged):
        summary = _summary(members, author)
        if reader.get(summary.id) is None:
            replaced = {earlier[m.id].id: earlier[m.id] for m in members if m.id in earlier}
            summary.supersedes = list(replaced)
            made.append(summary)
            writes += [
                entries.put(summary),
                *(entries.superseded(m, summary) for m in replaced.values()),
            ]
    if not dry_run:
        journals.record(checkout, writes)
    return made


def _clusters(
    memories: list[Memory], neighbours: dict[str, list[str]], merged: set[str]
) -> list[list[Memory]]:
    """Grow each cluster through near neighbours, for as long as all say much the same."""
    free = {memory.id: memory for memory in memories}
    near = defaultdict(list)
    for id_ in free:
        for neighbour in neighbours.get(id_) or ():
            near[id_].append(neighbour)
            near[neighbour].append(id_)

    def sort(memory: Memory) -> tuple[str, str]:
        return memory.kind, "" if memory.branch_id in merged else branch_of(memory)

    found = []
    for seed in memories:
        if free.pop(seed.id, None) is None:
            continue
        members, common, most = [seed], _words(seed), len(_words(seed))
        for other in (free.get(id_) for member in members for id_ in near[member.id]):
            if other and sort(other) == sort(seed) and len(members) < _MAX_MEMBERS:
                words = _words(other)
                if len(common & words) >= max(_MIN_COMMON_WORDS, _COMMON * max(most, len(words))):
                    common, most = common & words, max(most, len(words))
                    members.append(free.pop(other.id))
        found += [members] if len(members) >= MIN_MEMBERS else []
    return found


def _summary(members: list[Memory], author: str | None) -> Memory:
    """Say only what all have in common, so that forgetting one leaves none of its own words."""
    members = sorted(members, key=lambda member: (member.created_at, member.id))
    newest, common = members[-1], set.intersection(*map(_words, members))
    runs = groupby(newest.text.split(), lambda word: _bare(word) in common)
    frame = " ".join(" ".join(words) if shared else "…" for shared, words in runs)
    ids, kind = [member.id for member in members], newest.kind.replace("_", " ")
    text = f"{plural(len(ids), 'related ' + kind)}: {shorten(frame, _MAX_FRAME)}"
    return Memory(
        id=memory_id(TAG, *sorted(ids)),
        text=f"{text} (each in full: {', '.join(ids)})",
        kind="summary",
        tags=[TAG],
        links=[{"id": id_, "relation": RELATION} for id_ in ids],
        branch=newest.branch,
        branch_id=newest.branch_id,
        author=author,
        created_at=clock.stamp(),
    )


def _words(memory: Memory) -> set[str]:
    return {_bare(word) for word in memory.text.split()}


def _bare(word: str) -> str:
    return word.strip(".,;:!?()`'\"").lower()
