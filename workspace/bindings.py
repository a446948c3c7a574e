"""The record of where hooks were asked for. It is in the store, so no clone can ship one."""

from __future__ import annotations

import json
import os

from omni_memory.workspace.files import read_state, write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout


def is_set_up(checkout: Checkout) -> bool:
    """Whether `build`, `bind` or `on` has run in some worktree. Until then hooks write nothing."""
    runs = checkout.in_store("runs")
    return os.path.exists(_path(checkout)) or (
        os.path.isdir(runs) and any(name.startswith("build@") for name in os.listdir(runs))
    )


def bound(checkout: Checkout) -> list[str]:
    """Return the clients that were bound in this worktree."""
    return list(read_state(_path(checkout)).get(checkout.worktree, ()))


def bound_anywhere(checkout: Checkout) -> set[str]:
    return {name for names in read_state(_path(checkout)).values() for name in names}


def save(checkout: Checkout, clients: list[str]) -> None:
    checkout.prepare()
    record = read_state(_path(checkout)) | {checkout.worktree: sorted(set(clients))}
    write_atomic(_path(checkout), json.dumps(record))


def _path(checkout: Checkout) -> str:
    return checkout.in_store("bound.json")
