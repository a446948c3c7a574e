"""Where an edit meets the work of other agents: their claims, their edits and the code between."""

from __future__ import annotations

from omni_memory.workspace.globs import overlap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from omni_memory.query.published import Part
    from omni_memory.workspace.board import Board
    from omni_memory.workspace.records import Record

#: The most edited files whose callers and callees are looked up in one hook.
_GRAPH_PATHS = 4
#: By whether the call leaves the edited file, and whether the graph only guessed it.
_RELATIONS = {
    (True, False): "calls",
    (True, True): "may call",
    (False, False): "is called by",
    (False, True): "may be called by",
}


class Collision:
    """`holder` is at work on `target`, which `path` is `in` or has one of the other relations to.

    `claimed` is false when the holder has only edited it, and `firm` when it can refuse the edit.
    """

    def __init__(
        self, path: str, relation: str, holder: str, target: str, *, claimed: bool, firm: bool
    ) -> None:
        self.path, self.relation, self.holder, self.target = path, relation, holder, target
        self.claimed, self.firm = claimed, firm
        self.key = f"{path}|{holder}|{target}|{claimed}"
        self.about: Record = {}


def clash(one: Record, other: Record) -> bool:
    """Whether two claims cover any of the same code, or the same branch."""
    if "branch" in (one["kind"], other["kind"]):
        return bool(one["kind"] == other["kind"] and one["target"] == other["target"])
    return overlap(one["pattern"], other["pattern"]) and _nested(one["symbol"], other["symbol"])


def collisions(board: Board, agent: str, paths: Sequence[str], *, near: bool) -> list[Collision]:
    """Return what `agent` should know before it edits these files, the firmest first.

    With `near`, the code graph is opened to look for calls too.
    """
    code = None
    if near:
        from omni_memory.query.published import Publication

        code = Publication(board.checkout).part("code")
    branch = board.checkout.head()[0]
    own = board.agents.get(agent, {}).get("claims", ())
    found = []
    for number, path in enumerate(paths):
        has_part = any(claim["pattern"] == path for claim in own)
        for holder, record in board.agents.items():
            if board.acts_for(agent, holder):
                continue
            met = list(_direct(path, branch, holder, record, has_part))
            if code and not met and number < _GRAPH_PATHS:
                met = _indirect(code, path, holder, record)
            for collision in met:
                collision.about = record
                found.append(collision)
    return sorted(found, key=lambda c: (not c.firm, c.relation != "in", not c.claimed))


def _nested(one: str | None, other: str | None) -> bool:
    """Whether either symbol holds the other. None is the whole file."""
    if not one or not other:
        return True
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def _direct(
    path: str, branch: str | None, holder: str, record: Record, has_part: bool
) -> Iterator[Collision]:
    claimed = False
    for claim in record["claims"]:
        if claim["kind"] == "branch":
            if claim["target"] == branch:
                yield Collision(path, "in", holder, f"branch {branch}", claimed=True, firm=True)
        elif overlap(claim["pattern"], path):
            claimed = True
            yield Collision(path, "in", holder, claim["target"], claimed=True, firm=not has_part)
    if path in record["edits"] and not claimed:
        yield Collision(path, "in", holder, path, claimed=False, firm=False)


def _indirect(code: Part, path: str, holder: str, record: Record) -> list[Collision]:
    """Return one call between the file and the holder's code, a certain one if there is any."""
    from omni_memory.query.neighbours import calls

    claimed = [(c["pattern"], c["symbol"]) for c in record["claims"] if c["kind"] != "branch"]
    parted = {pattern for pattern, symbol in claimed if symbol}
    edited = {other for other in record["edits"] if other not in parted}
    areas = [*((other, None) for other in edited), *claimed]
    found = []
    for edge in calls(code, path, areas) if areas else ():
        outward = edge["path"] == path
        other, symbol = (edge["to_path"], edge["to_symbol"]) if outward else _source(edge)
        is_claimed = any(
            overlap(pattern, other) and (part is None or (symbol and _nested(part, symbol)))
            for pattern, part in claimed
        )
        if is_claimed or other in edited:
            relation = _RELATIONS[outward, bool(edge["guess"])]
            target = f"{other}::{symbol}" if symbol else other
            found = [Collision(path, relation, holder, target, claimed=is_claimed, firm=False)]
            if not edge["guess"]:
                break
    return found


def _source(edge: Record) -> tuple[str, str | None]:
    return edge["path"], edge["symbol"]
