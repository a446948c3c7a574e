"""Opening memory for a command, which unlike a hook may wait for an index to be published."""

import os

from omni_memory.query.reader import FAR_BEHIND, Reader
from omni_memory.workspace import team
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import remove
from omni_memory.workspace.locks import Busy


def open_reader(checkout: Checkout | None) -> Reader:
    """Return a reader, after publishing if the index is missing, damaged or far behind, or if a
    pull has brought the team's memories."""
    reader = Reader(checkout)
    current = reader.published and reader.behind < FAR_BEHIND
    if checkout is None or (current and not team.is_unread(checkout)):
        return reader
    if not reader.published and (cache := checkout.owned("cache")):
        remove(os.path.join(cache, "manifest.json"))
    return Reader(checkout) if refresh(checkout, wait=not reader.published) else reader


def refresh(checkout: Checkout, *, wait: bool = True) -> bool:
    """Check and publish. Returns False if a sandbox keeps the store read-only, or it is busy.

    New shards get a whole sync, which also finds their duplicates and conflicts.
    """
    from omni_memory.jobs.run import run_job

    if not os.access(checkout.store_dir if checkout.token() else checkout.common_dir, os.W_OK):
        return False
    try:
        run_job(checkout, "sync" if team.is_unread(checkout) else "check", wait=wait)
    except Busy:
        return False
    return True
