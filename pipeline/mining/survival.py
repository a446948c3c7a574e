"""Where the code that an old commit touched is today, going by names alone."""

from collections.abc import Iterable

#: A path and a qualified symbol, or None for the whole file.
Place = tuple[str, str | None]

#: Why a commit's memory goes once it is old, even if its code is still there.
ASIDE = "old change outside the source code"
BARE_REVERT = "old revert with no reason"
DATED = "dated"

#: A name this long is taken for the same symbol in whichever file has it.
_DISTINCTIVE = 11
_EVERYWHERE = ("__init__", "constructor", "new")


def last_name(place: Place) -> str:
    path, symbol = place
    return symbol.rpartition(".")[2] if symbol else _file_name(path)


class Present:
    """The symbols of the worktree, and those of its files that have none."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._places = set(places)
        self._by_name: dict[str, list[Place]] = {}
        for place in self._places:
            self._by_name.setdefault(last_name(place), []).append(place)

    def find(self, old: Place) -> Place | None:
        """Return the nearest place of that name, unless another is as near."""
        if old in self._places:
            return old
        others = (new for new in self._by_name.get(last_name(old), ()) if _may_be(old, new))
        ranked = sorted((_distance(old, new), new) for new in others)
        unique = len(ranked) == 1 or (len(ranked) > 1 and ranked[0][0] < ranked[1][0])
        return ranked[0][1] if unique else None


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _may_be(old: Place, new: Place) -> bool:
    if (old[1] is None) != (new[1] is None):
        return False
    name = old[1] if old[1] and old[1] == new[1] else last_name(old)
    if _file_name(old[0]) == _file_name(new[0]):
        return old[1] == new[1] or name not in _EVERYWHERE
    return len(name) >= _DISTINCTIVE


def _distance(old: Place, new: Place) -> tuple[bool, bool, bool]:
    return old[1] != new[1], _file_name(old[0]) != _file_name(new[0]), old[0] != new[0]
