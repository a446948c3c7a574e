"""The record of where hooks were asked for. It is in the store, so no clone can ship one."""

from __future__ import annotations

import json
import os

from omni_memory.workspace.files import read_state, write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout


def is_set_up(checkout: Checkout) -> bool:
    """Whether `build`, `bind`, `schedule` or `on` has run. Until then hooks write nothing."""
    runs = checkout.in_store("runs")
    return os.path.exists(_path(checkout)) or (
        os.path.isdir(runs) and any(name.startswith("build@") for name in os.listdir(runs))
    )


def bound(checkout: Checkout) -> list[str]:
    """Return the clients that were bound in this worktree."""
    return list(_clients(checkout).get(checkout.worktree, ()))


def bound_elsewhere(checkout: Checkout) -> set[str]:
    """Return the clients that are bound in the repository's other worktrees."""
    worktrees = os.path.join(checkout.common_dir, "worktrees")
    return {
        name
        for worktree, names in _clients(checkout).items()
        if worktree != checkout.worktree
        and (not worktree or os.path.isdir(os.path.join(worktrees, worktree)))
        for name in names
    }


def is_scheduled(checkout: Checkout) -> bool:
    """Whether the git hooks were asked for by `schedule`, and so outlast `unbind`."""
    return bool(read_state(_path(checkout)).get("scheduled"))


def scheduler(checkout: Checkout) -> str | None:
    """Return the program that holds this repository's timer, if it has one."""
    return read_state(_path(checkout)).get("scheduler")


def save(checkout: Checkout, clients: list[str]) -> None:
    _update(checkout, clients=_clients(checkout) | {checkout.worktree: sorted(set(clients))})


def save_schedule(checkout: Checkout, scheduled: bool, scheduler: str | None) -> None:
    _update(checkout, scheduled=scheduled, scheduler=scheduler)


def _clients(checkout: Checkout) -> dict[str, list[str]]:
    return dict(read_state(_path(checkout)).get("clients", {}))


def _update(checkout: Checkout, **fields: object) -> None:
    checkout.prepare()
    write_atomic(_path(checkout), json.dumps(read_state(_path(checkout)) | fields))


def _path(checkout: Checkout) -> str:
    return checkout.in_store("bound.json")
