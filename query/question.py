"""A query's terms, and what each is worth among the documents that it is asked of."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise, takewhile

from omni_memory.query import scoring
from omni_memory.schemas.analysis import STOP_WORDS, query_terms, stems, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from tantivy import Query

    from omni_memory.query.published import Part

#: Of a longer query only the start and the end are read, which is where a report has its point.
MAX_READ = 8000
MAX_TERMS = 48
#: The first of several lines is a title.
TITLE_WEIGHT = 2.5
_TITLE_TERMS = 20
_REPEAT_SATURATION = 1.5
_VARIANT_LENGTH = 4
_VARIANTS = 4
_COMPLETIONS = 24
#: Words that open a question and are not its subject: "what should I know before changing …".
_OPENING = STOP_WORDS | {"anything", "aware", "caveats", "gotchas", "know", "pitfalls", "please"}
#: These may well be a subject, so they count only after one of the given words, or at the start.
_OPENING_AFTER = {
    **dict.fromkeys(("changing", "editing", "modifying", "touching"), ("before",)),
    **dict.fromkeys(("describe", "explain", "tell"), ("", "please", "you")),
    "need": ("i", "we"),
}
#: The last word of a question that asks how or where: "how does … work".
_CLOSING = frozenset(("work", "works", "handled", "implemented"))


class Question:
    """With `prefix`, the last word is taken to be unfinished."""

    def __init__(self, text: str, *, prefix: bool = False) -> None:
        if len(text) > MAX_READ:
            text = f"{text[: MAX_READ * 3 // 4]}\n{text[-MAX_READ // 4 :]}"
        self.text = text.strip()
        title, _, rest = self.text.partition("\n")
        asked = self.text if rest or prefix else subject(self.text)
        leading = set(query_terms(title)[:_TITLE_TERMS]) if rest else set()
        self.terms = query_terms(asked)
        self.emphasis = {
            term: _repeated(count) * (TITLE_WEIGHT if term in leading else 1)
            for term, count in Counter(self.terms).items()
        }
        parts = self.emphasis.keys() & query_terms(asked, joined=False)
        #: The terms that a memory needs in order to have every word.
        self.required = parts or set(self.emphasis)
        self.unfinished: tuple[str, str] | None = None
        if prefix and text[-1:].isalnum() and (last := words(text.split()[-1], joined=False)[-1:]):
            self.unfinished = (stems(last)[0], last[0])
            self.emphasis.setdefault(self.unfinished[0], 1)


class Lookup:
    """A question weighed against one part of the index, and the terms of any documents besides."""

    def __init__(
        self, question: Question, part: Part | None, besides: Sequence[str] = (), loose: bool = True
    ) -> None:
        self.question, self._part = question, part
        self._extra = Counter(term for terms in besides for term in set(terms.split()))
        self.total = len(besides) + (part.searcher.num_docs - 1 if part else 0)
        self._holders: dict[str, int] = {}
        self._specificity = {
            term: scoring.specificity(self.holders(term), self.total) for term in question.emphasis
        }
        self._asked = sum(self._specificity[term] for term in sorted(question.required))
        #: For each term to look for: the terms of the question that it stands for, with a weight.
        self.forms: dict[str, list[tuple[str, float]]] = {}
        #: For a term that no document has, the longer ones that stand in: `oauth2` for `oauth`.
        self._fuller: dict[str, list[str]] = {}
        loose = loose and len(question.emphasis) <= MAX_TERMS
        for term in self._telling():
            for form, share in self._forms(term, loose).items():
                rarity = min(self.rarity(term), self.rarity(form)) ** scoring.RARITY_POWER
                weight = share * rarity * question.emphasis[term]
                self.forms.setdefault(form, []).append((term, weight))
                if not self.holders(term) and form.startswith(term):
                    self._fuller.setdefault(term, []).append(form)

    def holders(self, term: str) -> int:
        if term not in self._holders:
            indexed = self._part.frequency(term) if self._part else 0
            self._holders[term] = indexed + self._extra[term]
        return self._holders[term]

    def rarity(self, term: str) -> float:
        return scoring.rarity(self.holders(term), self.total)

    def foreign(self) -> float:
        """Return the share of the question's words that no document has in any form."""
        known = {term for meant in self.forms.values() for term, _ in meant}
        absent = [t for t in self.question.required if t not in known and not self.holders(t)]
        return len(absent) / (len(self.question.required) or 1)

    def pairs(self) -> dict[tuple[str, str], float]:
        """Return the terms that follow each other, in sorted order, with the commoner's rarity."""
        return {
            (min(pair), max(pair)): min(map(self.rarity, pair)) ** scoring.RARITY_POWER
            for pair in pairwise(self.question.terms)
            if pair[0] != pair[1] and all(term in self.forms for term in pair)
        }

    def terms(self) -> list[Query]:
        """Return a query for each of the forms. The index weighs them by rarity itself."""
        assert self._part
        return [
            self._part.term(form, max(weight for _, weight in meant) / self.rarity(form))
            for form, meant in self.forms.items()
        ]

    def overlap(self, counts: Mapping[str, float]) -> tuple[float, float]:
        """Return the share of the question that a text covers, and its worth as evidence."""
        shared = [(worth, counts[t]) for t, worth in self._specificity.items() if t in counts]
        for forms in self._fuller.values():
            if form := next((form for form in forms if form in counts), None):
                shared.append((scoring.specificity(self.holders(form), self.total), counts[form]))
        prominent = sum(worth * scoring.prominence(count) for worth, count in shared)
        covered = sum(worth for worth, _ in shared)
        return covered / (self._asked or 1), scoring.evidence(prominent, self._asked)

    def _telling(self) -> list[str]:
        emphasis = self.question.emphasis
        if len(emphasis) <= MAX_TERMS:
            return list(emphasis)
        known = [term for term in emphasis if self.holders(term)]
        return sorted(known, key=lambda term: -emphasis[term] * self.rarity(term))[:MAX_TERMS]

    def _forms(self, term: str, loose: bool) -> dict[str, float]:
        forms = {}
        if loose and len(term) >= _VARIANT_LENGTH and term.isalpha():
            shorter = [term[:n] for n in range(_VARIANT_LENGTH, len(term))][-_VARIANTS:]
            longer = self._starting(term, _VARIANTS)
            forms = dict.fromkeys(shorter + longer, scoring.VARIANT_WEIGHT)
        if self.question.unfinished and self.question.unfinished[0] == term:
            forms |= dict.fromkeys(self._starting(self.question.unfinished[1], _COMPLETIONS), 0.9)
        return {form: share for form, share in (forms | {term: 1.0}).items() if self.holders(form)}

    def _starting(self, start: str, limit: int) -> list[str]:
        """Return the commonest terms that start in some way."""
        found = Counter({t: count for t, count in self._extra.items() if t.startswith(start)})
        if self._part:
            found.update(dict(self._part.searcher.terms_with_prefix("terms", start, None, limit)))
        return sorted(found, key=lambda term: (-found[term], term))[:limit]


def subject(text: str) -> str:
    """Return a question less the words that only make it one, unless nothing else is left."""
    typed = text.split()
    plain = [word.strip("?.,:!").lower().removesuffix("'s") for word in typed]
    opening = [word for _, word in takewhile(_opens, pairwise(["", *plain]))]
    if STOP_WORDS.isdisjoint(opening):  # "explain analyze" is a subject
        return text
    closed = plain[-1] in _CLOSING and ("how" in opening or "where" in opening)
    return " ".join(typed[len(opening) : -1 if closed else None]) or text


def _opens(pair: tuple[str, str]) -> bool:
    before, word = pair
    return word in _OPENING or before in _OPENING_AFTER.get(word, ())


def _repeated(count: int) -> float:
    return count * (_REPEAT_SATURATION + 1) / (count + _REPEAT_SATURATION)
