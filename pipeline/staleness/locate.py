"""Where pinned code is now, and whether it has changed on the way."""

import os
from collections.abc import Iterator, Mapping, Sequence

from omni_memory.pipeline.staleness import likeness
from omni_memory.pipeline.staleness.codemap import Code, CodeMap, name_of
from omni_memory.pipeline.staleness.history import History
from omni_memory.pipeline.staleness.pinned import Pinned
from omni_memory.schemas.index import last_name

#: Shorter code, such as a getter, is too common to be recognised in another file under a new name.
_DISTINCTIVE_LINES = 3
#: A name that more files than this define, such as `main`, says nothing of where code went.
_NAMESAKES = 20


def locate(pins: Sequence[Pinned], code: CodeMap, history: History) -> None:
    """Set each pin's `home`, `now` and `reason`."""
    code.load(path for pin in pins for path in (pin.path, pin.earlier.get("home")) if path)
    for pin in pins:
        pin.home = _home(pin, code, history)
    code.load(pin.home for pin in pins if pin.home)
    lost = [pin for pin in pins if not _settle_at_home(pin, code)]
    lookalikes = code.lookalikes({key for pin in lost for key in marks(pin)})
    for pin in lost:
        pin.now, pin.reason = next(_successors(pin, code, lookalikes), (None, "removed"))
        pin.rivals = {c.path for key in marks(pin) for c in lookalikes.get(key, [])[:_NAMESAKES]}


def marks(pin: Pinned) -> list[str]:
    """What the code would be recognised by elsewhere."""
    if not pin.fingerprint:
        return []
    return [pin.fingerprint, name_of(pin.path, pin.symbol), *([pin.body] if pin.body else [])]


def _home(pin: Pinned, code: CodeMap, history: History) -> str | None:
    """Follow git's renames of the anchor's file, or trust the last check's where that holds."""
    if code.get(pin.path) or _outside_file_set(pin):
        return pin.path
    if (known := pin.earlier.get("home")) and code.get(known):
        return str(known)
    if not known and pin.earlier.get("changed_at"):
        return None
    committed = history.fate(pin.path, pin.commit)
    if committed and os.path.lexists(os.path.join(pin.checkout.root, committed)):
        return committed
    return history.staged.get(committed or pin.path, committed)


def _outside_file_set(pin: Pinned) -> bool:
    """A folder, a link, a submodule or an ignored file, which is not read and only has to exist."""
    path = os.path.join(pin.checkout.root, pin.path)
    if pin.fingerprint and (os.path.isdir(path) or not _spelled_so(path)):
        return False
    return os.path.lexists(path)


def _spelled_so(path: str) -> bool:
    """On a file system that ignores case, a file renamed by case alone still seems to exist."""
    folder, name = os.path.split(path)
    return os.path.lexists(path) and name in os.listdir(folder)


def _settle_at_home(pin: Pinned, code: CodeMap) -> bool:
    file = code.get(pin.home) if pin.home else None
    if file is None:
        there = pin.home == pin.path
        pin.home, pin.unverified = pin.home if there else None, there and bool(pin.fingerprint)
        return there
    pin.now = code.get(file.path, pin.symbol) or file._replace(symbol=pin.symbol)
    if file.blob == pin.blob or pin.now.fingerprint == pin.fingerprint:
        return True
    if pin.symbol and not pin.now.line:
        return _settle_unlisted(pin, file, code)
    if pin.fingerprint and not _same_by_todays_parser(pin, pin.now, code):
        pin.reason = "renamed" if pin.body and pin.body == pin.now.body else "changed"
    return True


def _settle_unlisted(pin: Pinned, file: Code, code: CodeMap) -> bool:
    """The file is there but lists no such symbol, which may only mean that it cannot be parsed."""
    if not file.read:
        pin.unverified = True
        return True
    named = last_name(pin.symbol or "").encode() in code.text(file)
    if named and not pin.body and not code.has_symbols(file.path):
        pin.reason = "changed" if pin.fingerprint else None
        return True
    return False


def _same_by_todays_parser(pin: Pinned, now: Code, code: CodeMap) -> bool:
    """The same code may have been pinned by its bytes alone, or by another release."""
    if not pin.blob or pin.text is None:
        return False
    alike = likeness.skeleton(pin.text) == likeness.skeleton(code.text(now))
    return alike and pin.fingerprint_in(pin.blob, pin.path, pin.symbol) == now.fingerprint


def _successors(
    pin: Pinned, code: CodeMap, lookalikes: Mapping[str, list[Code]]
) -> Iterator[tuple[Code, str | None]]:
    """Yield what lost code may have become, likeliest first: moved, renamed, moved and changed."""
    if not pin.fingerprint:
        return

    def arrivals(key: str | None) -> Iterator[Code]:
        found = lookalikes.get(key or "", [])
        likely = (c for c in found if _plausible(pin, c, unique=len(found) == 1))
        for other in sorted(likely, key=lambda c: _distance(pin, c))[:_NAMESAKES]:
            if not pin.predates(other, code.text(other)):
                yield other

    yield from ((moved, None) for moved in arrivals(pin.fingerprint))
    yield from ((renamed, "renamed") for renamed in arrivals(pin.body))
    for other in arrivals(name_of(pin.path, pin.symbol)):
        if pin.text and likeness.resembles(pin.text, code.text(other)):
            yield other, "changed"


def _plausible(pin: Pinned, other: Code, *, unique: bool) -> bool:
    if (other.symbol is None) != (pin.symbol is None):
        return False
    if other.path == pin.home or name_of(*other[:2]) == name_of(pin.path, pin.symbol):
        return True
    lines = (other.end_line or 0) - (other.line or 0) + 1
    return unique and (other.symbol is None or lines >= _DISTINCTIVE_LINES)


def _distance(pin: Pinned, other: Code) -> tuple[bool, bool, int]:
    shared = len(set(other.path.split("/")) & set((pin.home or pin.path).split("/")))
    return other.symbol != pin.symbol, other.path != pin.home, -shared
