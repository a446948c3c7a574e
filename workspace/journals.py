"""The journals that hold memories: the project's, the user's global one, and a worktree's inbox."""

from __future__ import annotations

import errno
import os

from omni_memory.workspace.files import remove
from omni_memory.workspace.home import home
from omni_memory.workspace.journal import START, Journal
from omni_memory.workspace.redact import redact_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from omni_memory.schemas.entries import Entry
    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace.checkout import Checkout
    from omni_memory.workspace.journal import Position

_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)


def journals(checkout: Checkout | None) -> dict[str, Journal]:
    """Return the journals by the scope of their memories."""
    found = {"global": Journal(os.path.join(home(), "journal"))}
    if checkout:
        found["project"] = Journal(checkout.in_store("journal"))
    return found


def record(
    checkout: Checkout | None,
    entries: Iterable[Entry],
    scope: str = "project",
    timeout: float | None = None,
) -> bool:
    """Redact and write entries. Returns False if `.git` is read-only and the inbox has them."""
    clean = [redact_all(entry) for entry in entries]
    if not clean:
        return True
    if scope == "global" or checkout is None:
        journals(None)["global"].append(clean, timeout)
        return True
    try:
        checkout.prepare()
        drain_inbox(checkout, timeout)
        journals(checkout)["project"].append(clean, timeout)
    except OSError as error:
        if error.errno not in _READ_ONLY or not checkout.token():
            raise
        Journal(os.path.join(checkout.own("inbox"), inbox_name(checkout))).append(clean, timeout)
        return False
    return True


def record_each(checkout: Checkout | None, writes: Sequence[tuple[Memory, Entry]]) -> None:
    """Write each entry to the journal that holds the memory beside it."""
    for scope in dict.fromkeys(memory.scope for memory, _ in writes):
        record(checkout, [entry for memory, entry in writes if memory.scope == scope], scope)


def drain_inbox(checkout: Checkout, timeout: float | None = None) -> None:
    """Move the inbox into the journal, if that can be written. A repeat is harmless."""
    if inbox := _inbox(checkout):
        with inbox.lock(timeout):
            try:
                journals(checkout)["project"].append(inbox.read()[0], timeout)
            except OSError as error:
                if error.errno not in _READ_ONLY:
                    raise
            else:
                remove(inbox.path)


def catch_up(
    checkout: Checkout | None, since: Mapping[str, Position]
) -> tuple[list[Entry], dict[str, Position]]:
    """Return each entry after the given positions once, the inbox's last, and the new positions."""
    inbox = _inbox(checkout) if checkout else None
    waiting = inbox.read()[0] if inbox else []  # first, or a move could hide an entry from both
    entries, positions = [], {}
    for scope, journal in journals(checkout).items():
        more, positions[scope] = journal.read(since.get(scope, START))
        entries += more
    return list({entry["uid"]: entry for entry in entries + waiting}.values()), positions


def has_inbox(checkout: Checkout) -> bool:
    """Whether some writes are only in this worktree's inbox."""
    return _inbox(checkout) is not None


def inbox_name(checkout: Checkout) -> str:
    """Git writes over ignored files in a pull, so the name is one that no commit could hold."""
    return f"journal-{checkout.token()}"


def _inbox(checkout: Checkout) -> Journal | None:
    path = checkout.local("inbox", inbox_name(checkout))
    return Journal(path) if path and os.path.exists(path) and checkout.owned("inbox") else None
