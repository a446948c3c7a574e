"""Which tips of the branches have reached the base, by ancestry or as a copy."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from omni_memory.workspace.branches import commits
from omni_memory.workspace.branches.commits import Commit
from omni_memory.workspace.branches.copies import Finder, Work
from omni_memory.workspace.clock import DAY

if TYPE_CHECKING:
    from omni_memory.workspace.branches.ledger import Branch, Landing, Ledger

#: The most commits that a routine survey searches for a copy. A thorough one has no limit.
_ROUTINE_COMMITS = 3000
#: The most paths kept for a branch. One that changes more is searched after any commit.
_MAX_PATHS = 200


class Landings:
    """`heads` are the tips of the other branches in which copies are looked for."""

    def __init__(self, root: str, ledger: "Ledger", bases: list[str], heads: list[str]) -> None:
        self.root, self.ledger, self.bases, self.heads = root, ledger, bases, heads
        self.present: set[str] = set()
        #: The commits of interest that are not in the base, with their ancestors.
        self.unmerged: dict[str, Commit] = {}

    def look_at(self, ids: Iterable[str]) -> None:
        self.present = commits.readable(self.root, [*ids, *self.heads])
        self.unmerged = commits.between(self.root, self.present, self.bases) if self.bases else {}

    def in_base(self, commit: str) -> bool:
        return bool(self.bases) and commit in self.present and commit not in self.unmerged

    def of(self, branch: "Branch", tip: str) -> "Landing | None":
        """Return how a tip reached the base, if it or a known copy of it has."""
        landed = branch["landed"]
        if tip not in landed and self.in_base(tip):
            rebased = any(m["commit"] == tip and m["kind"] == "rebase" for m in branch["moves"])
            landed[tip] = self.by_ancestry(tip, "rebase" if rebased else "fast-forward")
        for copy in () if tip in landed else filter(self.in_base, branch["copies"].get(tip, ())):
            landed[tip] = self.by_ancestry(copy, "squash")
        return landed.get(tip)

    def by_ancestry(self, tip: str, if_linear: str) -> "Landing":
        """Find the commit on the base's own line that brought a tip in."""
        later = commits.between(self.root, self.bases, [tip], "--ancestry-path")
        first = None
        for at in self.bases:
            while at in later:
                first, at = later[at], later[at].parents[0]
            if at == tip:
                first = None
                break
        if first:
            return {"how": "merge", "commit": first.id, "at": first.at}
        [commit] = commits.between(self.root, [tip], [], "--no-walk").values()
        return {"how": if_linear, "commit": tip, "at": commit.at}

    def fork(self, tip: str) -> str | None:
        """Return the newest commit that an unmerged tip shares with the base."""
        own = commits.ancestors(self.unmerged, [tip])
        edge = {parent for commit in own.values() for parent in commit.parents} - own.keys()
        if len(edge) > 1:
            return commits.merge_base(self.root, [tip, *self.bases])
        return edge.pop() if edge else None

    def search(self, wanted: Mapping[str, list[str]], *, thorough: bool) -> None:
        """Look for copies of these tips of each branch, where a commit could have made one."""
        branches = self.ledger["branches"]
        open_tips = {
            uid: [t for t in tips if t in self.unmerged and t not in branches[uid]["landed"]]
            for uid, tips in wanted.items()
        }
        sought = any(branch["sought"] for branch in branches.values())
        touched = self._newly_touched() if sought else set()
        for branch in branches.values() if touched else ():
            if not branch["paths"] or not touched.isdisjoint(branch["paths"]):
                branch["sought"] = []
        works = [
            (uid, work)
            for uid, tips in open_tips.items()
            for tip in tips
            if thorough or tip not in branches[uid]["sought"]
            for work in self._works(branches[uid], tip)
        ]
        if works:
            self._find(works, open_tips, thorough)
        self.ledger["searched"] = sorted({*self.bases, *self.heads})

    def _newly_touched(self) -> set[str]:
        tips, before = {*self.bases, *self.heads}, self.ledger["searched"]
        if tips <= set(before):
            return set()
        new = commits.between(self.root, tips, before, "--no-merges", f"-{_ROUTINE_COMMITS}")
        changes = commits.changed_files(self.root, (c.span for c in new.values() if c.parents))
        return {path for files in changes.values() for path in files}

    def _works(self, branch: "Branch", tip: str) -> list[Work]:
        """A tip's work may count from the base, from the branch's start or from a merged tip."""
        own = commits.ancestors(self.unmerged, [tip])
        earlier = [branch["moves"][0]["commit"], *branch["landed"]]
        starts = [self.fork(tip), *(start for start in earlier if start in own and start != tip)]
        works = []
        for start in dict.fromkeys(filter(None, starts)):
            before = commits.ancestors(self.unmerged, [start])
            steps = (c for c in own.values() if c.id not in before and len(c.parents) == 1)
            works.append(Work(start, tip, tuple(steps)))
        return works

    def _find(
        self, works: list[tuple[str, Work]], open_tips: Mapping[str, list[str]], thorough: bool
    ) -> None:
        branches = self.ledger["branches"]
        finder = Finder(self.root, [work for _, work in works], self._targets(works, thorough))
        advanced = set()
        for uid, work in works:
            branch = branches[uid]
            for how, commit in () if work.tip in branch["landed"] else finder.copies(work):
                if commit.id not in self.unmerged:
                    self._land(work, {"how": how, "commit": commit.id, "at": commit.at}, open_tips)
                    advanced.add(uid)
                    break
                if commit.id not in (copies := branch["copies"].setdefault(work.tip, [])):
                    copies.append(commit.id)
            paths = finder.paths(work).union(branch["paths"])
            too_many = len(paths) > _MAX_PATHS or (branch["sought"] and not branch["paths"])
            branch["paths"] = [] if too_many else sorted(paths)
            branch["sought"] = sorted({*branch["sought"], work.tip}.intersection(open_tips[uid]))
        # A branch that went on after one squash has its later work counted from that tip.
        again = [
            (uid, work)
            for uid in advanced
            for tip in open_tips[uid]
            if tip not in branches[uid]["landed"]
            for work in self._works(branches[uid], tip)
        ]
        if again:
            self._find(again, open_tips, thorough)

    def _targets(self, works: list[tuple[str, Work]], thorough: bool) -> Iterable[Commit]:
        floor = commits.merge_base(self.root, {work.start for _, work in works}, "--octopus")
        oldest = min((c.at for _, work in works for c in work.commits), default=0)
        limits = () if thorough else (f"-{_ROUTINE_COMMITS}", f"--max-age={max(0, oldest - DAY)}")
        tips, options = [*self.bases, *self.heads], ("--no-merges", "--topo-order", *limits)
        return commits.between(self.root, tips, filter(None, [floor]), *options).values()

    def _land(self, work: Work, landing: "Landing", open_tips: Mapping[str, list[str]]) -> None:
        """Record a landing for the work's tip, and for the tips of any branch that it includes."""
        included = set(commits.ancestors(self.unmerged, [work.tip]))
        included -= commits.ancestors(self.unmerged, [work.start]).keys()
        for uid, tips in open_tips.items():
            branch = self.ledger["branches"][uid]
            for tip in tips:
                if not included.isdisjoint([tip, *branch["copies"].get(tip, ())]):
                    branch["landed"].setdefault(tip, landing)
