"""Text into search terms, the same way for memories, code and queries."""

from __future__ import annotations

import re
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

#: Longer runs are hashes or encoded data, which their start identifies well enough.
MAX_TERM = 64

_WORD = r"\w+"
_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
#: Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Hangul: words are not set apart, or not well.
_UNSPACED = (
    (0x0E00, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)
_STOP_TEXT = """a about again all also am an and any are as at be because been before being but by
can could d did do does doing don for from had has have having he her here hers him his how i if in
into is it its just ll m me more most my no nor not of on once or other our re s she should so some
such t than that the their them then there these they this those to too us ve very was we were what
when where which while who whom why will with would you your"""
STOP_WORDS = frozenset(_STOP_TEXT.split())
#: English forms that the stemmer cannot undo, each after its plain form.
_IRREGULAR_TEXT = """become became, begin began begun, bind bound, break broke broken,
bring brought, build built, buy bought, catch caught, child children, choose chose chosen,
come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden,
hold held, index indices, keep kept, know knew known, lead led, learn learnt, lose lost, make made,
matrix matrices, mean meant, meet met, override overrode overridden,
overwrite overwrote overwritten, pay paid, rebuild rebuilt, rewrite rewrote rewritten, run ran,
say said, see saw seen, sell sold, send sent, show shown, sleep slept, speak spoke spoken,
spend spent, stick stuck, take took taken, teach taught, tell told, think thought,
throw threw thrown, undo undid undone, wake woke, win won, write wrote written"""
_PLAIN = {
    form: forms[0] for forms in map(str.split, _IRREGULAR_TEXT.split(",")) for form in forms[1:]
}


def terms(text: str) -> list[str]:
    """Return stemmed terms in order. `safeJoin` and `safe_join` give `safe join safejoin`."""
    return stems(words(text))


def query_terms(text: str, *, joined: bool = True) -> list[str]:
    """As `terms`, less the words that say nothing, unless there are no others."""
    every = words(text, joined=joined)
    return stems([word for word in every if word not in STOP_WORDS] or every)


def words(text: str, *, joined: bool = True) -> list[str]:
    """Return folded words, not yet stemmed: an identifier's parts and, if `joined`, its whole."""
    found: list[str] = []
    for word in re.findall(_WORD, text) if text.isascii() else _foreign_words(text):
        if not word.isascii():
            found += _foreign_parts(word)
        elif word.isalpha() and (word.islower() or word.istitle()):
            found.append(word.lower()[:MAX_TERM])
        else:
            parts = [part.lower()[:MAX_TERM] for part in re.findall(_PART, word)]
            found += [*parts, "".join(parts)[:MAX_TERM]] if joined and len(parts) > 1 else parts
    return found


def stems(folded: list[str]) -> list[str]:
    return _stemmer().analyze(" ".join(map(_PLAIN.get, folded, folded)))


@cache
def _stemmer() -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer("english")).build()


def _foreign_words(text: str) -> list[str]:
    """Split where letters end, and where a script without spaces starts or ends."""
    from unicodedata import category, normalize

    table: dict[int, str | None] = {}
    for char in set(text := normalize("NFKD", text)):
        if 0x300 <= ord(char) < 0x370:
            table[ord(char)] = None
        elif not char.isalnum() and char != "_" and category(char)[0] != "M":
            table[ord(char)] = " "
    chunks = normalize("NFC", text.translate(table)).split()
    return [run for chunk in chunks for run in ([chunk] if chunk.isascii() else _runs(chunk))]


def _runs(chunk: str) -> list[str]:
    from itertools import groupby

    return ["".join(run) for _, run in groupby(chunk, _unspaced)]


def _foreign_parts(word: str) -> list[str]:
    if _unspaced(word[0]):
        pairs = [word[n : n + 2] for n in range(len(word) - 1)]
        ideographs = [char for char in word if char >= "\u3400" and not "\uac00" <= char < "\uf900"]
        return pairs + ideographs or [word]
    plain = word.casefold().translate(str.maketrans("øłđı", "oldi")).replace("\u0307", "")
    return [part[:MAX_TERM] for part in plain.split("_") if part]


def _unspaced(char: str) -> bool:
    return any(first <= ord(char) <= last for first, last in _UNSPACED)
