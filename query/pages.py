"""Memory a page at a time, for a person who browses it, and a way to tell when it has changed."""

import os
from dataclasses import dataclass

from omni_memory.query.reader import Reader
from omni_memory.query.verify import verified
from omni_memory.query.where import Where
from omni_memory.schemas.memory import ORIGINS, Memory
from omni_memory.workspace.checkout import FOLDER, Checkout
from omni_memory.workspace.files import signature
from omni_memory.workspace.journals import inbox_name, journals

SIZE = 40
#: A search lists this many at most: nobody pages further, and each one costs time.
_FOUND = 3 * SIZE
QUEUES = {
    # What somebody said is worth a person's time. Old commits go stale by the hundred.
    "stale": Where(freshness=["stale"], origins=[name for name in ORIGINS if name != "mined"]),
    "mined": Where(freshness=["stale"], origins=["mined"]),
    "conflicts": Where(conflicted=True),
    "quarantined": Where(statuses=["quarantined"], any_branch=True),
}


@dataclass
class Page:
    memories: list[Memory]
    total: int
    offset: int
    size: int = SIZE


def page(reader: Reader, text: str, where: Where, offset: int) -> Page:
    """List the newest first or, given some text, the best match first."""
    if not text.strip():
        offset = _within(total := reader.count(where), offset)
        return Page(verified(reader, reader.find(where, SIZE, offset)), total, offset)
    named = reader.get(text.strip().strip("[]"))
    found = [named] if named else reader.search(text, _FOUND, where, prefix=True)
    offset = _within(len(found), offset)
    return Page(verified(reader, found[offset : offset + SIZE]), len(found), offset)


def _within(total: int, offset: int) -> int:
    """A page that has been worked off gives way to the last one, and does not read as "none"."""
    return offset if offset < total else max(0, total - 1) // SIZE * SIZE


def revision(checkout: Checkout) -> str:
    """Return text that changes with every write, job and switch of branch."""
    from hashlib import blake2b

    store = sorted(os.scandir(checkout.store_dir), key=lambda entry: entry.name)
    paths = [entry.path for entry in store if not entry.name.startswith("memory.")]
    paths += [journals(None)["global"].path]
    local = ("cache/manifest.json", f"inbox/{inbox_name(checkout)}")
    paths += [os.path.join(checkout.root, FOLDER, path) for path in local]
    return blake2b(repr([checkout.head(), *map(signature, paths)]).encode()).hexdigest()[:16]
