"""Naming topics by the words that set them apart, and keeping the names that they had."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from omni_memory.schemas.analysis import STOP_WORDS, stems

NAME_WORDS = 3
_SAMPLE = 300
_PLAIN_TEXT = """actually add added after allow allows already always another avoid call called
calls case cases change changed changes code com commit could each ensure etc even first fix fixed
fixes function get gets github however https instead issue keep less like longer make makes many may
might must need needed needs never new non now one only order org otherwise out pass patch possible
previously rather really remove same see self set since src still sure take thus try two use used
uses using via want way well whether without work works"""
_PLAIN = STOP_WORDS | frozenset(_PLAIN_TEXT.split())


def name_topics(
    texts: Sequence[Sequence[str]], before: Sequence[Sequence[str | None]]
) -> list[str]:
    """Name each topic, given its members' texts and the topics that those were in."""
    kept = _inherited(before)
    counts = [_word_shares(own) for own in texts]
    overall = Counter[str]()
    for shares in counts:
        overall.update(shares)
    names: list[str] = []
    for name, shares in zip(kept, counts, strict=True):
        names.append(name or _fresh(shares, overall, len(counts), {*kept, *names}))
    return names


def _inherited(before: Sequence[Sequence[str | None]]) -> list[str | None]:
    """A topic keeps an old name if it has most of that topic, and little of any others."""
    sizes = Counter(name for names in before for name in names)
    kept: list[str | None] = []
    for names in before:
        old = Counter(name for name in names if name)
        name, count = old.most_common(1)[0] if old else (None, 0)
        same = count * 2 > max(sizes[name], old.total()) and count * 4 > len(names)
        kept.append(name if same else None)
    return kept


def _word_shares(texts: Sequence[str]) -> dict[str, float]:
    """Return the share of the texts that has each word."""
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    found = (
        set(re.findall(r"[^\W\d_]{3,40}+(?!'t)", text[:1000].lower())) - _PLAIN for text in sample
    )
    counts = Counter(word for words in found for word in words)
    return {word: count / len(sample) for word, count in counts.items()}


def _fresh(
    shares: dict[str, float], overall: Counter[str], topics: int, taken: set[str | None]
) -> str:
    def weight(word: str) -> tuple[float, int, str]:
        return (
            -shares[word] * math.log(0.5 + topics * shares[word] / overall[word]),
            -len(word),
            word,
        )

    by_stem: dict[str, str] = {}
    for word in sorted(shares, key=weight)[:20]:
        by_stem.setdefault("".join(stems([word])), word)
    words = list(by_stem.values()) or ["other"]
    names = [", ".join(words[:count]) for count in range(NAME_WORDS, NAME_WORDS + 3)]
    names += [f"{names[0]} {number}" for number in range(2, topics + 2)]
    return next(name for name in names if name not in taken)
