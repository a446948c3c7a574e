"""Where an edit meets the work of other agents: their claims, their edits and the code between."""

from __future__ import annotations

from omni_memory.workspace.globs import overlap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from omni_memory.query.reader import Reader
    from omni_memory.workspace.board import Board
    from omni_memory.workspace.records import Record

#: The most edited files whose callers and callees are looked up in one hook.
_GRAPH_PATHS = 8


class Collision:
    """`holder` is at work on `target`, which `path` is `in`, `calls` or `is called by`.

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


def collisions(board: Board, agent: str, paths: Sequence[str], reader: Reader) -> list[Collision]:
    """Return what `agent` should know before it edits these files, the firmest first."""
    branch = board.checkout.head()[0]
    own = board.agents.get(agent, {}).get("claims", ())
    found = []
    for number, path in enumerate(paths):
        near = _neighbours(reader, path) if number < _GRAPH_PATHS else {}
        has_part = any(claim["pattern"] == path for claim in own)
        for holder, record in board.agents.items():
            if board.acts_for(agent, holder):
                continue
            met = list(_direct(path, branch, holder, record, has_part))
            for collision in met or _indirect(path, near, holder, record):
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


def _neighbours(reader: Reader, path: str) -> dict[str, dict[str | None, str]]:
    """Return, for each other file, its symbols that this file calls or is called by."""
    near: dict[str, dict[str | None, str]] = {}
    for edge in reader.callers(path):
        near.setdefault(edge["path"], {})[edge["symbol"]] = "is called by"
    for edge in reader.callees(path):
        near.setdefault(edge["to_path"], {})[edge["to_symbol"]] = "calls"
    return {other: symbols for other, symbols in near.items() if other and other != path}


def _indirect(
    path: str, near: dict[str, dict[str | None, str]], holder: str, record: Record
) -> Iterator[Collision]:
    claims = [claim for claim in record["claims"] if claim["kind"] != "branch"]
    for other, symbols in near.items():
        held = [claim["symbol"] for claim in claims if overlap(claim["pattern"], other)]
        for symbol, relation in symbols.items():
            claimed = any(part is None or (symbol and _nested(part, symbol)) for part in held)
            if claimed or (other in record["edits"] and not held):
                target = f"{other}::{symbol}" if symbol else other
                yield Collision(path, relation, holder, target, claimed=claimed, firm=False)
                break
