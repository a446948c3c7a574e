"""A user's message as the points that it makes, each of which reads on its own."""

import re

from omni_memory.pipeline.chats import wording
from omni_memory.pipeline.chats.wording import bare, has, has_value, is_question, share, terms

_POLITE = r"(?i)^(?:can|could|would) you (?:also |please |just )*(.*)\?$"
#: An errand that gives the value or the form that something is to have.
_SPECIFIES = r" (?:as|to|at) [\d`'\"*]|^\w+ (?:it|them) as "
#: "That breaks retries", said of a proposal: the reason for what the user asks for instead.
_OBJECTION = r"(?:That|This) (?=would |will |\w+[^iu]s )(?!was )"
_OPTION = (
    r"(?i)^(?:(?:let's )?(?:go with|do|take|use) )?(?:option |number |#)?(?P<label>[1-9a-d])"
    r"(?=[,.;:]|$| because| since| -)"
)
#: A reply with fewer subject words than this means nothing without its question.
_ELLIPTIC = 5
_MAX_QUESTION = 220
_MIN_TERMS = 2
#: A "yes" or a short question is kept with its other half, unless the answer says this share again.
_RESTATED = 0.4
_SHORT_QUESTION = 60


def meant(sentences: list[str], apart: set[str], offered: dict[str, str]) -> list[str]:
    """Return the sentences that may lay something down, less those that are kept `apart`."""
    firm = (_spelled_out(bare(s), offered) for s in _firm(sentences) if s not in apart)
    return [sentence for sentence in firm if _says_something(sentence)]


def pieces(sentences: list[str], question: str | None, start: str) -> list[str]:
    """Keep each sentence with those that lean on it, and a short answer with its question."""
    found: list[list[str]] = []
    for sentence in sentences:
        leans = has(wording.DANGLING, sentence) or len(terms(sentence)) <= _MIN_TERMS
        if found and (leans or found[-1][-1].endswith(":") or re.search(r"^\w+ it\b", sentence)):
            found[-1].append(sentence)
        else:
            found.append([sentence])
    if found:
        first, polar = found[0][0], _polar(start)
        dangles = has(wording.DANGLING, first) or has(r"^(?:\w+ ){1,2}(?:it|them|that)\b", first)
        needed = polar == ["Yes."] or len(question or "") <= _SHORT_QUESTION
        adopts = needed and share(terms(question or ""), terms(first)) < _RESTATED
        elliptic = adopts or len(terms(first)) < _ELLIPTIC + 2 * len(polar)
        if question and len(question) <= _MAX_QUESTION and (dangles or elliptic):
            found[0][:0] = [question, *polar]
        elif objection := len(found) > 1 and re.match(_OBJECTION, first):
            found[1].append(f"The alternative {first[objection.end() :]}")
            del found[0]
        elif not _stands(" ".join(found[0])):
            del found[0]
    return [wording.joined(piece) for piece in found]


def _firm(sentences: list[str]) -> list[str]:
    """Leave out doubts and passing remarks, with the sentences that lean on them."""
    kept, dropping = [], False
    for sentence in map(_as_order, sentences):
        if (dropping and has(wording.DANGLING, sentence)) or not wording.is_firm(sentence):
            dropping = not is_question(sentence)
        else:
            kept.append(sentence)
            dropping = False
    return kept


def _as_order(sentence: str) -> str:
    """Read "Could you leave the log alone?" as the order that it is."""
    order = re.sub(_POLITE, r"\1.", sentence)
    return wording.capital(order) if order != sentence and has(wording.ORDER, order) else sentence


def _spelled_out(sentence: str, offered: dict[str, str]) -> str:
    """Put the option itself in place of its number, as in "Go with 2"."""
    if not (chosen := re.match(_OPTION, sentence)):
        return sentence
    option = offered.get(chosen["label"].lower())
    return f"Go with {option.rstrip('.')}{sentence[chosen.end() :]}" if option else sentence


def _says_something(sentence: str) -> bool:
    if has(wording.SMALL_TALK, sentence) or has(wording.NARRATION, sentence):
        return False
    if has(wording.FOR_THIS_TASK, sentence):
        return wording.is_reasoned(sentence)
    if has(wording.ERRAND, sentence) and not has(wording.ORDER, sentence):
        return wording.is_reasoned(sentence) or has(rf"{wording.NORM}|{_SPECIFIES}", sentence)
    return bool(terms(sentence))


def _polar(start: str) -> list[str]:
    """Return the yes or no that a reply starts with, which its question needs beside it."""
    if has(r"^(?:\w+ )?(?:no|nope|nah|not)(?:[,.!]|\s[-–—]|$)", start):
        return ["No."]
    return ["Yes."] if has(r"^(?:yes|yeah|yep|yup)\b", start) else []


def _stands(piece: str) -> bool:
    """Whether it says enough. One that points back at the proposal needs a value or a rule."""
    telling = has_value(piece) or has(rf"{wording.ORDER}|{wording.NORM}|: \w", piece)
    return len(terms(piece)) >= _MIN_TERMS and (telling or not has(wording.DANGLING, piece))
