"""A route or command, and what its handler goes on to call, as a sentence or two."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

#: A file and a symbol in it.
Place = tuple[str, str]

#: A flow must reach this many functions, or it says no more than a glance at its handler would.
_MIN_CALLS, _MIN_CALLS_IN_ONE_FILE = 3, 6
_MAX_STEPS, _MAX_INNER, _MAX_ENTRIES, _MAX_DELEGATIONS = 5, 3, 3, 2


class Flow(NamedTuple):
    text: str
    #: The handler and the functions that it calls directly, as far as the text names them.
    places: list[Place]
    #: How many functions and files it reaches.
    weight: int


def describe(
    entries: Sequence[str], handler: Place, calls: Mapping[Place, Sequence[Place]]
) -> Flow | None:
    """Return None for a flow that is short, and so not worth a memory."""
    trunk = [handler]
    while len(trunk) <= _MAX_DELEGATIONS and len(onward := _onward(calls, trunk[-1], trunk)) == 1:
        trunk += onward
    steps = _chief(_onward(calls, trunk[-1], trunk), calls, _MAX_STEPS)
    named = [*trunk, *steps]
    inner = {}
    for step in steps:
        inner[step] = _chief(_onward(calls, step, named), calls, _MAX_INNER)
        named += inner[step]
    files = {path for path, _ in named}
    if len(named) <= (_MIN_CALLS if len(files) > 1 else _MIN_CALLS_IN_ONE_FILE):
        return None
    say = partial(_name, handler[0])
    if " " in handler[1]:  # an anonymous handler, named after its route
        links = [_subject(entries, "call")]
    else:
        links = [f"{_subject(entries, 'run')} `{handler[1]}` in {handler[0]}, which calls"]
    links += [f"{say(place)}, which calls" for place in trunk[1:]]
    text = " ".join([*links, _listed(list(map(say, steps)))]).removesuffix(", which calls ") + "."
    for step in [step for step in steps if inner[step]][:_MAX_INNER]:
        text += f" `{step[1]}` calls {_listed(list(map(say, inner[step])))}."
    return Flow(text, [*trunk, *steps], len(named) + len(files))


def _name(home: str, place: Place) -> str:
    """A method is told by its class, and a function from another file by that file's name."""
    path, symbol = place
    known = path == home or "." in symbol
    return f"`{symbol}`" if known else f"`{symbol}` ({'/'.join(path.split('/')[-2:])})"


def _onward(
    calls: Mapping[Place, Sequence[Place]], place: Place, named: Sequence[Place]
) -> list[Place]:
    return [callee for callee in calls.get(place, ()) if callee not in named]


def _chief(places: list[Place], calls: Mapping[Place, Sequence[Place]], limit: int) -> list[Place]:
    """Keep those that do the most, in the order in which they are called."""
    kept = sorted(places, key=lambda place: -len(calls.get(place, ())))[:limit]
    return [place for place in places if place in kept]


def _subject(entries: Sequence[str], verb: str) -> str:
    more = [f"{len(entries) - _MAX_ENTRIES} more"] if len(entries) > _MAX_ENTRIES else []
    subject = _listed([*entries[:_MAX_ENTRIES], *more])
    return f"{subject[0].upper()}{subject[1:]} {verb}{'s' * (len(entries) == 1)}"


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
