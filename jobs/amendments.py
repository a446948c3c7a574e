"""Joining a rule to the later chat that changed it. Both stay active, and are served together."""

from omni_memory.pipeline.chats.wording import AMENDS, has, share, terms
from omni_memory.pipeline.drafts import Drafts, place_of, subject_words
from omni_memory.pipeline.prose import sentences
from omni_memory.pipeline.statements import relation
from omni_memory.schemas.memory import Memory

_KINDS = ("decision", "constraint", "preference", "fact")
_CANDIDATES = 10
#: The share of its words that an amendment has in common with its rule: when they are anchored
#: to the same code or it names the rule, and otherwise or when nobody called it an amendment.
_SAME_CODE = 0.15
_ELSEWHERE = 0.35
_MIN_SHARED = 2
#: Metadata that marks an amendment, so that a rule which is captured after it still finds it.
_MARK = "amendment"


def link(drafts: Drafts, memory: Memory, *, announced: bool) -> bool:
    """Link a memory to the rule that it amends, or to its amendment. Returns whether it did."""
    if memory.kind not in _KINDS:
        return False
    if announced and not memory.metadata.get(_MARK):
        memory = memory.replace(metadata=memory.metadata | {_MARK: True})
        drafts.judge("revised", memory, metadata=memory.metadata)
    pairs = [
        (memory, other) if other.created_at <= memory.created_at else (other, memory)
        for other in _candidates(drafts, memory)
    ]
    pairs = [(new, old) for new, old in pairs if new is memory or not _amends(new)]
    fitting = [(fit, new, old) for new, old in pairs if (fit := _fit(new, old))]
    if not fitting:
        return False
    _, new, old = max(fitting, key=lambda found: (found[0], found[2].created_at))
    for one, other, name in ((new, old, "amends"), (old, new, "amended_by")):
        joined = {"links": [{"id": other.id, "relation": name}], "compatible": [other.id]}
        drafts.judge("linked", one, add=joined, remove={"conflicts": [other.id]})
    if old.anchors and not new.anchors:
        drafts.anchor(new, [{"path": a["path"], "symbol": a["symbol"]} for a in old.anchors])
    return True


def _candidates(drafts: Drafts, memory: Memory) -> list[Memory]:
    """Return the rules in view that were not settled in the same chat."""
    found = drafts.reader.search(_wording(memory), limit=_CANDIDATES)
    for anchor in memory.anchors:
        found += drafts.reader.anchored(anchor["path"], anchor["symbol"], limit=_CANDIDATES)
    chats = {source["ref"] for source in memory.sources}
    return [
        other
        for other in {
            m.id: drafts.changed.get(m.id, m) for m in (*found, *drafts.latest())
        }.values()
        if other.kind in _KINDS and other.status == "active" and other.origin != "mined"
        if other.branch_id == memory.branch_id or drafts.reader.serves(other)
        if chats.isdisjoint(source["ref"] for source in other.sources)
    ]


def _amends(memory: Memory) -> bool:
    return any(link["relation"] == "amends" for link in memory.links)


def _fit(new: Memory, old: Memory) -> float:
    """Return how surely the newer one changes the older, or 0 if it does not."""
    places = [set(map(place_of, memory.anchors)) for memory in (new, old)]
    shared = places[0] & places[1]
    if new.metadata.get(_MARK):
        elsewhere = all(places) and not shared
        pointed = shared or (not elsewhere and _names(new, old))
        least = _SAME_CODE if pointed else _ELSEWHERE * (2 if elsewhere else 1)
    elif any(symbol for _, symbol in shared) and new.kind == old.kind == "decision":
        least = _ELSEWHERE
    else:
        return 0
    fewer, more = sorted((subject_words(_wording(m)) for m in (new, old)), key=len)
    overlap = share(fewer, more)
    if len(fewer & more) < _MIN_SHARED or overlap < least:
        return 0
    # A plain contradiction that nobody announced is a conflict, for a person to settle.
    apart = ("duplicate",) if new.metadata.get(_MARK) else ("duplicate", "conflict")
    return 0 if relation(new.text, old.text) in apart else overlap + bool(shared)


def _names(new: Memory, old: Memory) -> bool:
    """Whether the sentence that announces a change names the old rule's subject."""
    announcing = " ".join(s for s in sentences(_wording(new)) if has(AMENDS, s))
    return len(terms(announcing) & subject_words(_wording(old))) >= _MIN_SHARED


def _wording(memory: Memory) -> str:
    return " ".join([memory.text, *(source.get("quote") or "" for source in memory.sources[:1])])
