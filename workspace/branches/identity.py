"""Matching the branches that exist now with those on record, through renames and reused names."""

import os
import time
from functools import cached_property
from typing import TYPE_CHECKING

from omni_memory.schemas.memory import memory_id
from omni_memory.workspace import git
from omni_memory.workspace.branches import reflogs, refs
from omni_memory.workspace.branches.ledger import last_commit, new_branch, own_commits
from omni_memory.workspace.branches.reflogs import Line
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.redact import redact

if TYPE_CHECKING:
    from omni_memory.workspace.branches.ledger import Branch, Ledger

_CREATED = "branch: Created from "
#: The most seconds between making a branch and the checkout that is part of the same command.
_SAME_COMMAND = 120


class Tracker:
    """Brings a ledger's branches up to date with the repository. The base has no record."""

    def __init__(self, checkout: Checkout, ledger: "Ledger", base: str | None) -> None:
        self.checkout, self.branches, self.base = checkout, ledger["branches"], base
        self.now, self.generation = int(time.time()), reflogs.generation(checkout)
        self.name, self.commit = refs.in_hand(checkout)
        #: Each local branch's tip, the worktree of those checked out, and the remotes' tips.
        self.tips: dict[str, str | None] = {self.name: self.commit} if self.name else {}
        self.worktrees: dict[str, str] = {}
        self.remote_tips: dict[str, str] = {}
        listing = ("for-each-ref", "--format=%(objectname) %(refname) %(worktreepath)")
        for row in git.text(checkout.root, *listing, "refs/heads", "refs/remotes").split("\n"):
            if row:
                self._list(*row.split(" ", 2))
        #: The record of each local branch, and under None that of this worktree's detached HEAD.
        self.uids: dict[str | None, str] = {}

    def _list(self, commit: str, ref: str, worktree: str) -> None:
        if ref.startswith("refs/remotes/"):
            self.remote_tips[ref.split("/", 3)[-1]] = commit
            return
        self.tips[name := ref.removeprefix("refs/heads/")] = commit
        if worktree:
            self.worktrees[name] = worktree

    def track(self) -> None:
        waiting = {u: b for u, b in self.branches.items() if b["deleted_at"] is None}
        for uid in [uid for uid, branch in waiting.items() if branch["name"] is None]:
            self._follow_detached(uid, waiting.pop(uid))
        logs = {name: reflogs.of_branch(self.checkout, name) for name in self.tips}
        self._match(waiting, logs)
        for uid in waiting:
            self.bury(uid)
        new = [name for name in self.tips if name not in self.uids and name != self.base]
        for name in new:
            self.uids[name] = self._record(name, logs[name])
        for name, lines in logs.items():
            if name in self.uids:
                self._advance(self.branches[self.uids[name]], lines, self.tips[name])
        for name in new:
            self._find_parent(self.uids[name], logs[name])
        if self.name is None and self.commit and None not in self.uids:
            self._detach(self.commit)

    def _match(self, waiting: "dict[str, Branch]", logs: dict[str, list[Line]]) -> None:
        """Pair records with branches: by the linked reflog, else by name and lines, else lines."""
        files = {reflogs.inode(refs.log_path(self.checkout, name)): name for name in logs}
        kept = {uid: reflogs.inode(reflogs.kept_path(self.checkout, uid)) for uid in waiting}

        def pair(uid: str, name: str | None) -> None:
            if name and name not in self.uids:
                self.uids[name] = uid
                waiting.pop(uid)["name"] = name

        for uid in [uid for uid in waiting if kept[uid]]:
            pair(uid, files.get(kept[uid]))
        for uid, branch in list(waiting.items()):
            name = branch["name"] or ""
            replaced = kept[uid] and self.generation and branch["read"][2] == self.generation
            made_anew = replaced and branch["read"][0] == 1 and logs.get(name)
            if name in logs and not made_anew and _continues(branch, logs[name]):
                pair(uid, name)
        for uid, branch in list(waiting.items()):
            renamed = f"Branch: renamed refs/heads/{branch['name']} to "
            for name, lines in logs.items():
                moved = any(line.message.startswith(renamed) for line in lines)
                if uid in waiting and moved and _continues(branch, lines):
                    pair(uid, name)

    def _advance(self, branch: "Branch", lines: list[Line], tip: str | None = None) -> None:
        """Add the moves that the branch has made since it was last seen."""
        moves = branch["moves"]
        done = reflogs.after(lines, *branch["read"][:2])
        since = moves[-1]["at"] if moves and done is None else 0
        for line in lines[done:]:
            if line.at >= since and line.commit != last_commit(branch):
                moves.append({"commit": line.commit, "at": line.at, "kind": line.kind})
        if tip and tip != last_commit(branch):
            moves.append({"commit": tip, "at": self.now, "kind": "unseen" if moves else "start"})
        if lines:
            branch["read"] = [len(lines), lines[-1].checksum, self.generation]

    def bury(self, uid: str) -> None:
        """Find where a deleted branch ended: in its linked reflog or, failing that, in HEAD's."""
        branch, kept = self.branches[uid], reflogs.read(reflogs.kept_path(self.checkout, uid))
        linked = kept and branch["read"][2] == self.generation
        self._advance(branch, kept)
        for lines in () if linked else self._head_logs:
            self._advance(branch, _made_on(branch, lines))
        branch["deleted_at"] = branch["deleted_at"] or self.now

    def _record(self, name: str | None, lines: list[Line]) -> str:
        branch = new_branch(name, lines[0].at if lines else self.now)
        branch["creator"] = redact(lines[0].who) if lines else None
        source = lines[0].message.removeprefix(_CREATED) if lines else ""
        born_here = bool(lines) and lines[0].kind == "start" and not source.endswith(f"/{name}")
        branch["adopts"] = not born_here
        parts = (name or "", str(lines[0].checksum if lines else ""))
        uids = (memory_id(*parts, str(n)) for n in range(len(self.branches) + 1))
        uid = next(uid for uid in uids if uid not in self.branches)
        self.branches[uid] = branch
        return uid

    def _find_parent(self, uid: str, lines: list[Line]) -> None:
        branch = self.branches[uid]
        if branch["adopts"] or not lines:
            return
        start, source = lines[0].commit, lines[0].message.removeprefix(_CREATED)
        if source == "HEAD":
            source = self._left_for(branch["name"] or "", lines)
        holders = [
            (other_uid, other)
            for other_uid, other in self.branches.items()
            if other_uid != uid and other["created_at"] <= branch["created_at"]
            if any(move["commit"] == start for move in other["moves"])
        ]
        names = (source, source.removeprefix("refs/heads/"), source.partition("/")[2])
        named = [u for u, other in holders if (other["name"] or start) in names]
        makers = [u for u, other in holders if start in own_commits(other) and other["name"]]
        found = None if self.base in names else next(iter(named[::-1] or makers), None)
        if found and self.branches[found]["name"] is None:
            self._christen(found, uid)
        elif found and uid not in lineage(self.branches, found):
            branch["parent"] = found

    def _left_for(self, name: str, lines: list[Line]) -> str:
        """Return what was checked out when a branch was made from HEAD, if a reflog says."""
        renames = [line.message for line in lines if line.message.startswith("Branch: renamed ")]
        first = renames[0].split(" ")[2].removeprefix("refs/heads/") if renames else name
        made = lines[0]
        for line in reversed(self._switches.get((made.commit, first), [])):
            if line.switch and 0 <= line.at - made.at <= _SAME_COMMAND:
                return line.switch[0]
        return ""

    def _christen(self, detached: str, uid: str) -> None:
        """A branch made on a detached HEAD is that work, given a name."""
        old, new = self.branches[detached], self.branches.pop(uid)
        moves = old["moves"] + new["moves"][1:]
        old.update({"name": new["name"], "read": new["read"], "moves": moves})
        old.update({"worktree": None, "deleted_at": None, "adopts": False})
        self.uids[new["name"]] = detached

    def _detach(self, commit: str) -> None:
        lines = reflogs.of_branch(self.checkout, None)
        start = max((n for n, line in enumerate(lines) if line.switch), default=0)
        uid = self.uids[None] = self._record(None, lines[start:])
        branch = self.branches[uid]
        branch["worktree"], branch["adopts"] = self.checkout.worktree, False
        if lines:
            branch["read"] = [start + 1, lines[start].checksum, self.generation]
            branch["moves"] = [
                {"commit": lines[start].commit, "at": lines[start].at, "kind": "start"}
            ]
        self._advance(branch, lines, commit)

    def _follow_detached(self, uid: str, branch: "Branch") -> None:
        """Work on a detached HEAD lasts until that worktree's next checkout."""
        folder = refs.git_dirs(self.checkout).get(branch["worktree"] or "")
        here = branch["worktree"] == self.checkout.worktree
        path = (
            os.path.join(folder, "logs", "HEAD")
            if folder
            else reflogs.kept_path(self.checkout, uid)
        )
        lines = reflogs.of_branch(self.checkout, None) if here else reflogs.read(path)
        done = reflogs.after(lines, *branch["read"][:2]) or len(lines)
        end = next((n for n in range(done, len(lines)) if lines[n].switch), None)
        over = end is not None or not folder or (here and self.name is not None)
        self._advance(branch, lines[:end], self.commit if here and not over else None)
        if over:
            branch["deleted_at"] = self.now
        elif here:
            self.uids[None] = uid

    @cached_property
    def _head_logs(self) -> list[list[Line]]:
        others = (d for d in refs.git_dirs(self.checkout).values() if d != self.checkout.git_dir)
        logs = [reflogs.read(os.path.join(folder, "logs", "HEAD")) for folder in others]
        return [reflogs.of_branch(self.checkout, None), *logs]

    @cached_property
    def _switches(self) -> dict[tuple[str, str], list[Line]]:
        """Every checkout, by the commit and the name that it went to."""
        found: dict[tuple[str, str], list[Line]] = {}
        for line in (line for lines in self._head_logs for line in lines):
            if switch := line.switch:
                found.setdefault((line.commit, switch[1]), []).append(line)
        return found


def lineage(branches: "dict[str, Branch]", uid: str | None) -> list[str]:
    """Return a branch and those that it was forked from."""
    found: list[str] = []
    while uid in branches and uid not in found:
        found.append(uid)
        uid = branches[uid]["parent"]
    return found


def _continues(branch: "Branch", lines: list[Line]) -> bool:
    """Whether a reflog can be that of the recorded branch, whose old lines may have expired."""
    if not branch["read"][0] or not lines or not lines[0].message.startswith(_CREATED):
        return True
    return reflogs.after(lines, *branch["read"][:2]) is not None


def _made_on(branch: "Branch", lines: list[Line]) -> list[Line]:
    """Return the lines of HEAD's reflog that took the branch on from its last known tip."""
    found: list[Line] = []
    stay: list[Line] = []
    tip = last_commit(branch)
    for line in lines:
        if line.switch:
            commits = [step.commit for step in stay]
            if line.switch[0] == branch["name"] and tip in commits:
                found += stay[commits.index(tip) + 1 :]
                tip = commits[-1]
            stay = []
        stay.append(line)
    return found
