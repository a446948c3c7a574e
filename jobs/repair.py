"""Finding and mending faults in the store."""

import os

from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import remove
from omni_memory.workspace.journals import journals


def faults(checkout: Checkout) -> list[str]:
    torn = {journal.path: journal.damaged_lines() for journal in journals(checkout).values()}
    return [f"{path} has {count} damaged lines" for path, count in torn.items() if count]


def recover(checkout: Checkout) -> None:
    """Set the database aside, so that the next job builds it again."""
    path = checkout.in_store("memory.duckdb")
    os.replace(path, path + ".damaged")
    remove(path + ".wal")
