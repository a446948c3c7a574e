"""The cut-off: which ranked memories are worth showing. Silence beats noise."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from omni_memory.query.candidates import Hit

#: A memory fits with this much `scoring.evidence` from its words, or this cosine from a model.
EVIDENCE = 0.8
SIMILARITY = 0.45
#: Shared words are chance if a model finds the two texts less alike than this.
UNRELATED = 0.2
#: The least share of the best score that a fitting memory has.
RELATIVE = 0.55
#: Somebody who searches can judge for themselves, so this share of the above will do there.
LENIENCE = 0.6


def fitting(hits: Sequence[Hit]) -> list[Hit]:
    """Keep what a slice may hold. A memory that has every word of the query always stays."""
    # A reminder has its own time, at which the briefing shows it.
    good = [h for h in hits if _fits(h, 1) and (h.complete or h.memory.kind != "reminder")]
    floor = RELATIVE * max((hit.score for hit in good), default=0)
    return [hit for hit in good if hit.complete or _given(hit) or hit.score >= floor]


def plausible(hits: Sequence[Hit]) -> list[Hit]:
    """Keep what a search may list: nothing, unless one memory comes near to fitting."""
    if not any(_fits(hit, LENIENCE) for hit in hits):
        return []
    return [hit for hit in hits if hit.parts["words"] or hit.parts["code"] or _fits(hit, LENIENCE)]


def _fits(hit: Hit, share: float) -> bool:
    if hit.complete or hit.placed:
        return True
    if hit.similarity is None:
        return hit.evidence >= share * EVIDENCE
    by_words = hit.evidence >= share * EVIDENCE and hit.similarity >= share * UNRELATED
    return by_words or hit.similarity >= share * SIMILARITY


def _given(hit: Hit) -> bool:
    return hit.placed and bool(hit.parts["near"])
