"""Deleting memories for good: from the store alone, or from every file that holds their text."""

import os
import shutil
import time
from collections.abc import Collection, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from omni_memory.jobs import backups, compacting, keepsakes
from omni_memory.jobs.graph import SYNC, TIDY, stages
from omni_memory.jobs.reading import open_reader
from omni_memory.jobs.repair import set_aside_files
from omni_memory.jobs.run import run_job
from omni_memory.pipeline import shards
from omni_memory.pipeline.stages.docs import remove_pages
from omni_memory.pipeline.store import Store
from omni_memory.schemas import entries
from omni_memory.schemas.memory import ERASED, Memory
from omni_memory.schemas.tables.memories import MEMORIES, TOPICS
from omni_memory.schemas.tables.mining import CELLS, LAYOUT, PLACED
from omni_memory.schemas.tables.pages import PAGES
from omni_memory.workspace import clock, team
from omni_memory.workspace.branches import refs
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import remove
from omni_memory.workspace.journals import drain_inbox, journals

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

BLANK = "[erased]"
#: The origins whose source would give the memory again, unless a blank kept its place.
_EXTRACTED = ("mined", "chat", "llm", "document")
#: The derived tables that hold words of stored memories.
_WORDY = (MEMORIES, TOPICS, PLACED, CELLS, LAYOUT, PAGES)
#: A text this short could stand in another memory by chance.
_DISTINCT_CHARACTERS = 20


def delete(checkout: Checkout | None, memories: Iterable[Memory]) -> None:
    """Take memories out of the journal. The next job takes them out of the tables."""
    _Eraser(memories, quoted=False).rewrite(checkout)


def erase(checkout: Checkout | None, ids: Collection[str]) -> None:
    """Delete memories, their duplicates and summaries, and what extractors quoted, everywhere."""
    worktrees = _worktrees(checkout) if checkout else []
    for worktree in worktrees:
        drain_inbox(worktree)
    reader = open_reader(checkout)
    named = [memory for memory in map(reader.get, ids) if memory]
    stored = entries.replay(e for journal in journals(checkout).values() for e in journal.read()[0])
    folded = (
        m for m in stored.values() if m.superseded_by in ids and m.status_reason == "duplicate"
    )
    summaries = (m for m in stored.values() if _summarises(m, ids))
    eraser = _Eraser([*named, *folded, *summaries], quoted=True)
    eraser.rewrite(checkout)
    backups.rewrite_all(eraser.cleaned)
    projects = [checkout] if checkout else []
    if any(memory.scope == "global" for memory in named):
        known = backups.known_projects()
        projects += [p for p in known if not checkout or p.store_dir != checkout.store_dir]
    for project in projects:
        _wash(project, eraser.doomed.keys())


class _Eraser:
    """With `quoted`, the text must not stay in other memories either, nor be extracted again."""

    def __init__(self, memories: Iterable[Memory], *, quoted: bool) -> None:
        self.blanks = _EXTRACTED if quoted else ()
        self.doomed = {memory.id: memory for memory in memories}
        texts = [text for memory in self.doomed.values() for text in _texts(memory) if quoted]
        self.needles = sorted({t for t in texts if len(t) >= _DISTINCT_CHARACTERS}, key=len)[::-1]

    def rewrite(self, checkout: Checkout | None) -> None:
        for scope, journal in journals(checkout).items():
            if gone := [memory for memory in self.doomed.values() if memory.scope == scope]:
                journal.rewrite(partial(self._restated, gone=gone))

    def cleaned(self, held: "list[Entry]") -> "list[Entry]":
        """Return the entries without the doomed memories. What people wrote is left as it is."""
        made = {e["id"] for e in held if e.get("memory", {}).get("origin") in _EXTRACTED}
        kept = (entry for entry in held if entry["id"] not in self.doomed)
        return [self._blanked(e) if self.needles and e["id"] in made else e for e in kept]

    def _restated(self, held: "list[Entry]", gone: list[Memory]) -> "list[Entry]":
        """The tables have taken in the old entries, so each change needs a new one too."""
        kept = self.cleaned(held)
        before = (entry for entry in held if entry["id"] not in self.doomed)
        changed = {new["id"] for old, new in zip(before, kept, strict=True) if old != new}
        quoting = entries.replay(entry for entry in kept if entry["id"] in changed).values()
        blanks = (_blank(memory) for memory in gone if memory.origin in self.blanks)
        purges = [entries.purge(memory.id) for memory in gone]
        return [*kept, *purges, *map(entries.put, [*quoting, *blanks])]

    def _blanked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._blanked(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._blanked(item) for item in value]
        for needle in self.needles if isinstance(value, str) else ():
            value = value.replace(needle, BLANK)
        return value


def _summarises(memory: Memory, ids: Collection[str]) -> bool:
    return any(
        link["relation"] == compacting.RELATION and link["id"] in ids for link in memory.links
    )


def _texts(memory: Memory) -> list[str]:
    quotes = (source.get("quote") or "" for source in memory.sources)
    return [memory.text, *(revision["text"] for revision in memory.revisions), *quotes]


def _blank(memory: Memory) -> Memory:
    kept = {name: getattr(memory, name) for name in ("id", "kind", "origin", "scope", "created_at")}
    gone = {"status": "forgotten", "status_reason": ERASED, "updated_at": clock.stamp()}
    return Memory(text=BLANK, **kept, **gone)


def _worktrees(checkout: Checkout) -> list[Checkout]:
    """A copy of a repository still lists the worktrees of the original."""
    roots = (root for root in refs.worktree_roots(checkout) if root != checkout.root)
    others = (Checkout(root) for root in roots if os.path.exists(root))
    return [checkout, *(other for other in others if other.store_dir == checkout.store_dir)]


def _wash(checkout: Checkout, ids: Collection[str]) -> None:
    """Remove what was made from the journal in every worktree, and make it again in this one."""
    had_pages = remove_pages(checkout)
    run_job(checkout, "erase", stages=stages("fold"))
    with Store(checkout) as db:
        db.drop(_WORDY)
        for worktree in _worktrees(checkout):
            _retract(worktree, ids)
            remove_pages(worktree)
            if cache := worktree.owned("cache"):
                shutil.rmtree(cache)
    keepsakes.scrub(checkout, ids)
    again = (*(TIDY if had_pages else SYNC), *stages("prune"))
    run_job(checkout, "erase", stages=again, options={"started_at": time.time()})
    with Store(checkout) as db:
        db.compact()
        for path in set_aside_files(checkout):
            remove(path)


def _retract(checkout: Checkout, ids: Collection[str]) -> None:
    own = shards.own_name(checkout) if team.names(checkout) else None
    lines, faults = shards.read(checkout, own) if own else ([], [])
    said = [line for line in shards.sound(lines, faults) if line.id in ids and not line.retired]
    if own and said:
        shards.replace(checkout, own, {line.raw: shards.retraction(line) for line in said})
