"""Consolidating, compacting and reflecting. None of them deletes a memory."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from omni_memory.jobs.conflicts import Conflict, conflicts
from omni_memory.jobs.reading import open_reader
from omni_memory.jobs.run import run_job
from omni_memory.pipeline.merging import collapse, is_duplicate
from omni_memory.pipeline.store import Store
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory, branch_of
from omni_memory.schemas.tables.memories import from_arrow
from omni_memory.workspace import git, journals
from omni_memory.workspace.checkout import Checkout

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

#: Much-changed code: at least this many of the newest commits touch it.
_CHURN, _RECENT_COMMITS, _LISTED_FILES = 3, 1000, 20
_TWINS = """FROM memories WHERE status = 'active' AND id IN (
    SELECT unnest([id, other]) FROM relations WHERE relation = 'duplicate')"""


@dataclass
class Consolidation:
    #: Each duplicate that was retired, with the memory that stands for it.
    duplicates: dict[str, str] = field(default_factory=dict)
    links_moved: int = 0
    links_dropped: int = 0
    conflicts_cleared: int = 0
    dry_run: bool = False


@dataclass
class Uncovered:
    path: str
    commits: int


@dataclass
class Reflection:
    duplicates: list[list[Memory]]
    contradictions: list[Conflict]
    uncovered: list[Uncovered]


def consolidate(checkout: Checkout, *, dry_run: bool = False) -> Consolidation:
    """Retire word-for-word duplicates, and mend links and marks that lead nowhere."""
    run_job(checkout, "sync")
    done, writes = Consolidation(dry_run=dry_run), list[tuple[Memory, "Entry"]]()
    with Store(checkout) as db:
        groups = _twins(db)
        merged = {id_ for (id_,) in db.rows("SELECT branch_id FROM merges")}
        linked = from_arrow(db.sql("FROM stored WHERE len(links) + len(conflicts) > 0"))
        fates = db.rows("SELECT id, status, status_reason, superseded_by FROM memories")
    for group in groups:
        keepers: dict[tuple[str, str], list[Memory]] = defaultdict(list)
        for memory in (memory for memory in group if memory.origin != "mined"):
            peers = keepers[memory.scope, "" if memory.branch_id in merged else branch_of(memory)]
            if keeper := next((peer for peer in peers if is_duplicate(memory, peer)), None):
                done.duplicates[memory.id] = keeper.id
                writes += [(memory, entry) for entry in collapse(memory, keeper)]
            else:
                peers.append(memory)
    keeper_of = {id_: by for id_, _, reason, by in fates if reason == "duplicate"} | done.duplicates
    statuses = {id_: status for id_, status, *_ in fates}
    for memory in linked:
        writes += [(memory, entry) for entry in _mended(memory, statuses, keeper_of, done)]
    if writes and not dry_run:
        journals.record_each(checkout, writes)
    return done


def reflect(checkout: Checkout) -> Reflection:
    run_job(checkout, "sync")
    with Store(checkout) as db:
        groups = _twins(db)
        bare = db.rows(
            """SELECT DISTINCT path FROM symbols ANTI JOIN (
                SELECT unnest(anchors).path AS path FROM memories
                WHERE status = 'active' AND kind <> 'flow') USING (path)"""
        )
    reader = open_reader(checkout)
    served = ([memory for memory in group if reader.serves(memory)] for group in groups)
    churn = _churn(checkout)
    busy = [Uncovered(path, churn[path]) for (path,) in bare if churn[path] >= _CHURN]
    busy.sort(key=lambda file: (-file.commits, file.path))
    return Reflection([g for g in served if len(g) > 1], conflicts(reader), busy[:_LISTED_FILES])


def _twins(db: Store) -> list[list[Memory]]:
    """Return the groups of active memories with one wording: the locked first, then the oldest."""
    keeper = dict(db.rows("SELECT id, other FROM relations WHERE relation = 'duplicate'"))
    groups = defaultdict(list)
    for memory in from_arrow(db.sql(_TWINS + " ORDER BY NOT locked, created_at, id")):
        groups[keeper.get(memory.id, memory.id)].append(memory)
    return [group for group in groups.values() if len(group) > 1]


def _mended(
    memory: Memory, statuses: dict[str, str], keeper_of: dict[str, str], done: Consolidation
) -> "list[Entry]":
    old = [x for x in memory.links if x["id"] in keeper_of or x["id"] not in statuses]
    moved = [x | {"id": keeper_of[x["id"]]} for x in old if x["id"] in keeper_of]
    moved = [link for link in moved if link["id"] != memory.id]
    over = [id_ for id_ in memory.conflicts if statuses.get(id_) in (None, "forgotten")]
    done.links_moved += len(moved)
    done.links_dropped += len(old) - len(moved)
    done.conflicts_cleared += len(over)
    remove = {name: gone for name, gone in (("links", old), ("conflicts", over)) if gone}
    add = {"links": moved} if moved else None
    return [entries.verdict("tidied", memory, add=add, remove=remove)] if remove else []


def _churn(checkout: Checkout) -> Counter[str]:
    """A first commit, or the edge of a shallow clone, only seems to change every file."""
    if checkout.head()[1] is None:
        return Counter()
    listing = ("--min-parents=1", "--no-merges", "--name-only", "--no-renames", "--format=", "-z")
    return Counter(git.fields(checkout.root, "log", f"-{_RECENT_COMMITS}", *listing, "HEAD", "--"))
