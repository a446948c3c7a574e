"""Files of the worktree, and the ids that git gives their contents."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout

MAX_FILE_BYTES = 1_000_000
#: Below this size, Python's own SHA-1 is done before `hashlib` could load OpenSSL's.
_SMALL = 500_000


def blob_id(content: bytes, like: str | None = None) -> str:
    """Return the id that git would give `content`, in the hash of the object id `like`."""
    data = b"blob %d\0%s" % (len(content), content)
    is_sha256 = like is not None and len(like) == 64
    if not is_sha256 and len(data) < _SMALL and "hashlib" not in sys.modules:
        try:
            from _sha1 import sha1  # type: ignore[import-not-found, unused-ignore]
        except ImportError:  # a build of Python may leave it out
            from hashlib import sha1
        return str(sha1(data).hexdigest())
    import hashlib

    return hashlib.new("sha256" if is_sha256 else "sha1", data).hexdigest()


def read_file(checkout: Checkout, path: str) -> bytes | None:
    """Return a worktree file up to just past the size limit, or None if it is no readable file.

    A teammate's anchor may name any path, so no link is followed and git's folder is not read.
    """
    full = checkout.root
    for part in path.split("/"):
        full = os.path.join(full, part)
        if part.lower() in (".git", "..") or os.path.islink(full):
            return None
    if not os.path.isfile(full) or not os.access(full, os.R_OK):
        return None
    with open(full, "rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def blob_ids(content: bytes, like: str | None) -> set[str]:
    """Return the ids that a worktree file may have in git, which can convert its line ends."""
    forms = [content, content.replace(b"\r\n", b"\n")] if b"\r" in content else [content]
    return {blob_id(form, like) for form in forms}


def is_blob(content: bytes, blob: str | None) -> bool:
    return blob in blob_ids(content, like=blob)
