"""The entities that a name or a text stands for. `remember` imports this, so it stays light."""

from __future__ import annotations

from omni_memory.workspace import mentions
from omni_memory.workspace.errors import NotFound
from omni_memory.workspace.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from omni_memory.workspace.checkout import Checkout


def canonical(checkout: Checkout, names: Iterable[str]) -> list[str]:
    """Return the entities that have these names or aliases."""
    known, names = mentions.names(checkout), list(names)
    if not all(map(known.lookup, names)):
        from omni_memory.query.reader import Reader

        # Imported and shared memories name entities that nobody has added here.
        carried = (name for name in Reader(checkout).counts("entity") if mentions.words(name))
        added = mentions.entity_records(checkout).read().values()
        known = mentions.Names([*({"name": name, "aliases": ()} for name in carried), *added])
    return list(dict.fromkeys(lookup(known, name) for name in names))


def mentioned(checkout: Checkout, text: str) -> list[str]:
    return mentions.names(checkout).within(text)


def lookup(known: mentions.Names, name: str) -> str:
    if found := known.lookup(name):
        return found
    raise NotFound(f"no entity is called {shorten(name, 100)!r}; `omni-memory entity add` adds one")
