"""The contents of files, by blob id."""

from collections.abc import Mapping

from omni_memory.workspace import git
from omni_memory.workspace.blobs import MAX_FILE_BYTES, blob_id, read_file
from omni_memory.workspace.checkout import Checkout

__all__ = ["MAX_FILE_BYTES", "blob_id", "read_contents", "read_file"]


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
