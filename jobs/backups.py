"""Backups of a store, kept in the user's own folder."""

import os
import time

from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes, write_atomic
from omni_memory.workspace.home import ensure_home


def back_up(checkout: Checkout) -> str:
    folder = os.path.join(ensure_home(), "backups")
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, f"{time.time_ns()}.journal")
    write_atomic(path, read_bytes(checkout.in_store("journal")) or b"", sync=True)
    return path


def back_up_if_due(checkout: Checkout) -> list[str]:
    return []
