"""Where transcripts are: under a folder, and where each client keeps those of a repository."""

import os
import re
from collections.abc import Iterator
from glob import escape, glob
from hashlib import sha256

from omni_memory.workspace import git
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotARepository
from omni_memory.workspace.files import read_state

_SUFFIXES = (".jsonl", ".json", "opencode.db")
#: Claude Code cuts a longer folder name and adds a hash.
_MAX_SLUG = 200


def files_under(folder: str) -> list[str]:
    walked = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    return sorted(p for p in walked if p.lower().endswith(_SUFFIXES) and os.path.isfile(p))


def past_files(checkout: Checkout) -> Iterator[tuple[str, str | None]]:
    """Yield files that may hold this repository's chats, each with its folder if that is known.

    Where it is not, the chat's own record of its folder has to pass `is_here`.
    """
    listing = git.text(checkout.root, "worktree", "list", "--porcelain").splitlines()
    roots = {checkout.root, *(line[9:] for line in listing if line.startswith("worktree "))}
    claude = _home("CLAUDE_CONFIG_DIR", ".claude")
    gemini = os.path.join(_home("GEMINI_CLI_HOME", ""), ".gemini")
    for root in sorted(roots):
        slug = re.sub(r"[^A-Za-z0-9]", "-", root)
        for folder in glob(os.path.join(escape(claude), "projects", slug[:_MAX_SLUG] + "*")):
            # A longer name is a subfolder's, or that of a neighbour such as `shop-admin`.
            cwd = root if os.path.basename(folder) == slug else None
            yield from ((path, cwd) for path in files_under(folder) if path.endswith(".jsonl"))
        for name in {slug.strip("-"), re.sub("-+", "-", slug).strip("-")}:
            folder = os.path.join(_home("", ".cursor"), "projects", name, "agent-transcripts")
            yield from ((path, root) for path in files_under(folder))
        older = os.path.join(gemini, "tmp", sha256(os.fsencode(root)).hexdigest(), "chats")
        yield from ((path, root) for path in files_under(older))
    projects = read_state(os.path.join(gemini, "projects.json")).get("projects")
    for cwd, name in projects.items() if isinstance(projects, dict) else ():
        if is_here(checkout, cwd):
            folder = os.path.join(gemini, "tmp", str(name), "chats")
            yield from ((path, cwd) for path in files_under(folder))
    for name in ("sessions", "archived_sessions"):
        folder = os.path.join(_home("CODEX_HOME", ".codex"), name)
        yield from ((path, None) for path in files_under(folder))
    database = os.path.join(_home("XDG_DATA_HOME", ".local/share"), "opencode", "opencode.db")
    if os.path.isfile(database):
        yield database, None


def is_here(checkout: Checkout, cwd: str) -> bool:
    return worktree_of(checkout, cwd) is not None


def worktree_of(checkout: Checkout, cwd: str) -> str | None:
    """Return the root of the worktree of this repository that holds a folder, if one does."""
    if not os.path.isabs(cwd) or "\0" in cwd:
        return None
    while not os.path.isdir(cwd) and cwd != os.path.dirname(cwd):
        cwd = os.path.dirname(cwd)
    try:
        other = Checkout(cwd)
    except NotARepository:
        return None
    return other.root if other.common_dir == checkout.common_dir else None


def _home(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), default)
