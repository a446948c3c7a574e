"""Ranking: candidates are gathered by words, code and meaning, and their parts are added up."""

from __future__ import annotations

from datetime import date

from omni_memory.query import scoring
from omni_memory.query.candidates import Candidates
from omni_memory.query.nearness import Nearness, being_edited
from omni_memory.query.question import Question
from omni_memory.query.reach import Reach
from omni_memory.workspace import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from typing import Protocol

    from omni_memory.query.candidates import Hit
    from omni_memory.query.question import Lookup
    from omni_memory.query.reader import Reader
    from omni_memory.query.where import Where
    from omni_memory.schemas.memory import Memory

    class Meaning(Protocol):
        """A query as the models read it. This layer is handed one, and never loads a model."""

        def nearest(self, limit: int) -> list[str]:
            """Return the hashes of the published texts that are most like it, best first."""

        def similarities(self, texts: Sequence[str]) -> list[tuple[float, float] | None]:
            """Return each text's cosine, and that cosine apart from what all memories share.

            A text has None where they would take too long to work out.
            """

        def refinements(self, texts: Sequence[str]) -> list[float]:
            """Read a few texts closely, and return what to add to the score of each."""

    Encoder = Callable[[Lookup], Meaning]

SHORTLIST = 40
#: The memories that the models read closely.
REFINED = 12
#: What is left of a file's strength for each further memory that is reached through it.
NEXT_IN_FILE = 0.6
_NEAREST_TEXTS = 200
#: Once a memory covers this much of the query, code could add next to nothing.
_ANSWERED = 0.9


