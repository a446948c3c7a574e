"""Reflogs, which tell a branch from an earlier one of its name, and what it did unobserved.

Git appends to a reflog in place, moves it on a rename and unlinks it with its branch. A hard link
to it therefore follows the branch, and still holds its last tip once the branch is gone.
"""

import errno
import os
from binascii import crc32
from typing import NamedTuple

from omni_memory.workspace import git
from omni_memory.workspace.branches import refs
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes, remove

#: Beside the store and not in it: these are git's own files, commit subjects unredacted.
FOLDER = "omni-memory-reflogs"
_NO_LINKS = (errno.EPERM, errno.EACCES, errno.EXDEV, errno.EMLINK, errno.ENOTSUP, errno.EINVAL)
_COPIED = "Branch: copied "
_WORK = ("commit", "cherry-pick", "revert", "am")


class Line(NamedTuple):
    commit: str
    who: str
    at: int
    message: str

    @property
    def checksum(self) -> int:
        return crc32(f"{self.commit} {self.at} {self.message}".encode())

    @property
    def kind(self) -> str:
        """Say how the branch moved, in the words of `ledger.Move`."""
        action, _, rest = self.message.partition(": ")
        if self.message.startswith(("branch: Created", "checkout: moving")):
            return "start"
        if self.message.startswith("branch: Reset"):
            return "reuse"
        if action == "reset":
            return "reset"
        if action.endswith(("(finish)", "finished")):
            return "sync" if rest.endswith(self.commit) else "rebase"
        made = action.split(" ")[0] in _WORK or rest.startswith("Merge made")
        return "work" if made and rest != "fast-forward" else "sync"

    @property
    def switch(self) -> tuple[str, str] | None:
        """For a checkout in the reflog of HEAD, what it left and what it went to."""
        words = self.message.split(" ")
        is_switch = len(words) == 6 and words[:2] == ["checkout:", "moving"]
        return (words[3], words[5]) if is_switch else None


def read(path: str) -> list[Line]:
    lines: list[Line] = []
    for text in (read_bytes(path) or b"").decode(errors="replace").split("\n")[:-1]:
        head, _, message = text.partition("\t")
        words = head.split(" ")
        if len(words) >= 5 and words[-2].isdecimal() and words[1].strip("0"):
            who = " ".join(words[2:-2]).rpartition(" <")[0]
            if message.startswith(_COPIED):  # `git branch -c` copies the reflog too
                lines, message = [], "branch: Created from " + message.split(" ")[2]
            lines.append(Line(words[1], who, int(words[-2]), message))
    return lines


def of_branch(checkout: Checkout, name: str | None) -> list[Line]:
    """Return the reflog of a branch or, for None, of this worktree's HEAD; oldest first."""
    if not refs.is_reftable(checkout):
        return read(refs.log_path(checkout, name))
    ref = f"refs/heads/{name}" if name else "HEAD"
    listing = ("log", "-g", "--date=unix", "--format=%H%x00%gn%x00%gd%x00%gs", ref, "--")
    text = git.text(checkout.root, *listing, ok=(0, 128))
    rows = [row.split("\0") for row in reversed(text.split("\n")) if row]
    return [Line(c, who, int(at.rpartition("{")[2][:-1]), said) for c, who, at, said in rows]


def after(lines: list[Line], count: int, checksum: int) -> int | None:
    """Return how many lines were read before, given the last of them; None if it is not there."""
    if 0 < count <= len(lines) and lines[count - 1].checksum == checksum:
        return count
    return next((n for n, line in enumerate(lines, 1) if line.checksum == checksum), None)


def generation(checkout: Checkout) -> int:
    """Return a number that changes when `git gc` or a copy has made new files of the reflogs."""
    return inode(os.path.join(checkout.common_dir, "logs", "HEAD"))


def inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except (FileNotFoundError, NotADirectoryError):
        return 0


def kept_path(checkout: Checkout, uid: str) -> str:
    return os.path.join(checkout.common_dir, FOLDER, uid)


def keep(checkout: Checkout, uid: str, path: str) -> None:
    """Link to a reflog. Where that cannot be done, a branch is known by its lines alone."""
    kept = kept_path(checkout, uid)
    if inode(path) in (0, inode(kept)):
        return
    try:
        os.makedirs(os.path.dirname(kept), mode=0o700, exist_ok=True)
        remove(kept)
        os.link(path, kept)
    except OSError as error:
        if error.errno not in _NO_LINKS:
            raise


def release_others(checkout: Checkout, uids: set[str]) -> None:
    folder = os.path.join(checkout.common_dir, FOLDER)
    for uid in set(os.listdir(folder) if os.path.isdir(folder) else ()) - uids:
        remove(os.path.join(folder, uid))
