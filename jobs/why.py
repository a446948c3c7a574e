"""What is known about a piece of code."""

import os
import re

from omni_memory.jobs.reading import open_reader
from omni_memory.pipeline.anchors import find_symbol
from omni_memory.pipeline.staleness.worktree import Worktree
from omni_memory.query.reader import Reader
from omni_memory.query.verify import verified
from omni_memory.schemas.index import last_name, place
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, UsageError

#: How many search results are read for a mention of the name.
_SEARCHED = 50
_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:(?::|-L?)\d+)?")
#: A plain word, such as `total`, in a memory's text need not mean the function of that name.
_IDENTIFIER = re.compile(r"\w[_./]\w|[a-z][A-Z]")


def why(checkout: Checkout, target: str) -> list[Memory]:
    """Return the memories anchored to a file, folder, line or symbol, then those that name it."""
    if not (target := target.strip()):
        raise UsageError("name a file, a folder or a symbol")
    reader = open_reader(checkout)
    tree = Worktree(checkout, reader)
    for look in (_of_path, _of_line, _of_symbol):
        if (groups := look(tree, target)) is not None:
            found = (m for group in groups for m in sorted(verified(reader, group), key=_weight))
            return list({memory.id: memory for memory in found}.values())
    raise NotFound(f"no file or symbol is named {target!r}; `omni-memory recall` searches by words")


def _of_path(tree: Worktree, target: str) -> list[list[Memory]] | None:
    reader, path = tree.reader, tree.checkout.relative(target)
    if path == ".":
        return [[memory for memory in reader.find() if memory.anchors]]
    known = reader.keyed("place", {path, path + "/", target})
    if not known and not os.path.lexists(os.path.join(tree.checkout.root, path)):
        return None
    return [known, reader.keyed("document", [path]), _naming(reader, path)]


def _of_line(tree: Worktree, target: str) -> list[list[Memory]] | None:
    if not (match := _LINE.fullmatch(target)):
        return None
    path, line = tree.checkout.relative(match[1]), int(match[2])
    around = [d for d in tree.definitions(path).values() if d.line <= line <= d.end_line]
    if not around:
        return _of_path(tree, match[1])
    return _about(tree.reader, [(path, max(around, key=lambda d: (d.line, -d.end_line)).symbol)])


def _of_symbol(tree: Worktree, target: str) -> list[list[Memory]] | None:
    """Code that has been removed is found through the anchors that still name it."""
    path, _, name = target.rpartition("::")
    try:
        places = [(found.path, found.symbol) for found in find_symbol(tree, target)]
    except NotFound:
        places = []
    places += [
        (anchor["path"], anchor["symbol"])
        for memory in tree.reader.keyed("name", [last_name(name)])
        for anchor in memory.anchors
        if anchor["symbol"]
        and (memory.stale_reason == "removed" or not places)
        and f".{anchor['symbol']}".endswith(f".{name}")
        and anchor["path"].endswith(path)
    ]
    return _about(tree.reader, places) if places else None


def _about(reader: Reader, places: list[tuple[str, str]]) -> list[list[Memory]]:
    """A symbol's own memories and its members', then those of its class, then mentions."""
    own = reader.keyed("anchor", {place(*one) for one in places})
    owners = {(path, symbol.rpartition(".")[0]) for path, symbol in places if "." in symbol}
    inherited = [
        memory
        for memory in reader.keyed("anchor", {place(*owner) for owner in owners})
        if any((anchor["path"], anchor["symbol"]) in owners for anchor in memory.anchors)
    ]
    names = {name for _, symbol in places for name in (symbol, last_name(symbol))}
    paths = {path for path, _ in places}
    naming = [
        memory
        for name in sorted(names)[:_SEARCHED]
        for memory in _naming(reader, name)
        if all(a["path"] in paths and not a["symbol"] for a in memory.anchors)
        or memory.origin == "document"
    ]
    return [own, inherited, naming]


def _naming(reader: Reader, name: str) -> list[Memory]:
    if not _IDENTIFIER.search(name):
        return []
    whole = re.compile(rf"(?<![\w/]){re.escape(name)}(?!\w)")
    return [memory for memory in reader.search(name, _SEARCHED) if whole.search(memory.text)]


def _weight(memory: Memory) -> tuple[bool, bool, bool]:
    """What people said comes before what was mined; among equals the newest stays first."""
    changed = memory.freshness == "stale" and memory.stale_reason != "caller_changed"
    return not memory.locked, memory.origin == "mined", changed
