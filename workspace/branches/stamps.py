"""The branch that a new memory belongs to. The base's memories have no `branch_id`."""

from omni_memory.workspace import settings
from omni_memory.workspace.branches import ledger, refs
from omni_memory.workspace.checkout import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.branches.ledger import Ledger


def stamp(checkout: Checkout) -> tuple[str | None, str | None]:
    """Return the `branch` and `branch_id` of a memory made here and now."""
    return _stamp(checkout, *refs.in_hand(checkout), past=False)


def named(checkout: Checkout, name: str | None) -> tuple[str | None, str | None]:
    """Return them for the branch that now has this name, else for the base."""
    tip = refs.tip(checkout, f"refs/heads/{name}") if name else None
    return _stamp(checkout, name, tip, past=True) if tip else (base(checkout)[0], None)


def base(checkout: Checkout) -> tuple[str | None, list[str]]:
    """Return the base's name and its tips."""
    view = ledger.load_view(checkout)
    return refs.base(
        checkout, settings.load(checkout)["base_branch"], view["base"] if view else None
    )


def _stamp(
    checkout: Checkout, name: str | None, tip: str | None, *, past: bool
) -> tuple[str | None, str | None]:
    if name == base(checkout)[0]:
        return name, None
    values, view = settings.load(checkout), ledger.load_view(checkout)
    head = view and ledger.known_head(checkout, values, view, name, tip)
    if head and (id_ := _reusable(ledger.load(checkout), head["branch"], past)):
        return name, id_
    from omni_memory.workspace.branches import marks
    from omni_memory.workspace.branches.survey import surveying

    with surveying(checkout, values) as survey:
        if (uid := survey.tracker.uids.get(name)) is None:
            return survey.base, None
        survey.judge()
        if not (id_ := _reusable(survey.ledger, uid, past)):
            id_ = marks.add(survey, uid, past=past)
            survey.judge()
    return name, id_


def _reusable(held: "Ledger", uid: str, past: bool) -> str | None:
    """Return the mark at a branch's tip, if a new memory would share its fate."""
    last = max(0, len(held["branches"][uid]["moves"]) - 1) if uid in held["branches"] else None
    for id_, mark in held["marks"].items():
        fits = not mark["late"] if past else not mark["merged"]
        if fits and (mark["branch"], mark["move"]) == (uid, last):
            return id_
    return None
