"""Making retired memories active again."""

from typing import TYPE_CHECKING, Any

from omni_memory.jobs.lifetimes import expiry
from omni_memory.jobs.reading import open_reader
from omni_memory.pipeline.statements import relation
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import ERASED, Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.branches.stamps import stamp
from omni_memory.workspace.branches.survey import surveying
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, OmniError

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

_ACTIVE = {"status": "active", "status_reason": None, "superseded_by": None, "superseded_on": None}


def restore(checkout: Checkout | None, id_or_branch: str) -> list[Memory]:
    """Restore one memory or those of a branch. Any whose branch is gone move to this one."""
    reader, wanted = open_reader(checkout), id_or_branch.strip()
    stranded, of_branch = _marks(reader, wanted)
    if one := reader.get(wanted.strip("[]")):
        if one.status_reason == ERASED:
            raise OmniError(f"{one.id} was erased, which cannot be undone")
        found = [one]
    else:
        found = _of_branch(reader, wanted, of_branch, stranded)
    moving = checkout and any(memory.branch_id in stranded for memory in found)
    name, here = stamp(checkout) if checkout and moving else (None, None)
    writes, now = [], clock.stamp()
    for memory in found:
        fields: dict[str, Any] = dict(_ACTIVE)
        if memory.expires_at and memory.expires_at <= now:
            fields["expires_at"] = expiry(memory.kind, now, reader.settings)
        if memory.branch_id in stranded:
            fields |= {"branch": name, "branch_id": here}
        writes.append((memory, entries.verdict("restored", memory, **fields)))
        writes += _beside_replacement(reader, memory)
    journals.record_each(checkout, writes)
    after = Reader(checkout)
    return [after.get(memory.id) or memory for memory in found]


def _marks(reader: Reader, name: str) -> tuple[set[str], list[str]]:
    """Return the marks whose branch is gone unmerged, and all those of branches with this name."""
    if reader.checkout is None or reader.scope is None or not reader.scope.hidden:
        return set(), []
    with surveying(reader.checkout, reader.settings) as survey:
        survey.judge()
    marks = [(id_, mark, survey.branches[mark["branch"]]) for id_, mark in survey.marks.items()]
    gone = {id_ for id_, mark, branch in marks if mark["dropped_at"] or branch["deleted_at"]}
    return gone & reader.scope.hidden, [id_ for id_, _, branch in marks if branch["name"] == name]


def _of_branch(reader: Reader, name: str, marks: list[str], stranded: set[str]) -> list[Memory]:
    statuses = ("active", "quarantined")
    made = reader.find(Where(statuses=statuses, branch=name))
    made += reader.find(Where(statuses=statuses, branch_ids=marks)) if marks else []
    found = {m.id: m for m in made if m.status == "quarantined" or m.branch_id in stranded}
    if not found:
        raise NotFound(f"{name!r} is neither a memory's id nor a branch with memories to restore")
    return list(found.values())


def _beside_replacement(reader: Reader, memory: Memory) -> "list[tuple[Memory, Entry]]":
    """Keep a restored duplicate from collapsing again, and show a contradiction as one again."""
    other = reader.get(memory.superseded_by) if memory.superseded_by else None
    if other is None:
        return []
    rivals = relation(memory.text, other.text) == "conflict"
    add, remove = ("conflicts", "compatible") if rivals else ("compatible", "conflicts")
    return [
        (
            one,
            entries.verdict(
                "unreplaced",
                one,
                add={add: [two.id]},
                remove={remove: [two.id], "supersedes": [two.id]},
            ),
        )
        for one, two in ((memory, other), (other, memory))
    ]
