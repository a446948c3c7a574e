"""Pinning a memory to code: its anchors record the code as it stood, for `check` to compare."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from omni_memory.pipeline.staleness import excerpts
from omni_memory.pipeline.staleness.worktree import Definition, Worktree
from omni_memory.query.reader import Reader
from omni_memory.schemas.index import last_name
from omni_memory.workspace import git
from omni_memory.workspace.checkout import FOLDER, Checkout
from omni_memory.workspace.errors import NotFound, UsageError

if TYPE_CHECKING:
    from omni_memory.pipeline.parsing.outline import Outline, Symbol
    from omni_memory.schemas.memory import Anchor, Caller

#: Callers past this many are compared with the anchor's commit instead of being recorded.
MAX_CALLERS = 20
#: A class's fingerprint covers its methods, so it says little about a call in its own body.
CALLING_KINDS = ("function", "method", "macro", "constant", "variable", "handler")
_LISTED = 5


def anchor_to(
    path: str,
    symbol: "Symbol | Definition | None",
    outline: "Outline | None",
    *,
    blob: str,
    commit: str | None,
) -> "Anchor":
    """Anchor to a symbol or a whole file. A file with no outline is compared by its bytes."""
    anchor: Anchor = {"path": path, "symbol": None, "blob": blob}
    if commit:
        anchor["commit"] = commit
    if symbol is None:
        anchor["fingerprint"] = outline.fingerprint if outline and not outline.skipped else blob
        return anchor
    return anchor | {
        "symbol": symbol.symbol,
        "fingerprint": symbol.fingerprint,
        "body": symbol.body,
        "line": symbol.line,
        "end_line": symbol.end_line,
    }


def pin(
    checkout: Checkout, anchors: "Sequence[Anchor]", reader: Reader | None = None
) -> "list[Anchor]":
    """Pin the anchors that have no fingerprint to the code as it is now, if it is there."""
    places = {(a["path"], a["symbol"]) for a in anchors if not a.get("fingerprint")}
    if not places:
        return list(anchors)
    pinned = _pin_all(Worktree(checkout, reader or Reader(checkout)), places)
    return [a if a.get("fingerprint") else pinned[a["path"], a["symbol"]] for a in anchors]


def resolve(
    checkout: Checkout, reader: Reader, files: Sequence[str], symbols: Sequence[str]
) -> "list[Anchor]":
    """Pin what a user typed. A file that holds a named symbol only says where to look for it."""
    tree = Worktree(checkout, reader)
    paths = [_existing(checkout, typed) for typed in files]
    places: list[tuple[str, str | None]] = [_only(tree, typed, paths) for typed in symbols]
    used = {path for path, _ in places}
    places += [(path, None) for path in paths if path not in used]
    pinned = _pin_all(tree, set(places))
    return [pinned[place] for place in dict.fromkeys(places)]


def find_symbol(tree: Worktree, typed: str, paths: Sequence[str] = ()) -> list[Definition]:
    """Find `name`, `Class.name`, `module.name` or `path::name`, in `paths` before elsewhere."""
    head, _, rest = typed.strip().partition("::")
    if rest and ("/" in head or os.path.isfile(os.path.join(tree.checkout.start, head))):
        return _matching(tree, _dotted(rest), [_existing(tree.checkout, head)])
    name = _dotted(typed)
    if not last_name(name):
        raise UsageError(f"{typed!r} is not a symbol's name")
    return (
        _matching(tree, name, paths)
        or _matching(tree, name, (r["path"] for r in tree.reader.definitions(last_name(name))))
        or _matching(tree, name, _unindexed_mentions(tree, last_name(name)))
    )


def _dotted(name: str) -> str:
    return re.sub(r"::|#|->|\\", ".", name.strip().removesuffix("()"))


def _matching(tree: Worktree, name: str, paths: Iterable[str]) -> list[Definition]:
    """Return the symbols of exactly that name or, failing that, those whose name ends in it."""
    found = [d for path in sorted(set(paths)) for d in tree.definitions(path).values()]

    def spelled(definition: Definition) -> Iterable[str]:
        module = os.path.splitext(definition.path)[0].replace("/", ".")
        yield f".{module}.{definition.symbol}"
        yield f".{module.rpartition('.')[0]}.{definition.symbol}"

    return [d for d in found if d.symbol == name] or [
        d for d in found if any(full.endswith(f".{name}") for full in spelled(d))
    ]


def _unindexed_mentions(tree: Worktree, word: str) -> list[str]:
    search = ("grep", "-lzwIF", "--untracked", "-e", word)
    found = git.text(tree.checkout.root, *search, ok=(0, 1)).split("\0")[:-1]
    return [path for path in found if not path.startswith(FOLDER + "/")]


def _only(tree: Worktree, typed: str, paths: Sequence[str]) -> tuple[str, str]:
    found = find_symbol(tree, typed, paths)
    if len(found) == 1:
        return found[0].path, found[0].symbol
    if found:
        named = ", ".join(f"{d.path}::{d.symbol}" for d in found[:_LISTED])
        more = f" and {len(found) - _LISTED} more" if len(found) > _LISTED else ""
        raise UsageError(f"{typed!r} could be {named}{more}; give one of these, or add --file")
    if holder := next((path for path in paths if _mentioned_only(tree, path, typed)), None):
        return holder, typed
    raise NotFound(f"no symbol is named {typed!r}; check the spelling, or anchor with --file")


def _existing(checkout: Checkout, typed: str) -> str:
    path = checkout.relative(typed)
    if path == ".":
        raise UsageError(f"{typed} is the whole repository; name a file or folder in it")
    if not os.path.lexists(os.path.join(checkout.root, path)):
        raise NotFound(f"there is no file {typed} in {checkout.root}")
    return path


def _mentioned_only(tree: Worktree, path: str, symbol: str) -> bool:
    """Whether a file without symbols, such as one in another language, has the name in its text."""
    file = tree.file(path)
    return bool(file and not tree.definitions(path) and last_name(symbol).encode() in file.content)


def _pin_all(
    tree: Worktree, places: set[tuple[str, str | None]]
) -> "dict[tuple[str, str | None], Anchor]":
    """What git ignores is never read, so an anchor there only has to exist."""
    paths = {path for path, _ in places}
    ignored = _ignored(tree, {path for path in paths if not tree.reader.blob(path)})
    tree.parse(
        path
        for path, symbol in places
        if path not in ignored and (file := tree.file(path)) and not (symbol and file.indexed)
    )
    pinned: dict[tuple[str, str | None], Anchor] = {
        (path, symbol): {"path": path, "symbol": symbol} for path, symbol in places
    }
    for path, symbol in places:
        if path not in ignored and (anchor := _pin(tree, path, symbol)):
            pinned[path, symbol] = anchor
    excerpts.keep_uncommitted(tree, [a for a in pinned.values() if a.get("fingerprint")])
    return pinned


def _ignored(tree: Worktree, paths: set[str]) -> set[str]:
    if not paths:
        return set()
    narrowed = sorted(paths) if len(paths) <= MAX_CALLERS else []
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *narrowed)
    return paths - set(git.fields(tree.checkout.root, *listing))


def _pin(tree: Worktree, path: str, symbol: str | None) -> "Anchor | None":
    if not (file := tree.file(path)):
        return None
    exact = tree.definitions(path).get(symbol) if symbol else None
    found = [exact] if exact else _matching(tree, _dotted(symbol), [path]) if symbol else []
    if len(found) == 1:
        anchor = anchor_to(path, found[0], None, blob=file.blob, commit=tree.commit)
        anchor["callers"] = _callers(tree, found[0])
        return anchor
    anchor = anchor_to(path, None, tree.outline(path), blob=file.blob, commit=tree.commit)
    if symbol is None or found:  # where several symbols end in that name, the file holds them all
        return anchor
    return anchor | {"symbol": symbol} if _mentioned_only(tree, path, symbol) else None


def _callers(tree: Worktree, callee: Definition) -> "list[Caller]":
    edges = tree.reader.callers(callee.path, callee.symbol)
    places = {
        (edge["path"], edge["symbol"])
        for edge in edges
        if edge["kind"] == "call" and edge["symbol"] and not edge["guess"]
    } - {(callee.path, callee.symbol)}
    found = (tree.definitions(path).get(symbol) for path, symbol in sorted(places)[:MAX_CALLERS])
    return [
        {"path": caller.path, "symbol": caller.symbol, "fingerprint": caller.fingerprint}
        for caller in found
        if caller and caller.kind in CALLING_KINDS
    ]
