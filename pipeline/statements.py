"""Whether two texts say the same thing, contradict each other, or neither.

Only wording is compared, never similarity. Two texts can be related only if they have the same
`subject`, so a store is searched for pairs by that key alone.
"""

from __future__ import annotations

import re
from functools import lru_cache
from hashlib import blake2b

from omni_memory.pipeline import vocabulary

#: Longer texts are documents: they can repeat each other, but are not read for a claim.
MAX_CLAIM = 1000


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


_FAMILY = {_root(word): words for words in vocabulary.ALTERNATIVES for word in words.split()}
_DIGITS = {word: str(n) for n, word in enumerate(vocabulary.NUMBERS.split())}
_DIGITS |= {word: f"{n}0" for n, word in enumerate(vocabulary.TENS.split(), 2)}


class _Claim:
    """What one clause asserts."""

    def __init__(self, head: str) -> None:
        head = _reworded(head)
        words = [_DIGITS.get(word, word) for word in re.findall(vocabulary.TOKEN, head)]
        chosen = _chosen(head, " ".join(w for w in words if w not in vocabulary.ARTICLES))
        self.text = head
        self.negated = sum(word in vocabulary.NEGATIONS for word in words) % 2 == 1
        #: Its meaningful words in order, those of them that are values, and the others.
        self.words: list[str] = []
        self.values: list[str] = []
        self.about: set[str] = set()
        label = _subject_number(head, words)
        for at, (before, word) in enumerate(zip(["", *words], words, strict=False)):
            if word in vocabulary.FILLER:
                continue
            root = _root(word)
            self.words.append(root)
            if _is_number(word) and at != label and not _is_label(before, word):
                self.values.append(word.replace(",", "").replace("_", "").removeprefix("v"))
            elif _is_number(before) and _stem(word) in vocabulary.UNITS:
                self.values[-1:] = [_amount("".join(self.values[-1:]), _stem(word))]
            elif root in _FAMILY or word == chosen:
                self.values.append(root)
            elif word not in vocabulary.NEGATIONS and word not in vocabulary.LINKS:
                self.about.add(root)


def _reworded(head: str) -> str:
    for needed, pattern, instead in vocabulary.REWORDED:
        if needed in head:
            head = re.sub(pattern, instead, head)
    if " when " in f" {head}" or " if " in f" {head}":
        return head.replace(" and ", " && ").replace(" or ", " || ")
    return head


def _chosen(head: str, words: str) -> str | None:
    """Return the word that a clause gives as the value of a setting."""
    choice = re.search(vocabulary.CHOICE, words)
    if not choice and words[-1:].isdigit():
        choice = re.match(vocabulary.VERSIONED, words)
    if not choice and "=" in head:
        choice = re.search(vocabulary.ASSIGNED, head)
    return choice[choice.lastindex or 0] if choice else None


_claim = lru_cache(maxsize=256)(_Claim)


@lru_cache(maxsize=256)
def wording(text: str) -> str:
    """Return a key that texts share if they differ only in case, articles and punctuation."""
    return _key(
        [w for w in re.findall(vocabulary.TOKEN, _plain(text)) if w not in vocabulary.ARTICLES]
        or [text]
    )


def subject(text: str) -> str | None:
    """Return a key that a text shares with any that it could contradict."""
    about = _claim(_clauses(text)[0]).about if len(text) <= MAX_CLAIM else None
    return _key(sorted(about)) if about else None


def relation(a: str, b: str) -> str | None:
    """Return "duplicate", "conflict" (another value, a negation or another order) or None."""
    if wording(a) == wording(b):
        return "duplicate"
    if max(len(a), len(b)) > MAX_CLAIM:
        return None
    clauses = _clauses(a), _clauses(b)
    differing = (pair for pair in zip(*clauses, strict=False) if len(set(map(wording, pair))) > 1)
    pair = next(differing, None)
    if pair is None or subject(a) is None or subject(a) != subject(b):
        return None
    return "conflict" if _contradict(_claim(pair[0]), _claim(pair[1])) else None


def _clauses(text: str) -> list[str]:
    """Return the clauses of a text up to where it gives its reason."""
    return re.split(vocabulary.CLAUSE, re.split(vocabulary.REASON, _plain(text), maxsplit=1)[0])


