"""What is known of each branch, kept in `branches.json`, and the digest of it that readers use.

A *mark* is a point on a branch at which memories were made. Its id is their `branch_id`, so a
branch that is merged and then goes on has marks of both sorts.
"""

from __future__ import annotations

import json
import os

from omni_memory.workspace.branches import refs
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import read_state, signature, write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, TypedDict

    from omni_memory.workspace.checkout import Checkout

    class Move(TypedDict):
        """The branch came to `commit`, by its own `work` or `rebase`, or else by a `start`,
        `sync`, `reset` or `reuse`. A `cut` is one of the last two that threw its work away."""

        commit: str
        at: int
        kind: str

    class Landing(TypedDict):
        how: str
        commit: str
        at: int

    class Branch(TypedDict):
        #: None for work on a detached HEAD, which `worktree` then places.
        name: str | None
        worktree: str | None
        parent: str | None
        creator: str | None
        created_at: int
        deleted_at: int | None
        #: Whether it took over the commit that it started at, as a checkout of a remote one does.
        adopts: bool
        moves: list[Move]
        #: How many reflog lines were read, a checksum of the last, and the reflogs' generation.
        read: list[int]
        #: For some of its tips, how they reached the base, and their copies on other branches.
        landed: dict[str, Landing]
        copies: dict[str, list[str]]
        #: The tips that were looked for in vain, and the paths that they change.
        sought: list[str]
        paths: list[str]

    class Mark(TypedDict):
        branch: str
        move: int
        at: int
        #: The base's tips at the time. What was already in them is not this mark's work.
        bases: list[str]
        merged: Landing | None
        #: Whether all of the branch's work had been merged already.
        late: bool
        #: When it was first seen that a reset had thrown its work away.
        dropped_at: int | None

    class Ledger(TypedDict):
        format: int
        branches: dict[str, Branch]
        marks: dict[str, Mark]
        #: The base's tips at the last survey, and the other tips that were searched.
        bases: list[str]
        searched: list[str]

    class Head(TypedDict):
        position: str
        branch: str
        sees: list[str]

    class View(TypedDict):
        base: str | None
        bases: list[str]
        open: list[str]
        #: Ids between spaces, which load faster than a list of thousands.
        merged: str
        merged_at: int
        heads: dict[str, Head]
        #: The signatures of the reflogs of branches whose mere end would settle a mark.
        ending: dict[str, str]


FORMAT = 1
FILE = "branches.json"
VIEW = "scope.json"
#: The merged marks whose duplicates and conflicts a job has dealt with.
SETTLED = "settled.json"
#: The moves that are a branch's own.
OWN = ("work", "rebase")


def exists(checkout: Checkout) -> bool:
    return os.path.exists(checkout.in_store(FILE))


def is_lost(checkout: Checkout) -> bool:
    """Whether there was a ledger, which is now damaged or gone."""
    was = exists(checkout) or os.path.exists(checkout.in_store(VIEW))
    return was and not read_state(checkout.in_store(FILE))


def load(checkout: Checkout) -> Ledger:
    held = read_state(checkout.in_store(FILE))
    if held.get("format", FORMAT) > FORMAT:
        raise OmniError(f"{checkout.in_store(FILE)} is from a newer omni-memory; upgrade it")
    blank = {"format": FORMAT, "branches": {}, "marks": {}, "bases": [], "searched": []}
    return blank | held  # type: ignore[return-value]


def load_view(checkout: Checkout) -> View | None:
    return read_state(checkout.in_store(VIEW)) or None  # type: ignore[return-value]


def save(checkout: Checkout, name: str, content: Mapping[str, Any]) -> None:
    """Write the ledger or its view, if it has changed. The caller holds the ledger's lock."""
    path = checkout.in_store(name)
    if read_state(path) != content:
        write_atomic(path, json.dumps(content, separators=(",", ":")), sync=name == FILE)


def head_key(checkout: Checkout, name: str | None) -> str:
    """Name a branch in the view. A colon cannot start a branch's name."""
    return name or f":{checkout.worktree}"


def known_head(
    checkout: Checkout, settings: Mapping[str, Any], view: View, name: str | None, tip: str | None
) -> Head | None:
    """Return what the view has on a branch, unless it or the base has moved since."""
    head = view["heads"].get(head_key(checkout, name))
    if not head or head["position"] != refs.position(checkout, name, tip):
        return None
    logs = view["ending"].items()
    if any(signature(os.path.join(checkout.common_dir, log)) != was for log, was in logs):
        return None
    base = refs.base(checkout, settings["base_branch"], view["base"])
    return head if base == (view["base"], view["bases"]) else None


def new_branch(name: str | None, at: int) -> Branch:
    return {
        "name": name,
        "worktree": None,
        "parent": None,
        "creator": None,
        "created_at": at,
        "deleted_at": None,
        "adopts": False,
        "moves": [],
        "read": [0, 0, 0],
        "landed": {},
        "copies": {},
        "sought": [],
        "paths": [],
    }


def new_mark(branch: str, move: int, at: int, bases: list[str]) -> Mark:
    return {
        "branch": branch,
        "move": move,
        "at": at,
        "bases": bases,
        "merged": None,
        "late": False,
        "dropped_at": None,
    }


def last_commit(branch: Branch) -> str | None:
    return branch["moves"][-1]["commit"] if branch["moves"] else None


def own_commits(branch: Branch) -> set[str]:
    """Return the tips that hold work of the branch, and not only what it started from."""
    kinds = (*OWN, "start") if branch["adopts"] else OWN
    return {move["commit"] for move in branch["moves"] if move["kind"] in kinds}
