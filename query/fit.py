"""The cut-off: which ranked memories are worth showing. Silence beats noise."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from omni_memory.query.candidates import Hit
    from omni_memory.query.question import Lookup

#: A memory fits with this much `scoring.evidence` from its words, or this cosine from a model.
EVIDENCE = 0.65
SIMILARITY = 0.42
#: Where a model was asked, a little less evidence will do, unless it finds the texts unrelated.
CONFIRMED_EVIDENCE = 0.55
UNRELATED = 0.18
#: The least share of the best score that a fitting memory has.
RELATIVE = 0.55
#: A search is about something else if this share of its words occurs in no memory.
FOREIGN = 0.6
#: Among fewer memories than this, most words occur in none.
TELLING_STORE = 50
#: The cosine at which a search lists a memory that shares no word with it.
LISTED = 0.3


def fitting(hits: Sequence[Hit]) -> list[Hit]:
    """Keep what a slice may hold. A memory that has every word of the query always stays."""
    # A reminder has its own time, at which the briefing shows it.
    good = [h for h in hits if _fits(h) and (h.complete or h.memory.kind != "reminder")]
    floor = RELATIVE * max((hit.score for hit in good), default=0)
    return [hit for hit in good if hit.complete or _given(hit) or hit.score >= floor]


def plausible(hits: Sequence[Hit], lookup: Lookup) -> list[Hit]:
    """Keep what a search may list, which is more: whoever searches can judge for themselves."""
    alike = [hit for hit in hits if _fits(hit) or (hit.similarity or 0) >= LISTED]
    if not alike and lookup.total >= TELLING_STORE and lookup.foreign() >= FOREIGN:
        return []
    return [hit for hit in hits if hit.parts["words"] or hit.parts["code"] or hit in alike]


def _fits(hit: Hit) -> bool:
    if hit.complete or hit.placed:
        return True
    if hit.similarity is None:
        return hit.evidence >= EVIDENCE
    confirmed = hit.evidence >= CONFIRMED_EVIDENCE and hit.similarity >= UNRELATED
    return confirmed or hit.similarity >= SIMILARITY


def _given(hit: Hit) -> bool:
    return hit.placed and bool(hit.parts["near"])