def rank(
    found: Candidates,
    limit: int,
    files: Sequence[str] = (),
    encoder: Encoder | None = None,
    exclude: Collection[str] = (),
) -> list[Hit]:
    """Return at least `limit` memories if there are as many, best first, whether they fit or not.

    `files` bring their own memories, less those in `exclude`; the files being edited only order.
    """
    reader, question = found.reader, found.lookup.question
    found.by_words(max(SHORTLIST if encoder else 0, 3 * limit))
    _score_words(found)
    coverage = max((hit.coverage for hit in found.hits), default=0)
    reach = Reach(question, reader.publication.part("code") if coverage < _ANSWERED else None)
    weight = scoring.code_weight(coverage, reach.confidence)
    found.by_code(reach, weight)
    matched = [hit.memory for hit in found.hits] if question.text else None
    in_hand = files or being_edited(reader, matched)
    nearness = Nearness(reader, in_hand, callees=bool(question.emphasis) or not files)
    if files or not question.text:
        found.by_files(nearness, 2 * limit, exclude)
    _score_words(found)
    meaning = encoder(found.lookup) if encoder and not _exact(found) else None
    if meaning:
        found.by_texts(meaning.nearest(max(_NEAREST_TEXTS, 2 * limit)), max(SHORTLIST // 2, limit))
        _score_words(found)
        _score_meaning(found.hits, meaning)
    for hit in found.hits:
        hit.parts["near"] = scoring.NEAR_WEIGHT * nearness.of(hit.memory)
        hit.placed = bool(hit.parts["near"] and (files or not question.text))
    _score_code(found.hits, reach, weight)
    hits = _ordered(_with_standing([hit for hit in found.hits if _related(hit)]))
    if meaning:
        _refine(hits[:REFINED], meaning)
    return _newer_rival_first(_ordered(hits))


def search(reader: Reader, text: str, limit: int, where: Where, prefix: bool) -> list[Memory]:
    """Rank by words and standing alone."""
    found = Candidates(reader, Question(text, prefix=prefix), where)
    found.by_words(max(SHORTLIST // 2, limit))
    _score_words(found)
    hits = _ordered(_with_standing([hit for hit in found.hits if hit.parts["words"]]))
    return [reader.settled(hit.memory, where) for hit in hits[:limit]]


def _score_words(found: Candidates) -> None:
    lookup, header = found.lookup, found.index.header if found.index else {}
    pairs, familiarity = lookup.pairs(), scoring.familiarity(lookup.foreign(), lookup.total)
    new = [(hit, len(hit.memory.text.encode())) for hit in found.hits if hit.bm25f is None]
    average = header.get("average_bytes") or sum(size for _, size in new) / (len(new) or 1) or 1
    for hit, size in new:
        counts = scoring.frequencies(hit.terms, lookup.forms, size / average)
        together = scoring.closeness(hit.terms, pairs) if len(counts) > 1 else 0
        hit.bm25f = scoring.bm25f(counts, lookup.forms) + together
        hit.coverage, evidence = lookup.overlap(counts)
        hit.evidence = familiarity * evidence
        hit.complete = bool(counts) and lookup.question.required.issubset(hit.terms.split())
    best = max((hit.bm25f or 0 for hit in found.hits), default=0) or 1
    for hit in found.hits:
        hit.parts["words"] = (hit.bm25f or 0) / best


def _score_code(hits: Sequence[Hit], reach: Reach, weight: float) -> None:
    reached = [(*reach.of(hit.memory), hit) for hit in _ordered(hits)] if reach.files else []
    earlier: dict[str, int] = {}
    for strength, path, hit in sorted(reached, key=lambda row: -weight * row[0] - row[2].score):
        earlier[path] = earlier.get(path, -1) + 1
        hit.parts["code"] = weight * strength * NEXT_IN_FILE ** earlier[path]
        hit.placed = hit.placed or reach.surely(hit.memory)


def _score_meaning(hits: Sequence[Hit], meaning: Meaning) -> None:
    hits = _ordered(hits)
    found = meaning.similarities([hit.memory.text for hit in hits])
    least = min((alike[1] for alike in found if alike), default=0)
    for hit, alike in zip(hits, found, strict=True):
        hit.similarity, distinctive = alike or (None, least)
        hit.parts["meaning"] = scoring.MEANING_WEIGHT * max(distinctive, 0)


def _refine(hits: Sequence[Hit], meaning: Meaning) -> None:
    """Reorder the best few among themselves: the least of them gains nothing."""
    gains = meaning.refinements([hit.memory.text for hit in hits])
    for hit, gain in zip(hits, gains, strict=True):
        hit.parts["rerank"] = gain - min(gains)


def _exact(found: Candidates) -> bool:
    """Whether the best match holds a query of several words, or an identifier, as it was typed."""
    question = found.lookup.question
    if len(question.emphasis) < 2 or not found.hits:
        return not question.emphasis
    best = max(found.hits, key=lambda hit: hit.score)
    return best.complete and folded(question.text) in folded(best.memory.text)


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _related(hit: Hit) -> bool:
    return hit.placed or max(hit.parts["words"], hit.parts["code"], hit.similarity or 0) > 0


def _with_standing(hits: list[Hit]) -> list[Hit]:
    today = date.fromisoformat(clock.stamp()[:10])
    for hit in hits:
        memory = hit.memory
        renewed = max(memory.created_at, memory.updated_at or "", memory.last_used_at or "")
        age = (today - date.fromisoformat(renewed[:10])).days if renewed else 0
        hit.parts |= scoring.standing(memory, age)
    return hits


def _ordered(hits: Sequence[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda h: (-round(h.score, 9), -h.created, h.memory.id))


def _newer_rival_first(hits: list[Hit]) -> list[Hit]:
    """Of two that contradict each other and answer as much of the query, the newer comes first."""
    for n in range(len(hits)):
        if rivals := set(hits[n].memory.conflicts):
            later = (k for k in range(n, len(hits)) if hits[k].memory.id in rivals)
            equals = [k for k in later if hits[k].coverage >= hits[n].coverage]
            newest = max([n, *equals], key=lambda k: hits[k].created)
            hits.insert(n, hits.pop(newest))
    return hits
