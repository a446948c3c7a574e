"""Deleting memories for good."""

from collections.abc import Collection

from omni_memory.schemas import entries
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.journals import journals


def erase(checkout: Checkout | None, ids: Collection[str]) -> None:
    for journal in journals(checkout).values():
        journal.rewrite(
            lambda held: [*(e for e in held if e["id"] not in ids), *map(entries.purge, ids)]
        )
