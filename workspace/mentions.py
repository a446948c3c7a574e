"""The entities of a project, and which of them a text names."""

from __future__ import annotations

import re

from omni_memory.workspace.files import signature
from omni_memory.workspace.records import Records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from omni_memory.workspace.checkout import Checkout
    from omni_memory.workspace.records import Record

KINDS = ("service", "person", "organisation", "project")


def entity_records(checkout: Checkout) -> Records:
    return Records(checkout.in_store("entities"))


def version(checkout: Checkout) -> str:
    """Return text that changes whenever an entity does."""
    return signature(entity_records(checkout).journal.path)


def words(text: str) -> tuple[str, ...]:
    """Return what names are compared by, so that `Billing API` is also `billing-api`."""
    from unicodedata import normalize

    # Scripts that put no space between words are taken one character at a time.
    unspaced = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
    folded = normalize("NFKC", text).casefold()
    if folded.isascii():
        return tuple(re.findall(r"[a-z0-9]+[+#]*", folded))
    return tuple(re.findall(rf"[{unspaced}]|[^\W_{unspaced}]+[+#]*", folded))


class Names:
    """Every name and alias of these entities, ready to be looked for in many texts."""

    def __init__(self, entities: Iterable[Record]) -> None:
        self._names = {
            words(spelling): entity["name"]
            for entity in entities
            for spelling in (entity["name"], *entity["aliases"])
        }
        self._lengths: dict[str, list[int]] = {}
        for spelling in sorted(self._names, key=len, reverse=True):
            self._lengths.setdefault(spelling[0], []).append(len(spelling))

    def __bool__(self) -> bool:
        return bool(self._names)

    def first_words(self) -> list[str]:
        return list(self._lengths)

    def lookup(self, name: str) -> str | None:
        """Return the entity that has this name or alias."""
        return self._names.get(words(name))

    def within(self, text: str) -> list[str]:
        """Return the entities that the text names in whole words; the longest name wins."""
        said = words(text) if self._names else ()
        found, end = [], 0
        for at, word in enumerate(said):
            for length in self._lengths.get(word, ()) if at >= end else ():
                if name := self._names.get(said[at : at + length]):
                    found.append(name)
                    end = at + length
                    break
        return list(dict.fromkeys(found))


def names(checkout: Checkout) -> Names:
    return Names(entity_records(checkout).read().values())