def _contradict(one: _Claim, other: _Claim) -> bool:
    if not one.about or one.about != other.about or len(one.values) != len(other.values):
        return False
    changed = [pair for pair in zip(one.values, other.values, strict=True) if pair[0] != pair[1]]
    turned = _swapped(*([_pivot(word) for word in claim.words] for claim in (one, other)))
    negated = one.negated != other.negated
    if turned:  # "A before B" agrees with "B after A"
        return negated == any(_FAMILY.get(x) in vocabulary.ALTERNATIVES[:2] for x, _ in changed)
    if not changed or (sorted(one.values) == sorted(other.values) and _listed(one)):
        return negated
    if len({x in _FAMILY for pair in changed for x in pair}) > 1 and len(changed) > 1:
        return False  # "the first retry waits 1 s" and "the last retry waits 30 s"
    comparable = all(
        _FAMILY.get(x) == _FAMILY.get(y) or not {x, y} <= _FAMILY.keys() for x, y in changed
    )
    bounds = all(re.search(vocabulary.BOUND, claim.text) for claim in (one, other))
    return comparable and not negated and (bounds or not one.negated)


@lru_cache(maxsize=256)
def _plain(text: str) -> str:
    """Lower the case, keeping a flag such as -V apart from -v, and spell out each "not"."""
    marked = re.sub(r"-(?<![\w-]-)([A-Z])\b", r"-\1_", text) if "-" in text else text
    text = " ".join(marked.lower().replace("’", "'").split())
    for short, full in (("can't", "can not"), ("cannot", "can not"), ("won't", "will not")):
        text = text.replace(short, full)
    return text.replace("n't", " not").replace("no longer", "not").replace("from now on", "")


def _key(words: list[str]) -> str:
    return blake2b(" ".join(words).encode(errors="replace"), digest_size=8).hexdigest()


def _is_number(word: str) -> bool:
    return word.lstrip("-v.")[:1].isdigit()


def _is_label(before: str, number: str) -> bool:
    is_status = len(number) == 3 and "300" <= number < "600" and before in ("on", "for", "a")
    return before in vocabulary.LABELS or is_status


def _subject_number(head: str, words: list[str]) -> int | None:
    """Return where a number names the subject, as in "Queue 2 drains" or "On Node 20, use"."""
    at = next((n for n, word in enumerate(words[:-1]) if _is_number(word)), 0)
    before, after = words[:at], words[at + 1 :]
    if (
        not at
        or before[-1] in _FAMILY
        or _stem(after[0]) in vocabulary.UNITS
        or "=" in head
        or ":" in head
    ):
        return None
    if before[0] in ("on", "for", "in", "under", "with"):
        return at if at <= 3 else None
    before = [word for word in before if word not in ("do", "not", "never", "always")]
    said = any(
        w in vocabulary.VERBS | vocabulary.COMMANDS or (n and w.endswith("s"))
        for n, w in enumerate(before)
    )
    chosen = not {"required", "default", "minimum", "maximum", "supported"}.isdisjoint(after[:3])
    if len(after) == 1 and len(set(before) - vocabulary.ARTICLES) > 1:
        return None
    verb_follows = after[0] in vocabulary.VERBS or after[0].endswith(("s", "ed")) or len(after) > 2
    return at if verb_follows and not said and not chosen else None


def _amount(number: str, unit: str) -> str:
    """Give spans of time one unit, so that 60 seconds is a minute."""
    if unit in vocabulary.SPANS and re.fullmatch(r"\d{1,12}(?:\.\d+)?", number, re.ASCII):
        return f"{float(number) * vocabulary.SPANS[unit]:.3f}ms"
    return number + unit.replace("byte", "b")


def _listed(claim: _Claim) -> bool:
    return not vocabulary.SYMMETRIC.isdisjoint(claim.words)


def _pivot(word: str) -> str:
    return _root("before") if word == "after" else "<" if word in (">", "<=", ">=") else word


def _swapped(a: list[str], b: list[str]) -> bool:
    """Whether one is "X word Y" where the other is "Y word X", and that word gives an order."""
    if a == b or sorted(a) != sorted(b):
        return False
    if "order" in a:
        return True
    start = next(n for n in range(len(a)) if a[n] != b[n])
    end = next(n for n in range(len(a), 0, -1) if a[n - 1] != b[n - 1])
    a, b = a[start:end], b[start:end]
    lefts = [n for n in range(1, len(a)) if a[:n] == b[-n:]]
    rights = [n for n in range(1, len(a)) if a[-n:] == b[:n]]
    if any(left + right == len(a) for left in lefts for right in rights):
        return False  # a clause was only moved to the front
    return any(
        (middle := a[left:-right]) == b[right:-left] and not vocabulary.SYMMETRIC.issuperset(middle)
        for left in lefts
        for right in rights
    )
