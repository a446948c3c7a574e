"""Whether two texts say the same thing, contradict each other, or neither.

Only wording is compared, never similarity. Two texts can be related only if they have the same
`subject`, so a store is searched for pairs by that key alone.
"""

from __future__ import annotations

import re
from functools import lru_cache
from hashlib import blake2b

#: Longer texts are documents: they can repeat each other, but are not read for a claim.
MAX_CLAIM = 1000

_TOKEN = (
    r"[=!<>]=+|[<>]|\bc\+\+|#\d+|(?<![\w.])-?\d+(?:[.,:_-]\d+)*|\w+(?:[./-]\w+)*|[%$€£+*/&|^~-]"
)
_REASON = r"[,(]? (?:because|since|so that|otherwise|as otherwise)\b|, (?:so|as|which)\b|[;—]| - "
_ARTICLES = {"a", "an", "the"}
_FILLER = _ARTICLES | {
    *("is", "are", "be", "was", "were", "been", "do", "does", "we", "our", "you", "please", "it"),
    *("now", "always", "must", "should", "shall", "will", "can", "may", "currently", "actually"),
    *("ever", "anymore", "still", "set", "to", "of", "exactly", "has", "have", "that"),
}
_NEGATIONS = {"not", "never", "no", "without", "avoid", "dont"}
_UNITS = {
    *("ms", "s", "sec", "second", "m", "min", "minute", "h", "hour", "day", "week", "month"),
    *("year", "millisecond", "b", "kb", "mb", "gb", "tb", "kib", "mib", "gib", "byte", "%"),
}
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
#: Words of which a statement can hold only one: choosing another contradicts it.
_ALTERNATIVES = (
    "== != === !== < > <= >=",
    "before after",
    "true false",
    "enable disable",
    "allow forbid deny reject accept disallow",
    "include exclude",
    "required optional",
    "sync async synchronous asynchronous synchronously asynchronously",
    "ascending descending",
    "inclusive exclusive",
    "public private",
    "safe unsafe",
    "mutable immutable",
    "least most",
    "above below",
    "first last",
    "oldest newest",
    "up down",
    "uppercase lowercase",
    "case-sensitive case-insensitive",
    "half-even half-up half-down",
    "tabs spaces",
    "snake_case camelcase pascalcase kebab-case",
    "npm yarn pnpm",
    "postgres postgresql mysql mariadb sqlite mongodb",
    "hourly daily nightly weekly monthly",
    "monday tuesday wednesday thursday friday saturday sunday",
)
#: Nouns that have one value, so that "the format is X" contradicts "the format is Y".
_SETTINGS = (
    "default|branch|format|encoding|timezone|zone|region|database|backend|engine|language|locale"
    "|currency|level|mode|runner|linter|formatter|manager|framework|owner|host|url|name|prefix"
    "|separator|delimiter|algorithm|license|licence|protocol|provider|version|directory|folder"
)
_CHOICE = (
    rf"\b(?:{_SETTINGS}) (?:is|=|is now|must be|should be) (\S+)$"
    r"|\bdefaults to (\S+)$|^(?:\w+ )?use (\S+) (?:for|as) "
)
#: A number after one of these says which thing is meant, and is not that thing's value.
_LABELS = {"step", "phase", "issue", "ticket", "bug", "pr", "rfc", "pep", "case", "item", "number"}
_VERBS = {"is", "are", "was", "were", "has", "have", "must", "should", "can", "will", "does", "do"}
_COMMANDS = {
    *("use", "keep", "allow", "retry", "wait", "run", "set", "limit", "require", "pin", "start"),
    *("indent", "cap", "send", "store", "support", "target", "max", "min", "always", "never", "we"),
    *("only", "at", "up", "to", "="),
}
_SYMMETRIC = {"and", "or", "nor", "==", "!=", "plus", "+"}


def _stem(word: str) -> str:
    if not word.isalpha() or len(word) < 4:
        return word
    for ending, instead in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("s", "")):
        if word.endswith(ending) and not word.endswith("ss") and len(word) > len(ending) + 1:
            word = word[: -len(ending)] + instead
            break
    return word


@lru_cache(maxsize=50_000)
def _root(word: str) -> str:
    stem = _stem(word)
    return stem.removesuffix("e") if stem.isalpha() and len(stem) > 2 else stem


_FAMILY = {_root(word): words for words in _ALTERNATIVES for word in words.split()}
_DIGITS = {word: str(n) for n, word in enumerate(_NUMBERS.split())}


class _Claim:
    """What a text asserts before it gives its reason."""

    def __init__(self, text: str) -> None:
        head = re.split(rf"{_REASON}|(?<=[a-z0-9)`])[.!] ", _plain(text), maxsplit=1)[0]
        words = [_DIGITS.get(word, word) for word in re.findall(_TOKEN, head)]
        choice = re.search(_CHOICE, " ".join(w for w in words if w not in _ARTICLES))
        chosen = choice[choice.lastindex or 0] if choice else None
        self.negated = sum(word in _NEGATIONS for word in words) % 2 == 1
        #: Its meaningful words in order, those of them that are values, and the others.
        self.words: list[str] = []
        self.values: list[str] = []
        self.about: set[str] = set()
        label = _subject_number(head, words)
        for at, (before, word) in enumerate(zip(["", *words], words, strict=False)):
            if word in _FILLER:
                continue
            root = _root(word)
            self.words.append(root)
            if _is_number(word) and at != label and not _is_label(before, word):
                self.values.append(word.replace(",", "").replace("_", "").removeprefix("v"))
            elif _is_number(before) and _stem(word) in _UNITS:
                self.values[-1:] = ["".join(self.values[-1:]) + _unit(word)]
            elif root in _FAMILY or word == chosen:
                self.values.append(root)
            elif word not in _NEGATIONS:
                self.about.add(root)


