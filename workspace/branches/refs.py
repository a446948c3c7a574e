"""The base branch and the branch in hand, read from git's files so that a hook can afford it."""

from __future__ import annotations

import os

from omni_memory.workspace.files import read_bytes, signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.workspace.checkout import Checkout

_USUAL_BASES = ("main", "master")
#: Tried where no reflog says which branch is the oldest.
_OTHER_BASES = ("trunk", "develop")
_REBASING = ("rebase-merge/head-name", "rebase-apply/head-name")


def is_reftable(checkout: Checkout) -> bool:
    """Whether the refs are in a binary table, which only git reads."""
    return os.path.isdir(os.path.join(checkout.common_dir, "reftable"))


def tip(checkout: Checkout, ref: str) -> str | None:
    """Return the commit of a full ref name, which may come from a committed setting."""
    if ".." in ref or "\0" in ref or "\\" in ref:
        return None
    if is_reftable(checkout):
        from omni_memory.workspace import git

        return git.text(checkout.root, "show-ref", "--verify", "-s", ref, ok=(0, 1, 128)) or None
    return checkout.resolve(ref)


def in_hand(checkout: Checkout) -> tuple[str | None, str | None]:
    """Return the branch being worked on and its tip. A rebase detaches HEAD without leaving it."""
    name, commit = checkout.head()
    for part in () if name else _REBASING:
        ref = _text(os.path.join(checkout.git_dir, part))
        if ref.startswith("refs/heads/"):
            return ref.removeprefix("refs/heads/"), tip(checkout, ref)
    return name, commit


def base(checkout: Checkout, setting: str, earlier: str | None) -> tuple[str | None, list[str]]:
    """Return the base's name, and its tips here and on the remotes.

    Where nothing names a base, it is the `earlier` choice or else the oldest branch.
    """
    remotes = _remotes(checkout)
    remote, _, rest = setting.partition("/")
    chosen = rest if remote in remotes else setting
    defaults = (_default(checkout, remote) for remote in remotes)
    for name in filter(None, (chosen, *defaults, *_USUAL_BASES, earlier)):
        if tips := _tips(checkout, name, remotes):
            return name, tips
    usual = (name for name in _OTHER_BASES if _tips(checkout, name, remotes))
    oldest = _oldest(checkout) or next(usual, None) or checkout.head()[0]
    return oldest, _tips(checkout, oldest, remotes) if oldest else []


def log_path(checkout: Checkout, name: str | None) -> str:
    """Return where the reflog of a branch is or, for None, that of this worktree's HEAD."""
    if name is None:
        return os.path.join(checkout.git_dir, "logs", "HEAD")
    return os.path.join(checkout.common_dir, "logs", "refs", "heads", name)


def position(checkout: Checkout, name: str | None, commit: str | None) -> str:
    """Return text that changes when a branch moves, or when another takes its name."""
    tables = os.path.join(checkout.common_dir, "reftable", "tables.list")
    return f"{commit}:{signature(log_path(checkout, name)) or signature(tables)}"


def git_dirs(checkout: Checkout) -> dict[str, str]:
    """Return the git folder of each worktree that still exists, by its `Checkout.worktree`."""
    folder, found = os.path.join(checkout.common_dir, "worktrees"), {"": checkout.common_dir}
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        path = os.path.join(folder, name)
        there = os.path.exists(os.path.join(path, _text(os.path.join(path, "gitdir"))))
        if there or name == checkout.worktree or os.path.exists(os.path.join(path, "locked")):
            found[name] = path
    return found


def worktree_roots(checkout: Checkout) -> list[str]:
    """Return the top folder of each worktree, the main one first unless the repository is bare."""
    main, name = os.path.split(checkout.common_dir)
    linked = (path for worktree, path in git_dirs(checkout).items() if worktree)
    files = (os.path.join(path, _text(os.path.join(path, "gitdir"))) for path in linked)
    roots = [main] * (name == ".git") + [os.path.realpath(os.path.dirname(file)) for file in files]
    return list(dict.fromkeys([*roots, checkout.root]))


def _text(path: str) -> str:
    return (read_bytes(path) or b"").decode(errors="replace").strip()


def _tips(checkout: Checkout, name: str, remotes: list[str]) -> list[str]:
    refs = (f"refs/heads/{name}", *(f"refs/remotes/{remote}/{name}" for remote in remotes))
    return list(dict.fromkeys(filter(None, (tip(checkout, ref) for ref in refs))))


def _remotes(checkout: Checkout) -> list[str]:
    """Return the remotes whose base counts: `origin` and `upstream`, or else all."""
    lines = _text(os.path.join(checkout.common_dir, "config")).split("\n")
    names = [line.split('"')[1] for line in lines if line.startswith('[remote "')]
    return [name for name in ("origin", "upstream") if name in names] or names


def _default(checkout: Checkout, remote: str) -> str:
    ref = f"refs/remotes/{remote}/HEAD"
    if is_reftable(checkout):
        from omni_memory.workspace import git

        target = git.text(checkout.root, "symbolic-ref", "-q", ref, ok=(0, 1, 128))
    else:
        target = _text(os.path.join(checkout.common_dir, ref)).removeprefix("ref: ")
    return target.removeprefix(f"refs/remotes/{remote}/") if "/" in target else ""


def _oldest(checkout: Checkout) -> str | None:
    """Return the branch that was made first: by a first commit or a clone, and not from another."""
    top = log_path(checkout, "")
    made = []
    for folder, _, names in os.walk(top):
        for path in (os.path.join(folder, name) for name in names):
            who, _, message = _text(path).partition("\n")[0].partition("\t")
            name = os.path.relpath(path, top).replace(os.sep, "/")
            made.append((message.startswith("branch: Created"), who.split()[-2:-1], name))
    return min(made)[2] if made else None
