"""Putting marks on record: for a new memory, and for one whose mark was made elsewhere.

A mark's id is `<branch>.<commit>.<w or s><n>`, with `w` where the commit is the branch's own work
and `s` where it only starts from it. That is enough to place a mark that has no record.
"""

import re
import time
from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING, Any

from omni_memory.schemas.memory import memory_id
from omni_memory.workspace import clock
from omni_memory.workspace.branches import commits
from omni_memory.workspace.branches.ledger import last_commit, new_branch, new_mark, own_commits
from omni_memory.workspace.journals import journals

if TYPE_CHECKING:
    from omni_memory.workspace.branches.survey import Survey

_ID = re.compile(r"([0-9a-z]{10})\.([0-9a-f]{40,64}|)\.([ws])\d+")
_KINDS = {"w": "work", "s": "start"}


def add(survey: "Survey", uid: str, *, past: bool) -> str:
    """Mark a branch's tip. A `past` mark may be about work that is merged already."""
    branch = survey.branches[uid]
    tip = last_commit(branch) or ""
    stem = f"{uid}.{tip}.{'w' if tip in own_commits(branch) else 's'}"
    id_ = next(id_ for n in count() if (id_ := f"{stem}{n}") not in survey.marks)
    move = max(0, len(branch["moves"]) - 1)
    survey.marks[id_] = new_mark(uid, move, int(time.time()), [] if past else survey.bases)
    return id_


def adopt(survey: "Survey", id_: str, name: str | None, at: int) -> None:
    """Record a mark from a sandbox, an import or a lost ledger. An unknown branch is taken for
    deleted, so its memories are served wherever their commit turns up."""
    parts = _ID.fullmatch(id_)
    uid, commit, sort = parts.groups() if parts else (memory_id(id_), "", "s")
    namesake = survey.tracker.uids.get(name) if name else None
    if uid not in survey.branches and namesake and _holds(survey, namesake, commit):
        uid = namesake
    if uid not in survey.branches:
        survey.branches[uid] = new_branch(name, at)
    branch = survey.branches[uid]
    tips = [move["commit"] for move in branch["moves"]]
    if uid not in survey.tracker.uids.values():
        if commit and commit not in tips:
            branch["moves"].append({"commit": commit, "at": at, "kind": _KINDS[sort]})
            tips.append(commit)
        survey.tracker.bury(uid)
    move = tips.index(commit) if commit in tips else 0
    survey.marks[id_] = new_mark(uid, move, at, [])


def adopt_journalled(survey: "Survey") -> None:
    """Put back on record every mark that the journal names."""
    for entry in journals(survey.checkout)["project"].read()[0]:
        fields = entry.get("memory") or entry.get("set", {})
        if (id_ := fields.get("branch_id")) and id_ not in survey.marks:
            adopt(survey, id_, fields.get("branch"), int(clock.seconds(entry["at"])))


def recall(survey: "Survey", saved: Mapping[str, Any]) -> None:
    """Take from a backup's ledger the marks that this one lacks, or knows less of."""
    for id_, mark in saved.get("marks", {}).items():
        was = saved["branches"][mark["branch"]]
        if id_ not in survey.marks:
            adopt(survey, str(id_), was["name"] and str(was["name"]), int(mark["at"]))
        held = survey.marks[id_]
        branch = survey.branches[held["branch"]]
        if (landing := mark["merged"]) and not held["merged"]:
            how, commit = str(landing["how"]), _commit(landing["commit"])
            held["merged"] = {"how": how, "commit": commit, "at": int(landing["at"])}
        known = {move["commit"] for move in branch["moves"]}
        for move in was["moves"][mark["move"] :] if branch["deleted_at"] else ():
            if (commit := _commit(move["commit"])) not in known:
                branch["moves"].append(
                    {"commit": commit, "at": int(move["at"]), "kind": str(move["kind"])}
                )


def _commit(text: str) -> str:
    return bytes.fromhex(text).hex()


def _holds(survey: "Survey", uid: str, commit: str) -> bool:
    tips = [move["commit"] for move in survey.branches[uid]["moves"]]
    return not commit or commit in tips or commits.contains(survey.checkout.root, tips, commit)