_claim = lru_cache(maxsize=256)(_Claim)


@lru_cache(maxsize=256)
def wording(text: str) -> str:
    """Return a key that texts share if they differ only in case, articles and punctuation."""
    return _key([w for w in re.findall(_TOKEN, _plain(text)) if w not in _ARTICLES] or [text])


def subject(text: str) -> str | None:
    """Return a key that a text shares with any that it could contradict."""
    about = _claim(text).about if len(text) <= MAX_CLAIM else None
    return _key(sorted(about)) if about else None


def relation(a: str, b: str) -> str | None:
    """Return "duplicate", "conflict" (another value, a negation or another order) or None."""
    if wording(a) == wording(b):
        return "duplicate"
    if max(len(a), len(b)) > MAX_CLAIM:
        return None
    one, other = _claim(a), _claim(b)
    if not one.about or one.about != other.about or len(one.values) != len(other.values):
        return None
    changed = [pair for pair in zip(one.values, other.values, strict=True) if pair[0] != pair[1]]
    turned = _swapped(*([_pivot(word) for word in claim.words] for claim in (one, other)))
    negated = one.negated != other.negated
    if turned:  # "A before B" agrees with "B after A"
        opposite = any(_FAMILY.get(x) in _ALTERNATIVES[:2] for x, _ in changed)
        return "conflict" if opposite == negated else None
    if not changed or (sorted(one.values) == sorted(other.values) and _listed(one)):
        return "conflict" if negated else None
    comparable = all(_FAMILY.get(x) == _FAMILY.get(y) or x not in _FAMILY for x, y in changed)
    return "conflict" if comparable and not one.negated and not other.negated else None


def _plain(text: str) -> str:
    text = " ".join(text.lower().replace("’", "'").split())
    for short, full in (("can't", "can not"), ("cannot", "can not"), ("won't", "will not")):
        text = text.replace(short, full)
    return text.replace("n't", " not").replace("no longer", "not").replace("from now on", "")


def _key(words: list[str]) -> str:
    return blake2b(" ".join(words).encode(errors="replace"), digest_size=8).hexdigest()


def _is_number(word: str) -> bool:
    return word.lstrip("-v")[:1].isdigit()


def _is_label(before: str, number: str) -> bool:
    is_status = len(number) == 3 and "300" <= number < "600" and before in ("on", "for", "a")
    return before in _LABELS or is_status


def _subject_number(head: str, words: list[str]) -> int | None:
    """Return where a number names the subject, as in "Queue 2 drains" or "On Node 20, use"."""
    at = next((n for n, word in enumerate(words[:-1]) if _is_number(word)), 0)
    before, after = words[:at], words[at + 1 :]
    if not at or before[-1] in _FAMILY or _stem(after[0]) in _UNITS or "=" in head or ":" in head:
        return None
    if before[0] in ("on", "for", "in", "under", "with"):
        return at if at <= 3 else None
    said = any(w in _VERBS | _COMMANDS or (n and w.endswith("s")) for n, w in enumerate(before))
    chosen = not {"required", "default", "minimum", "maximum"}.isdisjoint(after[:3])
    verb_follows = after[0] in _VERBS or after[0].endswith(("s", "ed")) or len(after) > 2
    return at if verb_follows and not said and not chosen else None


def _unit(word: str) -> str:
    stem = _stem(word)
    short = {"millisecond": "ms", "byte": "b", "sec": "s", "second": "s", "min": "m", "minute": "m"}
    return short.get(stem, {"hour": "h"}.get(stem, stem))


def _listed(claim: _Claim) -> bool:
    return not _SYMMETRIC.isdisjoint(claim.words)


def _pivot(word: str) -> str:
    return _root("before") if word == "after" else "<" if word in (">", "<=", ">=") else word


def _swapped(a: list[str], b: list[str]) -> bool:
    """Whether one is "X word Y" where the other is "Y word X", and that word gives an order."""
    if a == b or sorted(a) != sorted(b):
        return False
    start = next(n for n in range(len(a)) if a[n] != b[n])
    end = next(n for n in range(len(a), 0, -1) if a[n - 1] != b[n - 1])
    a, b = a[start:end], b[start:end]
    lefts = [n for n in range(1, len(a)) if a[:n] == b[-n:]]
    rights = [n for n in range(1, len(a)) if a[-n:] == b[:n]]
    if any(left + right == len(a) for left in lefts for right in rights):
        return False  # a clause was only moved to the front
    return any(
        (middle := a[left:-right]) == b[right:-left] and not _SYMMETRIC.issuperset(middle)
        for left in lefts
        for right in rights
    )
