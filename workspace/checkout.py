"""Where a worktree, its git folders and our files are, found without launching git."""

from __future__ import annotations

import os

from omni_memory.workspace.errors import NotARepository, OmniError, UsageError
from omni_memory.workspace.files import read_bytes, remove, write_atomic
from omni_memory.workspace.locks import Lock

FOLDER = ".omni-memory"
#: This file ignores itself too, so that a build leaves `git status` as it found it.
_IGNORE = "/*\n!/team/\n!/config.toml\n"


class Checkout:
    """The worktree that holds `path`. Nothing is created until `prepare` is called."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        #: Where the user stands, against which their relative paths are read.
        self.start = os.path.realpath(path)
        self.root, self.git_dir = _locate(self.start)
        common = _line(os.path.join(self.git_dir, "commondir")) or "."
        self.common_dir = os.path.normpath(os.path.join(self.git_dir, common))
        chosen = os.environ.get("OMNI_MEMORY_DIR")
        self.store_dir = os.path.abspath(chosen or os.path.join(self.common_dir, "omni-memory"))
        #: A name for this worktree that survives moving the repository; empty for the main one.
        self.worktree = "" if common == "." else os.path.basename(self.git_dir)

    def main_root(self) -> str | None:
        """Return the main worktree's folder; a bare repository has none."""
        if not self.worktree:
            return self.root
        folder, name = os.path.split(self.common_dir)
        return folder if name == ".git" else None

    def in_store(self, *parts: str) -> str:
        return os.path.join(self.store_dir, *parts)

    def token(self) -> str | None:
        """Return the store's random token, which marks our files in a worktree as really ours."""
        return _line(self.in_store("token"))

    def prepare(self) -> str:
        """Create the store's folder if need be, and return its token."""
        if token := self.token():
            return token
        os.makedirs(self.store_dir, mode=0o700, exist_ok=True)
        with Lock(self.in_store("token.lock")):
            token = self.token() or os.urandom(16).hex()
            write_atomic(self.in_store("token"), token, sync=True)
        return token

    def local(self, *parts: str) -> str | None:
        """Return a path under `.omni-memory/`, or None if a link lies on the way to it."""
        path = self.root
        for part in (FOLDER, *parts):
            path = os.path.join(path, part)
            if os.path.islink(path):
                return None
        return path

    def make_local(self, *parts: str, mode: int = 0o700) -> str:
        """Create a folder under `.omni-memory/`, which git is told to ignore."""
        path = self.local(*parts)
        if path is None:
            name = "/".join((FOLDER, *parts))
            raise OmniError(f"{name} is or lies behind a link, which is not followed; remove it")
        top = os.path.join(self.root, FOLDER)
        if blocking := next(filter(os.path.isfile, (top, path)), None):
            raise OmniError(f"{blocking} is a file, where omni-memory needs a folder; remove it")
        os.makedirs(top, exist_ok=True)
        ignore = os.path.join(top, ".gitignore")
        if os.path.islink(ignore) or read_bytes(ignore) != _IGNORE.encode():
            write_atomic(ignore, _IGNORE, mode=0o644)
        os.makedirs(path, mode=mode, exist_ok=True)
        return path

    def owned(self, name: str) -> str | None:
        """Return the folder `.omni-memory/<name>` if it carries this store's token."""
        mark = self.local(name, "token")
        if mark and (token := self.token()) and _line(mark) == token:
            return os.path.dirname(mark)
        return None

    def own(self, name: str) -> str:
        """Return that folder, after emptying and marking it if it was not this store's."""
        if folder := self.owned(name):
            return folder
        import shutil

        token, top = self.prepare(), self.make_local()
        folder = os.path.join(top, name)
        lock = os.path.join(top, "own.lock")
        if os.path.islink(lock):
            remove(lock)
        with Lock(lock):
            if not self.owned(name):
                if os.path.isdir(folder) and not os.path.islink(folder):
                    shutil.rmtree(folder)
                remove(folder)
                write_atomic(os.path.join(self.make_local(name), "token"), token, sync=True)
        return folder

    def head(self) -> tuple[str | None, str | None]:
        """Return the branch (None when detached) and the commit (None before the first)."""
        head = _line(os.path.join(self.git_dir, "HEAD")) or ""
        if not head.startswith("ref: "):
            return None, head or None
        ref = head.removeprefix("ref: ")
        if ref == "refs/heads/.invalid":  # a reftable repository keeps no readable refs
            from omni_memory.workspace import git

            ref = git.text(self.root, "symbolic-ref", "-q", "HEAD", ok=(0, 1))
            commit = git.text(self.root, "rev-parse", "-q", "--verify", "HEAD", ok=(0, 1))
            return ref.removeprefix("refs/heads/") or None, commit or None
        return ref.removeprefix("refs/heads/"), self.resolve(ref)

    def resolve(self, ref: str) -> str | None:
        """Return the commit of a full ref name, as the ref files have it."""
        if loose := _line(os.path.join(self.common_dir, ref)):
            return self.resolve(loose[5:]) if loose.startswith("ref: ") else loose
        packed = read_bytes(os.path.join(self.common_dir, "packed-refs")) or b""
        end = packed.find(b" " + os.fsencode(ref) + b"\n")
        return None if end < 0 else packed[packed.rfind(b"\n", 0, end) + 1 : end].decode()

    def relative(self, path: str) -> str:
        """Turn a path that a user typed, from where they stand or from the root, into git's."""
        full = os.path.join(self.start, os.path.expanduser(path))
        if not os.path.lexists(full) and os.path.lexists(os.path.join(self.root, path)):
            full = os.path.join(self.root, path)
        folder, name = os.path.split(os.path.normpath(full))
        full = os.path.join(os.path.realpath(folder), name)
        if not (full + os.sep).startswith(os.path.join(self.root, "")):
            raise UsageError(f"{path} is outside the repository at {self.root}")
        return os.path.relpath(full, self.root).replace(os.sep, "/")

    def in_any_worktree(self, path: str) -> str:
        """As `relative`, but a path in another worktree of this clone is read from that one."""
        folder = full = os.path.normpath(os.path.join(self.start, os.path.expanduser(path)))
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        try:
            other = Checkout(folder)
        except NotARepository:
            other = self
        is_sibling = other.root != self.root and other.common_dir == self.common_dir
        return other.relative(full) if is_sibling else self.relative(path)


def _locate(start: str) -> tuple[str, str]:
    if not os.path.exists(start):
        raise NotARepository(f"{start} does not exist")
    folder = start
    while True:
        git_dir = os.path.join(folder, ".git")
        if (pointer := _line(git_dir)) and pointer.startswith("gitdir: "):
            git_dir = os.path.realpath(os.path.join(folder, pointer.removeprefix("gitdir: ")))
        if os.path.lexists(os.path.join(git_dir, "HEAD")):
            return folder, git_dir
        if folder == os.path.dirname(folder):
            raise NotARepository(f"not a git repository: {start} (run `git init`, or use -C PATH)")
        folder = os.path.dirname(folder)


def _line(path: str) -> str | None:
    content = read_bytes(path) if os.path.isfile(path) else None
    return os.fsdecode(content).strip() if content else None
