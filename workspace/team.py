"""Which shards a worktree has, and whether they have been read, without opening one."""

from __future__ import annotations

import os

from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes, signature, write_atomic

TEAM = "team"
SUFFIX = ".jsonl"


def names(checkout: Checkout) -> list[str]:
    """Return the shards that are plain files, with printable names."""
    folder = checkout.local(TEAM)
    if not folder or not os.path.isdir(folder):
        return []
    files = (entry.name for entry in os.scandir(folder) if entry.is_file(follow_symlinks=False))
    return sorted(name for name in files if name.lower().endswith(SUFFIX) and name.isprintable())


def state(checkout: Checkout) -> str:
    """Return text that changes when a shard does, and is empty if there is none."""
    return "\n".join(name + signature(checkout.local(TEAM, name) or "") for name in names(checkout))


def is_unread(checkout: Checkout) -> bool:
    now = state(checkout).encode()
    return bool(now) and now != read_bytes(_record(checkout))


def mark_read(checkout: Checkout, read: str) -> None:
    write_atomic(_record(checkout), read)


def _record(checkout: Checkout) -> str:
    return checkout.in_store(f"team@{checkout.worktree}")
