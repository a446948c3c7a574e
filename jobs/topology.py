"""The branches as people see them: where each came from, how it stands and what it remembers."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from omni_memory.jobs.reading import open_reader
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.memory import STATUSES
from omni_memory.workspace import clock
from omni_memory.workspace.branches import commits, reflogs
from omni_memory.workspace.branches.fates import DORMANT, given_up
from omni_memory.workspace.branches.ledger import last_commit
from omni_memory.workspace.branches.survey import Survey, surveying
from omni_memory.workspace.checkout import Checkout

if TYPE_CHECKING:
    from omni_memory.workspace.branches.ledger import Landing

BASE_ID = "base"


@dataclass
class BranchInfo:
    id: str
    name: str
    #: `base`, `open`, `merged`, `dormant`, `deleted` (no merge found, so far) or `abandoned`.
    status: str
    base: bool = False
    current: bool = False
    parent: str | None = None
    parent_id: str | None = None
    #: The commit at which it leaves its parent, and that commit's time.
    fork: str | None = None
    forked_at: str | None = None
    created_at: str | None = None
    creator: str | None = None
    tip: str | None = None
    tip_at: str | None = None
    #: Its commits that neither its parent nor the base has.
    ahead: int = 0
    #: `merge`, `fast-forward`, `squash`, `rebase` or `cherry-pick`.
    merged_by: str | None = None
    merged_at: str | None = None
    merge_commit: str | None = None
    deleted_at: str | None = None
    #: The active memories made on it, and all that were made on it by status.
    memories: int = 0
    statuses: dict[str, int] = field(default_factory=dict)
    #: The values of `branch_id` that its memories have.
    branch_ids: list[str] = field(default_factory=list)


def topology(checkout: Checkout) -> list[BranchInfo]:
    """Return the base and then the other branches, oldest first, each after its parent."""
    reader = open_reader(checkout)
    with surveying(checkout, reader.settings) as survey:
        survey.judge(survey.branches)
        landings = {uid: _landing(survey, uid) for uid in survey.branches}
        reasons = given_up(survey, reader.settings["dormant_days"], {})
    own_record = survey.tracker.uids.get(survey.base or "")
    found = {BASE_ID: _base(survey)}
    for uid, branch in sorted(survey.branches.items(), key=lambda item: item[1]["created_at"]):
        if uid != own_record:
            found[uid] = _describe(survey, uid, landings[uid])
            found[uid].parent_id = (
                BASE_ID if branch["parent"] in (None, own_record) else branch["parent"]
            )
    for id_, mark in survey.marks.items():
        info = found.get(mark["branch"], found[BASE_ID])
        info.branch_ids.append(id_)
        if id_ in reasons and not mark["dropped_at"]:
            info.status = "dormant" if reasons[id_].startswith(DORMANT) else "abandoned"
    _count(reader, found)
    _date(checkout, found)
    return _as_tree(found)


def _landing(survey: Survey, uid: str) -> "Landing | None":
    branch = survey.branches[uid]
    landing = next((survey.landings.of(branch, tip) for tip in survey.last_own(uid)), None)
    no_commits = len(branch["moves"]) == 1 and landing and landing["how"] == "fast-forward"
    return None if no_commits and branch["deleted_at"] is None else landing


def _base(survey: Survey) -> BranchInfo:
    info = BranchInfo(BASE_ID, survey.base or "(no base)", "base", base=True)
    info.current, info.tip = survey.tracker.name == survey.base, next(iter(survey.bases), None)
    for line in reflogs.of_branch(survey.checkout, survey.base)[:1] if survey.base else ():
        info.creator, info.created_at = line.who, clock.stamp(line.at)
    return info


def _describe(survey: Survey, uid: str, landing: "Landing | None") -> BranchInfo:
    branch, unmerged = survey.branches[uid], survey.landings.unmerged
    status = "merged" if landing else "deleted" if branch["deleted_at"] else "open"
    info = BranchInfo(uid, branch["name"] or "(detached)", status, creator=branch["creator"])
    info.current = survey.tracker.uids.get(survey.tracker.name) == uid
    info.created_at, info.tip = clock.stamp(branch["created_at"]), last_commit(branch)
    info.deleted_at = clock.stamp(branch["deleted_at"]) if branch["deleted_at"] else None
    if landing:
        info.merged_by, info.merge_commit = landing["how"], landing["commit"]
        info.merged_at = clock.stamp(landing["at"])
    if info.tip is None:
        return info
    parent = survey.branches.get(branch["parent"] or "")
    inherited = commits.ancestors(
        unmerged, [m["commit"] for m in parent["moves"]] if parent else []
    )
    own = commits.ancestors(unmerged, [info.tip]).keys() - inherited.keys()
    info.ahead = 0 if landing else len(own)
    info.fork = info.tip if own else branch["moves"][0]["commit"]
    while info.fork in own:
        info.fork = next(iter(unmerged[info.fork].parents), None)
    if branch["adopts"] and info.fork == info.tip and landing and landing["how"] == "merge":
        info.fork = commits.merge_base(survey.checkout.root, [info.tip, f"{landing['commit']}^"])
    if branch["adopts"] and own:  # the reflog says only who checked it out
        info.creator = min((unmerged[id_] for id_ in own), key=lambda commit: commit.at).author
    return info


def _count(reader: Reader, found: dict[str, BranchInfo]) -> None:
    owners = {id_: info for info in found.values() for id_ in info.branch_ids}
    for status in STATUSES:
        where = Where(statuses=[status], any_branch=True, scope="project")
        counts: Counter[str] = Counter()
        for id_, count in reader.counts("branch_id", where).items():
            counts[owners[id_].id if id_ in owners else ""] += count
        counts[BASE_ID] += reader.count(where) - counts.total()
        for uid, count in counts.items():
            if count and uid:
                found[uid].statuses[status] = count
    for info in found.values():
        info.memories = info.statuses.get("active", 0)


def _date(checkout: Checkout, found: dict[str, BranchInfo]) -> None:
    ids = {commit for info in found.values() for commit in (info.fork, info.tip) if commit}
    known = commits.between(checkout.root, ids, [], "--no-walk")
    times: dict[str | None, str] = {id_: clock.stamp(commit.at) for id_, commit in known.items()}
    for info in found.values():
        info.forked_at, info.tip_at = times.get(info.fork), times.get(info.tip)


def _as_tree(found: dict[str, BranchInfo]) -> list[BranchInfo]:
    children = defaultdict(list)
    for info in found.values():
        if info.parent_id:
            info.parent = found[info.parent_id].name
            children[info.parent_id].append(info)
    ordered, waiting = [], [found[BASE_ID]]
    while waiting:
        ordered.append(info := waiting.pop())
        waiting += reversed(children[info.id])
    return ordered
