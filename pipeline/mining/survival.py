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
        self._by_key: dict[object, list[Place]] = {}
        for place in self._places:
            for key in _keys(place):
                self._by_key.setdefault(key, []).append(place)

    def find(self, old: Place) -> Place | None:
        """Return the nearest place of that name, unless another is as near."""
        if old in self._places:
            return old
        others = {new for key in _keys(old) for new in self._by_key.get(key, ())}
        ranked = sorted((_distance(old, new), new) for new in others)
        unique = len(ranked) == 1 or (len(ranked) > 1 and ranked[0][0] < ranked[1][0])
        return ranked[0][1] if unique else None


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _keys(place: Place) -> list[object]:
    """Return what a place has in common with any that it may have become."""
    file, symbol, name = _file_name(place[0]), place[1], last_name(place)
    if symbol is None:
        return [(file,)]
    distinctive = [own for own in (symbol, name) if len(own) >= _DISTINCTIVE]
    return [(file, symbol if name in _EVERYWHERE else name), *distinctive]


def _distance(old: Place, new: Place) -> tuple[bool, bool, bool]:
    return old[1] != new[1], _file_name(old[0]) != _file_name(new[0]), old[0] != new[0]
