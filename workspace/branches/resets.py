"""Telling a reset that threw a branch's work away from one that only rearranged it."""

from typing import TYPE_CHECKING

from omni_memory.workspace import git
from omni_memory.workspace.branches import commits
from omni_memory.workspace.branches.landings import Landings
from omni_memory.workspace.branches.ledger import OWN, own_commits

if TYPE_CHECKING:
    from omni_memory.workspace.branches.ledger import Branch

#: The share of the smaller of two changes that they have in common if they are the same work.
_SAME_WORK = 0.5


def cuts(landings: Landings, branch: "Branch", first: int, worktree: str | None) -> list[int]:
    """Return the moves after `first` at which earlier work was dropped.

    A reset with no commit after it is judged by the worktree, afresh each time: `reset --soft`
    leaves the work there. Once there is a commit, the answer is kept as the move's kind.
    """
    return [
        n
        for n, move in enumerate(branch["moves"][first + 1 :], first + 1)
        if move["kind"] == "cut"
        or (move["kind"] in ("reset", "reuse") and _drops_work(landings, branch, n, worktree))
    ]


def _drops_work(landings: Landings, branch: "Branch", n: int, worktree: str | None) -> bool:
    moves, unmerged = branch["moves"], landings.unmerged
    move, before = moves[n], moves[n - 1]["commit"]
    own = own_commits(branch).intersection(earlier["commit"] for earlier in moves[:n])
    if not own.isdisjoint(commits.ancestors(unmerged, [move["commit"]])):
        return False
    start = landings.fork(before) if before in own else None
    if start is None:
        return move["kind"] == "reuse"
    old = (start, before)
    later = (m["commit"] for m in moves[n:] if m["kind"] in OWN or m["commit"] in unmerged)
    tip = next((c for c in later if c != moves[0]["commit"] and c in landings.present), None)
    if tip is None:
        paths = commits.changed_files(landings.root, [old])[old]
        return move["kind"] == "reuse" or not worktree or _edited(worktree).isdisjoint(paths)
    new = (landings.fork(tip) or move["commit"], tip)
    lines = commits.changed_lines(landings.root, [old, new])
    shared = len(lines[old] & lines[new])
    same = shared > 0 and shared >= _SAME_WORK * min(len(lines[old]), len(lines[new]))
    move["kind"] = "sync" if same else "cut"
    return not same


def _edited(worktree: str) -> set[str]:
    listing = ("status", "--porcelain", "-z", "-uall", "--no-renames")
    found = git.run(worktree, *listing, ok=(0, 128)).stdout.decode(errors="replace")
    return {line[3:] for line in found.split("\0")}
