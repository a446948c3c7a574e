"""Services, people, organisations and projects, with their aliases and typed relations."""

from __future__ import annotations

from omni_memory.workspace import mentions
from omni_memory.workspace.errors import NotFound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from omni_memory.workspace.checkout import Checkout


def canonical(checkout: Checkout, names: Iterable[str]) -> list[str]:
    """Return the entities that have these names or aliases."""
    known = mentions.names(checkout)
    return list(dict.fromkeys(_lookup(known, name) for name in names))


def mentioned(checkout: Checkout, text: str) -> list[str]:
    return mentions.names(checkout).within(text)


def _lookup(known: mentions.Names, name: str) -> str:
    if found := known.lookup(name):
        return found
    raise NotFound(f"no entity is called {name!r}; `omni-memory entity add` makes one")
