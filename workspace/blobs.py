"""Files of the worktree, and the ids that git gives their contents."""

from __future__ import annotations

import hashlib
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout

MAX_FILE_BYTES = 1_000_000


def blob_id(content: bytes, like: str | None = None) -> str:
    """Return the id that git would give `content`, in the hash of the object id `like`."""
    name = "sha256" if like and len(like) == 64 else "sha1"
    return hashlib.new(name, b"blob %d\0%s" % (len(content), content)).hexdigest()


def read_file(checkout: Checkout, path: str) -> bytes | None:
    """Return a worktree file up to just past the size limit, or None if it is no readable file."""
    full = os.path.join(checkout.root, path)
    if os.path.islink(full) or not os.path.isfile(full) or not os.access(full, os.R_OK):
        return None
    with open(full, "rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def is_blob(content: bytes, blob: str | None) -> bool:
    """Whether a worktree file holds `blob`, allowing for git's conversion of line ends."""
    if blob_id(content, like=blob) == blob:
        return True
    return b"\r\n" in content and blob_id(content.replace(b"\r\n", b"\n"), like=blob) == blob
