"""The parts of a score, as pure functions. The best match by words is worth 1, and parts add up."""

from __future__ import annotations

from math import log, log2, sqrt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from omni_memory.schemas.memory import Memory

# BM25F. The weights are for `schemas.index.SECTIONS`: prose, symbol, file, tag and evidence.
SECTION_WEIGHTS = (1.0, 3.0, 1.0, 2.0, 0.5)
SATURATION = 1.1
LENGTH_NORMALISATION = 0.68
#: What a term is worth for being there at all, however long the text.
PRESENCE = 0.03
#: A memory opens with its subject, so its first terms count for more.
LEAD_TERMS = 12
LEAD_WEIGHT = 0.9
#: A term that starts with the query's, or that the query's starts with: `config`, `configur`.
VARIANT_WEIGHT = 0.6
RARITY_POWER = 1.25
#: Terms that follow each other in the query, and lie within a few of each other in the text.
PAIR_WEIGHT = 0.12
PAIR_SPAN = 3

CODE_WEIGHT = 3.0
NEAR_WEIGHT = 0.3
MEANING_WEIGHT = 1.7

KIND_WEIGHTS = {
    "decision": 0.12,
    "lesson": 0.12,
    "constraint": 0.1,
    "gotcha": 0.1,
    "error_pattern": 0.04,
    "preference": 0.04,
    "task_completion": -0.05,
    "checkpoint": -0.05,
    "summary": -0.1,
}
FRESHNESS_WEIGHTS = {"stale": -0.08, "unverified": -0.02}
AGE_WEIGHT = -0.1
HALF_LIFE_DAYS = 730
CITATION_WEIGHT = 0.04
MAX_CITATIONS = 15

#: In a small store every word is rare. Counting these as well keeps `evidence` on one scale.
UNSEEN_MEMORIES = 300
#: What evidence loses if a large store knows none of the query's words.
FOREIGN_DOUBT = 0.6


def rarity(holders: int, total: int) -> float:
    """The inverse document frequency of a term."""
    return log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def specificity(holders: int, total: int) -> float:
    """How much a term says: 1 if a single memory has it, and less the more do.

    One that none has says up to 2, since the larger the store, the surer that it is foreign to it.
    """
    seen = total + UNSEEN_MEMORIES
    return rarity(holders, seen) / rarity(1, seen) if holders else 1 + total / seen


def frequencies(terms: str, wanted: Mapping[str, object], length: float) -> dict[str, float]:
    """Count the wanted terms over a document's sections. `length` is 1 for average prose."""
    found: dict[str, float] = {}
    for n, (section, weight) in enumerate(zip(terms.split("\t"), SECTION_WEIGHTS, strict=False)):
        every = section.split()
        size = length if n == 0 else max(1, len(every) / LEAD_TERMS / 2)
        each = weight / (1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * size)
        for term in wanted.keys() & every:
            leading = every[:LEAD_TERMS].count(term) if n == 0 else 0
            found[term] = found.get(term, 0) + each * (every.count(term) + LEAD_WEIGHT * leading)
    return found


def bm25f(counts: Mapping[str, float], forms: Mapping[str, Sequence[tuple[str, float]]]) -> float:
    """`forms` gives, for each term of a document, the query terms it stands for and its weight."""
    best: dict[str, float] = {}
    for form, count in counts.items():
        for term, weight in forms[form]:
            best[term] = max(best.get(term, 0), weight * (count / (count + SATURATION) + PRESENCE))
    return sum(sorted(best.values()))


def closeness(terms: str, pairs: Mapping[tuple[str, str], float]) -> float:
    """Add up the pairs of a query's terms that stand together in a memory's prose."""
    wanted = {term for pair in pairs for term in pair}
    spots = [(n, term) for n, term in enumerate(terms.partition("\t")[0].split()) if term in wanted]
    together = {
        (min(one, other), max(one, other))
        for k, (n, one) in enumerate(spots)
        for later, other in spots[k + 1 : k + 1 + PAIR_SPAN]
        if later - n <= PAIR_SPAN
    }
    return PAIR_WEIGHT * sum(sorted(pairs[pair] for pair in together & pairs.keys()))


def prominence(count: float) -> float:
    """How far a text is about a term: 1 for a mention in average prose, less in a long one."""
    return min(1, 2 * count / (count + 1))


def evidence(matched: float, asked: float) -> float:
    """How surely shared words mean a shared subject, given the `specificity` of each side.

    A long query shares more words by chance, but needs a smaller share of them to be meant.
    """
    return matched / sqrt(max(asked, 1))


def familiarity(foreign: float, total: int) -> float:
    """What is left of evidence when a share of the query's words occurs in no memory."""
    return 1 - FOREIGN_DOUBT * foreign * total / (total + UNSEEN_MEMORIES)


def code_weight(coverage: float, confidence: float) -> float:
    """Code matters as far as no memory has the query's own words, and the code does match."""
    return CODE_WEIGHT * (1 - min(coverage, 1)) ** 2 * min(confidence, 1) ** 2


def standing(memory: Memory, age_days: int) -> dict[str, float]:
    """Return the parts that do not depend on the query. A locked memory never decays."""
    decay = 0 if memory.locked else 1 - 0.5 ** (max(age_days, 0) / HALF_LIFE_DAYS)
    return {
        "kind": KIND_WEIGHTS.get(memory.kind, 0.0),
        "freshness": FRESHNESS_WEIGHTS.get(memory.freshness, 0.0),
        "age": AGE_WEIGHT * decay,
        "citations": CITATION_WEIGHT * log2(1 + min(memory.uses, MAX_CITATIONS)),
    }
