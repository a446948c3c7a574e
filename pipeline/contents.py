"""The contents of files, by blob id."""

import hashlib
import os
from collections.abc import Mapping

from omni_memory.workspace import git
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


def read_contents(checkout: Checkout, paths: Mapping[str, str]) -> dict[str, bytes]:
    """Given a path for each blob id, return each blob's content.

    It comes from the worktree if it is still there, else from git. An uncommitted blob that was
    edited again is left out; the next scan will name its successor.
    """
    found = {}
    for blob, path in paths.items():
        content = read_file(checkout, path)
        if content is not None and blob_id(content, like=blob) == blob:
            found[blob] = content
    return found | git.read_blobs(checkout.root, paths.keys() - found.keys())
