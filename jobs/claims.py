"""Claims on files, globs, symbols and branches. One lock decides every race."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from omni_memory.jobs.agents import acting
from omni_memory.jobs.presence import summary
from omni_memory.query.collisions import clash
from omni_memory.query.reader import Reader
from omni_memory.workspace import clock, mail
from omni_memory.workspace.board import Board
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, OmniError, UsageError
from omni_memory.workspace.globs import is_glob
from omni_memory.workspace.journal import Journal
from omni_memory.workspace.text import one_line, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.records import Record

MAX_CLAIMS = 1000
MAX_TARGET = 1000
_FILE_SUFFIX = r"^[a-z\d_]+\.[a-z]{1,4}$"


class Claimed(OmniError):
    """Another agent holds what was asked for."""


@dataclass(frozen=True)
class Claim:
    """`kind` is path, glob, symbol or branch. A `soft` claim comes of an edit, and bars nobody."""

    target: str
    kind: str
    agent: str
    soft: bool
    claimed_at: str
    expires_at: str
    reason: str | None = None
    task: str | None = None
    taken_from: str | None = None


@dataclass(frozen=True)
class Takeover:
    at: str
    target: str
    agent: str
    taken_from: str
    reason: str | None


def claim(
    checkout: Checkout,
    agent: str | None,
    target: str,
    *,
    is_branch: bool = False,
    reason: str | None = None,
    take_over: bool = False,
) -> Claim:
    wanted = _read_target(checkout, target, is_branch)
    with acting(checkout, agent) as (board, me):
        own = board.agents[me]
        kept = [held for held in own["claims"] if not _same(held, wanted)]
        if len(kept) >= MAX_CLAIMS:
            raise UsageError(f"an agent holds at most {MAX_CLAIMS:,} claims; claim a glob instead")
        rivals = [
            (holder, held)
            for holder, record in board.others(me).items()
            for held in record["claims"]
            if clash(held, wanted)
        ]
        if rivals and not take_over:
            raise Claimed(_refusal(board, wanted, *rivals[0]))
        wanted |= {"reason": summary(reason) if reason else None, "task": own["task"]}
        wanted |= {"at": clock.stamp(board.now), "taken_from": rivals[0][0] if rivals else None}
        _take(board, me, rivals, wanted["reason"])
        own["claims"] = [*kept, wanted]
        return _shown(board, me, wanted)


def release(
    checkout: Checkout, agent: str | None, target: str | None, *, is_branch: bool = False
) -> list[Claim]:
    """Give up one claim or, with no target, all. A symbol that is gone can still be given up."""
    with acting(checkout, agent) as (board, me):
        everyone = claims(board)
        named = [c for c in everyone if target is None or _names(board, c, target, is_branch)]
        freed = [held for held in named if held.agent == me]
        if target is not None and not freed:
            holder = f"; {named[0].agent} does" if named else ""
            raise NotFound(f"{me} holds no claim on {target}{holder}")
        own, gone = board.agents[me], {(held.kind, held.target) for held in freed}
        own["claims"] = [c for c in own["claims"] if (c["kind"], c["target"]) not in gone]
        own["edits"] = {path: at for path, at in own["edits"].items() if ("path", path) not in gone}
        return freed


def claims(board: Board) -> list[Claim]:
    found = []
    for name, record in sorted(board.agents.items()):
        found += [_shown(board, name, held) for held in record["claims"]]
        firm = {held["target"] for held in record["claims"]}
        found += [
            Claim(path, "path", name, True, clock.stamp(at), board.expiry(at))
            for path, at in record["edits"].items()
            if path not in firm
        ]
    return found


def takeovers(checkout: Checkout) -> list[Takeover]:
    entries = reversed(_log(checkout).read()[0])
    return [Takeover(**{name: e[name] for name in Takeover.__annotations__}) for e in entries]


def _log(checkout: Checkout) -> Journal:
    return Journal(checkout.in_store("takeovers"))


def _take(
    board: Board, taker: str, rivals: Sequence[tuple[str, "Record"]], reason: str | None
) -> None:
    for holder in dict.fromkeys(holder for holder, _ in rivals):
        lost = [held for name, held in rivals if name == holder]
        targets = shorten(", ".join(held["target"] for held in lost), 500)
        why = f": {reason}" if reason else "."
        mail.post(board, taker, holder, f"I have taken over your claim on {targets}{why}")
        _log(board.checkout).append(
            {"target": held["target"], "agent": taker, "taken_from": holder, "reason": reason}
            for held in lost
        )
        record = board.agents[holder]
        record["claims"] = [held for held in record["claims"] if held not in lost]


def _refusal(board: Board, wanted: "Record", holder: str, held: "Record") -> str:
    what = ("branch " if held["kind"] == "branch" else "") + held["target"]
    meets = what if _same(held, wanted) else f"{wanted['target']} overlaps {what}, which"
    why = f" ({held['reason']})" if held["reason"] else ""
    until = board.expiry(board.agents[holder]["seen"])[:19] + "Z"
    return f"{meets} is claimed by {holder}{why} until {until}; message them, or use --take-over"


def _shown(board: Board, name: str, held: "Record") -> Claim:
    expiry = board.expiry(board.agents[name]["seen"])
    details = {field: held[field] for field in ("reason", "task", "taken_from")}
    return Claim(held["target"], held["kind"], name, False, held["at"], expiry, **details)


def _same(one: "Record", other: "Record") -> bool:
    return bool((one["kind"], one["target"]) == (other["kind"], other["target"]))


def _names(board: Board, held: Claim, typed: str, is_branch: bool) -> bool:
    """Whether what a user typed stands for this claim."""
    if is_branch or held.kind == "branch":
        return is_branch and (held.kind, held.target) == ("branch", _branch(typed))
    if held.kind == "symbol" and held.target.endswith((f"::{typed}", f".{typed}")):
        return True
    path, mark, symbol = typed.partition("::")
    return held.target in (typed, board.checkout.in_any_worktree(path) + mark + symbol)


def _branch(typed: str) -> str:
    return typed.strip().removeprefix("refs/heads/")


def _read_target(checkout: Checkout, typed: str, is_branch: bool) -> "Record":
    """Work out what was named. A path need not exist: an agent claims what it is about to write."""
    if not typed.strip() or len(typed) > MAX_TARGET or not typed.isprintable():
        raise UsageError(f"a claim names one line of 1 to {MAX_TARGET:,} characters")
    if is_branch:
        return {"kind": "branch", "target": _branch(typed), "pattern": None, "symbol": None}
    path = checkout.in_any_worktree(typed.partition("::")[0])
    full = _full(checkout, path)
    exists = os.path.lexists(full)
    may_be_symbol = "::" in typed or (not exists and re.fullmatch(r"[\w$]+(\.[\w$]+)*", typed))
    if may_be_symbol and (place := _symbol(checkout, typed, path)):
        path, symbol = place
        return {"kind": "symbol", "target": f"{path}::{symbol}", "pattern": path, "symbol": symbol}
    kind, name = "glob" if is_glob(path) and not exists else "path", path.rpartition("/")[2]
    if kind == "glob":
        pattern = _spread(path, anywhere="/" not in typed.replace(os.sep, "/"))
    elif os.path.isdir(full) or typed.endswith(("/", os.sep)) or not (exists or "." in name):
        pattern = "**" if path == "." else f"{path}/**"
    else:
        pattern = path
    return {"kind": kind, "target": path, "pattern": pattern, "symbol": None}


def _spread(glob: str, *, anywhere: bool) -> str:
    """As in .gitignore, `*.py` reaches into folders, and so does a last `*`."""
    *folders, name = glob.split("/")
    if name in ("*", "**"):
        return "/".join([*folders, "**"])
    return "/".join([*folders, "**", name] if anywhere or "**" in name else [*folders, name])


def _symbol(checkout: Checkout, typed: str, path: str) -> tuple[str, str] | None:
    head, mark, name = typed.partition("::")
    in_file = bool(mark) and ("/" in head or "." in head or os.path.lexists(_full(checkout, path)))
    name, reader = name if in_file else typed, Reader(checkout)
    rows = reader.definitions(name=name, path=path if in_file else None)
    places = sorted({(row["path"], row["symbol"]) for row in rows})
    if not places and not in_file and not re.search(_FILE_SUFFIX, name):
        places = _in_working_tree(checkout, reader, name)
    places = [place for place in places if place[1] == name] or places
    if len(places) > 1:
        some = ", ".join("::".join(place) for place in places[:5])
        raise UsageError(f"{one_line(typed)} is defined more than once; name one of: {some}")
    if not places and mark and not in_file:
        raise NotFound(f"no symbol is named {one_line(typed)}; claim a new one as PATH::NAME")
    return places[0] if places else (path, name) if in_file and name else None


def _in_working_tree(checkout: Checkout, reader: Reader, name: str) -> list[tuple[str, str]]:
    """The slower search, for a symbol newer than the index or spelled with its module."""
    from omni_memory.pipeline.anchors import find_symbol
    from omni_memory.pipeline.staleness.worktree import Worktree

    return [(found.path, found.symbol) for found in find_symbol(Worktree(checkout, reader), name)]


def _full(checkout: Checkout, path: str) -> str:
    return os.path.join(checkout.root, path)
