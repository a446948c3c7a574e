"""Looking at the repository: which marks are merged, and which are seen from each branch."""

import errno
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from omni_memory.workspace.branches import commits, ledger, marks, reflogs, refs, resets
from omni_memory.workspace.branches.identity import Tracker, lineage
from omni_memory.workspace.branches.landings import Landings
from omni_memory.workspace.branches.ledger import own_commits
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.clock import DAY
from omni_memory.workspace.files import signature
from omni_memory.workspace.locks import Lock

if TYPE_CHECKING:
    from omni_memory.workspace.branches.ledger import Branch, Head, Landing, Mark, View

#: How long a merged branch may rest before what was learned on it afterwards follows its work.
_LATE_SECONDS = 14 * DAY
#: Besides the tip of a mark and the next, how many of a branch's newest tips may have been merged.
_RECENT_TIPS = 10
_CANNOT_WRITE = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOSPC)


class Survey:
    """Made by `surveying`. Add any marks, then call `judge`."""

    def __init__(self, checkout: Checkout, settings: Mapping[str, Any]) -> None:
        self.checkout, self.ledger = checkout, ledger.load(checkout)
        lost = not self.ledger["branches"] and ledger.is_lost(checkout)
        self.branches, self.marks = self.ledger["branches"], self.ledger["marks"]
        self._earlier = ledger.load_view(checkout)
        earlier_base = self._earlier["base"] if self._earlier else None
        self.base, self.bases = refs.base(checkout, settings["base_branch"], earlier_base)
        self.tracker = Tracker(checkout, self.ledger, self.base)
        self.tracker.track()
        self.landings = Landings(checkout.root, self.ledger, self.bases, [])
        #: For each open mark, the tips whose arrival anywhere brings it there.
        self.carriers: dict[str, list[str]] = {}
        self.view: View | None = None
        if lost:
            marks.adopt_journalled(self)

    def judge(self, also: Iterable[str] = (), *, thorough: bool = False) -> "View":
        """Settle the open marks, and test the last tips of the branches in `also`."""
        self._reopen()
        open_marks = {id_: mark for id_, mark in self.marks.items() if not mark["merged"]}
        firsts = {uid: max(0, len(self.branches[uid]["moves"]) - _RECENT_TIPS) for uid in also}
        for mark in open_marks.values():
            firsts[mark["branch"]] = min(mark["move"], firsts.get(mark["branch"], mark["move"]))
        names = self._watched(firsts)
        tips = (self.tracker.tips[name] if name else self.tracker.commit for name in names)
        self.landings.heads = sorted({tip for tip in tips if tip})
        pushed = {uid: self._pushed(uid) for uid in firsts}
        ids = (c for uid, first in firsts.items() for c in (*self._ids(uid, first), *pushed[uid]))
        self.landings.look_at(ids)
        cuts = {uid: self._interpret(self.branches[uid], first) for uid, first in firsts.items()}
        wanted = defaultdict(list, {uid: self.last_own(uid) for uid in also})
        for id_, mark in open_marks.items():
            self.carriers[id_] = self._candidates(mark, cuts[mark["branch"]])
            wanted[mark["branch"]] += self.carriers[id_]
        for uid, own in wanted.items():
            if not commits.ancestors(self.landings.unmerged, pushed[uid]).keys().isdisjoint(own):
                own += pushed[uid]
        self.landings.search(
            {u: list(dict.fromkeys(t)) for u, t in wanted.items()}, thorough=thorough
        )
        for id_, mark in open_marks.items():
            mark["merged"] = self._landing(mark, self.carriers[id_])
        self.ledger["bases"] = self.bases
        self.view = self._view(names)
        return self.view

    def last_own(self, uid: str) -> list[str]:
        """Return the newest tip that holds work of the branch, if there is one."""
        branch = self.branches[uid]
        own = own_commits(branch)
        for move in reversed(branch["moves"]):
            if move["commit"] in own:
                return [move["commit"]]
            if move["kind"] in ("cut", "reuse"):
                break
        return []

    def save(self) -> None:
        needed = {mark["branch"] for mark in self.marks.values()}
        needed |= {uid for uid, branch in self.branches.items() if branch["deleted_at"] is None}
        kept = {ancestor for uid in needed for ancestor in lineage(self.branches, uid)}
        for uid in self.branches.keys() - kept:
            del self.branches[uid]
        ledger.save(self.checkout, ledger.FILE, self.ledger)
        if self.view:
            ledger.save(self.checkout, ledger.VIEW, self.view)
        linked = {m["branch"] for m in self.marks.values() if not m["merged"]}
        linked = {uid for uid in linked if self.branches[uid]["deleted_at"] is None}
        for name, uid in self.tracker.uids.items():
            if uid in linked:
                reflogs.keep(self.checkout, uid, refs.log_path(self.checkout, name))
        if linked:  # so that no later file can be given its inode, and pass for it
            reflogs.keep(
                self.checkout, "HEAD", os.path.join(self.checkout.common_dir, "logs", "HEAD")
            )
        reflogs.release_others(self.checkout, {*linked, "HEAD"} if linked else set())

    def _reopen(self) -> None:
        """Take back the merges that the base no longer holds, where they can be tested again."""
        root, before = self.checkout.root, self.ledger["bases"]
        merged = any(branch["landed"] for branch in self.branches.values())
        moved = merged and self.bases and not set(before) <= set(self.bases)
        lost = commits.between(root, before, self.bases) if moved else {}
        for uid, branch in self.branches.items() if lost else ():
            gone = [tip for tip, landing in branch["landed"].items() if landing["commit"] in lost]
            undone = [branch["landed"].pop(tip) for tip in commits.readable(root, gone)]
            for mark in self.marks.values() if undone else ():
                if mark["branch"] == uid and mark["merged"] in undone:
                    mark["merged"], mark["late"], branch["sought"] = None, False, []

    def _watched(self, uids: Iterable[str]) -> list[str | None]:
        """Return the branches that the view covers: those with marks, and those visited."""
        names = {self.branches[uid]["name"] for uid in uids} | {self.base}
        names.update(self._earlier["heads"] if self._earlier else ())
        others = (name for name in self.tracker.tips if name in names and name != self.tracker.name)
        return [self.tracker.name, *others]

    def _pushed(self, uid: str) -> list[str]:
        """Return the branch's tip on a remote, where a reviewer may have added to it."""
        tip = self.tracker.remote_tips.get(self.branches[uid]["name"] or "")
        return [tip] if tip else []

    def _ids(self, uid: str, first: int) -> Iterator[str]:
        branch = self.branches[uid]
        yield from (move["commit"] for move in branch["moves"][:1] + branch["moves"][first:])
        yield from (copy for copies in branch["copies"].values() for copy in copies)

    def _interpret(self, branch: "Branch", first: int) -> list[int]:
        """Say what the reflog could not of the moves from `first` on, and return the cuts."""
        parent = self.branches.get(branch["parent"] or "")
        inherited = {move["commit"] for move in parent["moves"]} if parent else set()
        if branch["name"] is None and branch["deleted_at"] and not own_commits(branch):
            branch["adopts"] = True
        for move in branch["moves"][first:]:
            tip, kind = move["commit"], move["kind"]
            if kind == "unseen":
                on_base = (
                    self.landings.in_base(tip) and not self.landings.by_ancestry(tip, "")["how"]
                )
                move["kind"] = "reset" if on_base else "work"
            elif kind == "sync" and tip in self.landings.unmerged and tip not in inherited:
                move["kind"] = "work"
        live = branch["deleted_at"] is None
        worktree = self.tracker.worktrees.get(branch["name"] or "") if live else None
        return resets.cuts(self.landings, branch, first, worktree)

    def _candidates(self, mark: "Mark", cuts: list[int]) -> list[str]:
        """Return the tips that hold the branch's work from a mark on, oldest first."""
        branch = self.branches[mark["branch"]]
        end = next((cut for cut in cuts if cut > mark["move"]), None)
        mark["dropped_at"] = None if end is None else mark["dropped_at"] or int(time.time())
        own = own_commits(branch)
        moves = branch["moves"][mark["move"] : end]
        tips = [move["commit"] for move in moves if move["commit"] in own]
        return list(dict.fromkeys(tips[:2] + tips[-_RECENT_TIPS:]))

    def _landing(self, mark: "Mark", tips: list[str]) -> "Landing | None":
        branch = self.branches[mark["branch"]]
        made_at = branch["moves"][mark["move"]]["commit"] if tips else None
        for tip in tips:
            if not (landing := self.landings.of(branch, tip)):
                continue
            if tip == made_at:
                mark["late"] = mark["late"] or (
                    bool(mark["bases"])
                    and commits.contains(self.checkout.root, mark["bases"], landing["commit"])
                )
                rested = time.time() - mark["at"] > _LATE_SECONDS
                ended = len(tips) == 1 and (branch["deleted_at"] or mark["dropped_at"] or rested)
                if not mark["late"] or ended:
                    return landing
            elif not self._picked_early(branch, tip, tips[-1], landing):
                return landing
        return None

    def _picked_early(self, branch: "Branch", tip: str, last: str, landing: "Landing") -> bool:
        """Whether only the first commits were picked from a branch that already had more."""
        if (
            tip == last
            or landing["how"] not in ("cherry-pick", "rebase")
            or landing["commit"] == tip
        ):
            return False
        later = commits.ancestors(self.landings.unmerged, [last]).values()
        return any(tip in commit.parents and commit.at <= landing["at"] for commit in later)

    def _view(self, names: list[str | None]) -> "View":
        open_ids = sorted(id_ for id_, mark in self.marks.items() if not mark["merged"])
        landed = [mark["merged"]["at"] for mark in self.marks.values() if mark["merged"]]
        earlier, heads = self._earlier, self._heads(names, open_ids)
        if earlier and (earlier["open"], earlier["bases"]) == (open_ids, self.bases):
            heads = {key: head for key, head in earlier["heads"].items() if key[0] == ":"} | heads
        return {
            "base": self.base,
            "bases": self.bases,
            "open": open_ids,
            "merged": " ".join(id_ for id_, mark in self.marks.items() if mark["merged"]),
            "merged_at": max(landed, default=0),
            "heads": heads,
            "ending": dict(self._ending(open_ids)),
        }

    def _ending(self, open_ids: list[str]) -> Iterator[tuple[str, str]]:
        for mark in map(self.marks.__getitem__, open_ids):
            branch = self.branches[mark["branch"]]
            name, worktree = branch["name"], branch["worktree"]
            if branch["deleted_at"] is None and (mark["late"] or name is None):
                head = f"worktrees/{worktree}/logs/HEAD" if worktree else "logs/HEAD"
                log = f"logs/refs/heads/{name}" if name else head
                yield log, signature(os.path.join(self.checkout.common_dir, log))

    def _heads(self, names: list[str | None], open_ids: list[str]) -> "dict[str, Head]":
        """A branch sees its own marks, its parents', and those whose work it contains."""
        by_branch: dict[str, list[str]] = defaultdict(list)
        by_commit: dict[str, list[str]] = defaultdict(list)
        for id_ in open_ids:
            mark = self.marks[id_]
            by_branch[mark["branch"]] += [] if mark["dropped_at"] else [id_]
            for own in self.carriers[id_]:
                for commit in (own, *self.branches[mark["branch"]]["copies"].get(own, ())):
                    by_commit[commit].append(id_)
        heads: dict[str, Head] = {}
        for name in names:
            uid = self.tracker.uids.get(name, "")
            tip = self.tracker.tips[name] if name else self.tracker.commit
            line = [*lineage(self.branches, uid), self.tracker.uids.get(self.base or "", "")]
            contained = commits.ancestors(self.landings.unmerged, filter(None, [tip]))
            sees = {id_ for ancestor in line for id_ in by_branch.get(ancestor, ())}
            sees.update(id_ for commit in contained for id_ in by_commit.get(commit, ()))
            position = refs.position(self.checkout, name, tip)
            key = ledger.head_key(self.checkout, name)
            heads[key] = {"position": position, "branch": uid, "sees": sorted(sees)}
        return heads


@contextmanager
def surveying(
    checkout: Checkout, settings: Mapping[str, Any], timeout: float | None = None
) -> Iterator[Survey]:
    """Survey under the ledger's lock, and save what is found.

    Where the store cannot be written, or the lock is not had in time, the result only goes unsaved.
    """
    lock, held = Lock(checkout.in_store("branches.lock")), False
    with _if_writable():
        checkout.prepare()
        held = lock.acquire(timeout)
    try:
        survey = Survey(checkout, settings)
        yield survey
        if held:
            with _if_writable():
                survey.save()
    finally:
        lock.release()


@contextmanager
def _if_writable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _CANNOT_WRITE:
            raise
