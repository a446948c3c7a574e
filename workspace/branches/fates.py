"""Which unmerged work has been given up. In doubt, none has."""

import os
import time
from collections.abc import Mapping

from omni_memory.workspace import git
from omni_memory.workspace.branches import commits, ledger
from omni_memory.workspace.branches.identity import lineage
from omni_memory.workspace.branches.survey import Survey
from omni_memory.workspace.clock import DAY

#: How the reason for a quarantine begins.
ABANDONED, DORMANT = "abandoned branch", "dormant branch"
#: How long after a branch is gone its work may still turn up on the base.
GRACE_DAYS = 14


def given_up(survey: Survey, dormant_days: int, last_memory: Mapping[str, float]) -> dict[str, str]:
    """Return the reason for each such mark, after `judge` has covered every branch.

    `last_memory` has the time at which each mark's memories were last written or used.
    """
    if not survey.bases or not survey.view:
        return {}
    now, active = time.time(), _last_activity(survey, last_memory)
    tracker, heads = survey.tracker, survey.view["heads"]

    def awake(uid: str) -> bool:
        name = survey.branches[uid]["name"]
        in_use = name is None or name in (survey.base, tracker.name) or name in tracker.worktrees
        return in_use or not dormant_days or now - active[uid] < dormant_days * DAY

    live = [uid for uid, branch in survey.branches.items() if branch["deleted_at"] is None]
    needed = {ancestor for uid in filter(awake, live) for ancestor in lineage(survey.branches, uid)}
    in_use = {head["branch"] for head in heads.values() if head["branch"] and awake(head["branch"])}
    seen = {id_ for head in heads.values() if head["branch"] in in_use for id_ in head["sees"]}
    whole, reasons = _history_is_whole(survey), {}
    for id_ in set(survey.view["open"]) - seen:
        mark = survey.marks[id_]
        uid, branch = mark["branch"], survey.branches[mark["branch"]]
        name, ended = branch["name"] or "(detached)", mark["dropped_at"] or branch["deleted_at"]
        tips = {*survey.carriers[id_], ledger.last_commit(branch)}
        if (uid in needed and not mark["dropped_at"]) or not whole:
            continue
        if not tips <= survey.landings.present:
            continue
        days = int((now - (ended or active[uid])) // DAY)
        if not ended:
            reasons[id_] = f"{DORMANT}: {name} has been idle for {days} days"
        elif days >= GRACE_DAYS and not (awake(uid) and _on_remote(survey, id_)):
            how = "reset" if mark["dropped_at"] else "deleted"
            reasons[id_] = f"{ABANDONED}: {name} was {how} unmerged {days} days ago"
    return reasons


def _last_activity(survey: Survey, last_memory: Mapping[str, float]) -> dict[str, float]:
    active: dict[str, float] = {
        uid: max([branch["created_at"], *(move["at"] for move in branch["moves"])])
        for uid, branch in survey.branches.items()
    }
    for id_, mark in survey.marks.items():
        active[mark["branch"]] = max(active[mark["branch"]], mark["at"], last_memory.get(id_, 0))
    return active


def _on_remote(survey: Survey, id_: str) -> bool:
    """Whether a deleted branch lives on as a pull request might: on a remote, with its work."""
    tip = survey.tracker.remote_tips.get(survey.branches[survey.marks[id_]["branch"]]["name"] or "")
    root = survey.checkout.root
    return any(commits.contains(root, [tip], c) for c in survey.carriers[id_][:1] if tip)


def _history_is_whole(survey: Survey) -> bool:
    shallow = os.path.exists(os.path.join(survey.checkout.common_dir, "shallow"))
    return not shallow and not git.is_partial(survey.checkout.root)
