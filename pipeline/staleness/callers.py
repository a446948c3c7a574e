"""The weaker signal: code that is as it was pinned, but whose direct caller has changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from omni_memory.pipeline.anchors import anchor_to
from omni_memory.pipeline.staleness import likeness
from omni_memory.pipeline.staleness.codemap import Code, CodeMap
from omni_memory.pipeline.staleness.history import History
from omni_memory.pipeline.staleness.locate import locate
from omni_memory.pipeline.staleness.pinned import Pinned
from omni_memory.schemas.index import last_name

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Anchor, Caller


def inspect(pins: Sequence[Pinned], code: CodeMap, history: History) -> dict[Pinned, list[Pinned]]:
    """Return, for each unchanged symbol, those of its callers that moved or changed."""
    intact = {p: p.now for p in pins if p.now and p.now.line and p.fingerprint and not p.reason}
    recorded = {pin: pin.anchor.get("callers") or [] for pin in intact}
    code.load(caller["path"] for callers in recorded.values() for caller in callers)
    found = {
        pin: [_as_recorded(pin, caller) for caller in callers if not _unchanged(caller, code)]
        for pin, callers in recorded.items()
    }
    locate([caller for callers in found.values() for caller in callers], code, history)
    present = code.callers([now for pin, now in intact.items() if pin.commit])
    for pin, now in intact.items():
        known = {(caller["path"], caller["symbol"]) for caller in recorded[pin]}
        others = (c for c in present.get((now.path, now.symbol or ""), ()) if c[:2] not in known)
        if not first_changed(found[pin]) and (other := next(_edited(pin, others, code), None)):
            found[pin].append(other)
    return found


def first_changed(callers: Sequence[Pinned]) -> Pinned | None:
    """A caller that was only moved or renamed still calls as it did."""
    return next((caller for caller in callers if caller.reason in ("changed", "removed")), None)


def _unchanged(caller: "Caller", code: CodeMap) -> bool:
    now = code.get(caller["path"], caller["symbol"])
    return now is not None and now.fingerprint == caller["fingerprint"]


def _as_recorded(pin: Pinned, caller: "Caller") -> Pinned:
    """Complete a recorded caller from the anchor's commit, unless it was uncommitted then."""
    path, symbol = caller["path"], caller["symbol"]
    anchor: Anchor = {
        "path": path,
        "symbol": symbol,
        "fingerprint": caller["fingerprint"],
        "commit": pin.commit,
    }
    if (blob := _blob_then(pin, path)) and (outline := pin.past.outline(blob, path)):
        for then in outline.symbols:
            if (then.symbol, then.fingerprint) == (symbol, caller["fingerprint"]):
                anchor = anchor_to(path, then, outline, blob=blob, commit=pin.commit)
    return Pinned(pin.checkout, pin.past, anchor, exact=True)


def _blob_then(pin: Pinned, path: str) -> str | None:
    if path in (pin.path, pin.home) and pin.past.read(pin.blob) is not None:
        return pin.blob
    return pin.past.blob(pin.commit, path) if pin.commit else None


def _edited(pin: Pinned, callers: Iterator[Code], code: CodeMap) -> Iterator[Pinned]:
    """Compare callers that were not recorded with the anchor's commit, by their text."""
    called = last_name(pin.symbol or "").encode()
    for now in callers if pin.commit else ():
        blob = _blob_then(pin, now.path)
        content = pin.past.read(blob) if blob != now.blob else None
        if not content or called not in content:
            continue
        text = code.text(now)
        opening = likeness.heading(text, last_name(now.symbol or ""))
        then = [found for found in likeness.blocks(content, opening) if called in found.text]
        today = likeness.blocks(text, opening)
        if len(then) != 1 or len(today) != 1:
            continue
        if likeness.skeleton(then[0].text) != likeness.skeleton(today[0].text):
            anchor: Anchor = {"path": now.path, "symbol": now.symbol, "commit": pin.commit}
            anchor |= {"blob": blob, "line": then[0].line, "end_line": then[0].end_line}
            start = (now.line or 1) - 1
            shown = now._replace(line=start + today[0].line, end_line=start + today[0].end_line)
            yield replace(pin, anchor=anchor, exact=False, now=shown, reason="changed")
