"""What a user's turn does to a discussion: corrects, answers, accepts, lays down, or only talks."""

import re
from dataclasses import dataclass, field

from omni_memory.pipeline.chats import wording
from omni_memory.pipeline.chats.standing import Standing, standing
from omni_memory.pipeline.chats.threads import Exchange, Thread
from omni_memory.pipeline.chats.wording import bare, has, has_value, is_question, terms

_CORRECTS = (
    r"^(?:no(?:pe)?\b(?! (?:problem|worries|rush|idea))|not\b|wrong|close\b|almost|half\b|careful"
    r"|wait\b|stop\b|don't|do not|neither|too \w+|\w+ corrections?\b|correction)"
    r"|^[^.?]{0,80}\b(?:is|are|that's|it's|you're) (?:still |also |just )?(?:wrong|incorrect"
    r"|backwards|too \w+|not (?:right|what|how|quite))|^[^.?]{0,80}\bright\b[^?]{0,120}\bbut\b"
    r"|^[^.?]{0,80}\b(?:won't|doesn't|wouldn't) (?:work|fix|do|help|fly)"
)
_RETRACTS = (
    r"^(?:\w+\W+){0,2}(?:actually|scratch that|on second thoughts?|forget (?:that|what i said)"
    r"|i was wrong|my (?:mistake|bad)|never mind|change of plans?|i changed my mind)\b"
)
_ACCEPTS = (
    r"^(?:yes|yeah|yep|yup|right|exactly|correct|agreed|ok|okay|sure|perfect|good|great|approved"
    r"|sounds good|lgtm|do (?:it|that)|go (?:ahead|for it|with)|let's (?:do|go with)|ship it"
    r"|that(?:'s| is) (?:it|right|the)|that works)\b"
)
_CONCEDES = (
    r"^(?:\w+\W+)?(?:understood|got it|noted|agreed|will do|my (?:apologies|mistake)|sorry|done"
    r"|you're (?:absolutely )?right|good catch|switch(?:ed|ing)|changed|reverted|settled)\b"
)
_ASIDE = (
    r"\b(?:unrelated|separately|by the way|btw|side (?:note|question)|off[- ]topic|tangent"
    r"|while (?:i'm|we're|you're) (?:in|here|at))\b"
)
_MIN_TERMS = 2
#: A reply with fewer subject words than this means nothing without its question.
_ELLIPTIC = 5
_MAX_QUESTION = 220


@dataclass
class Turn:
    """An exchange as a step in a discussion."""

    exchange: Exchange
    #: The assistant's sentences just before.
    before: list[str]
    corrects: bool = False
    retracts: bool = False
    accepts: bool = False
    aside: bool = False
    #: What the user laid down, in pieces that each read on their own.
    points: list[str] = field(default_factory=list)
    #: The subject words of all that they laid down, also where it needs the turn before.
    words: set[str] = field(default_factory=set)
    statements: list[Standing] = field(default_factory=list)


def turns(thread: Thread) -> list[Turn]:
    earlier: list[list[str]] = [[], *(exchange.answered for exchange in thread)]
    return [_read(exchange, before) for exchange, before in zip(thread, earlier, strict=False)]


def _read(exchange: Exchange, before: list[str]) -> Turn:
    turn, start = Turn(exchange, before), " ".join(exchange.asked[:2])
    turn.retracts = has(_RETRACTS, start)
    turn.corrects = bool(before) and (turn.retracts or has(_CORRECTS, start))
    turn.accepts = bool(before) and has(_ACCEPTS, start) and not turn.corrects
    turn.aside = has(_ASIDE, " ".join([*before[-3:], *exchange.asked[:1]]))
    turn.statements = standing(exchange.asked, facts=True)
    apart = {s for statement in turn.statements if statement.explicit for s in statement.sentences}
    firm = [s for s in _firm(exchange.asked) if s not in apart]
    firm = [text for text in map(bare, firm) if _says_something(text)]
    question = next((bare(s) for s in reversed(before[-2:]) if is_question(s)), None)
    if not before:
        firm = _requirements(firm)
    elif not _settles(turn, firm, question):
        firm = []
    turn.words = terms(" ".join(firm))
    turn.points = _pieces(firm, question)
    return turn


def _firm(sentences: list[str]) -> list[str]:
    """Leave out doubts and passing remarks, with the sentences that lean on them."""
    kept, dropping = [], False
    for sentence in sentences:
        leans = dropping and has(wording.DANGLING, sentence)
        dropping = leans or not wording.is_firm(sentence)
        if not dropping:
            kept.append(sentence)
    return kept


def _says_something(sentence: str) -> bool:
    if has(wording.SMALL_TALK, sentence) or has(wording.NARRATION, sentence):
        return False
    if has(wording.ERRAND, sentence) and not has(wording.ORDER, sentence):
        return _is_reasoned(sentence) or has(wording.NORM, sentence) or has(r" as \S", sentence)
    return bool(terms(sentence))


def _is_reasoned(sentence: str) -> bool:
    return has(wording.REASON, sentence) or has(wording.CONTRAST, sentence)


def _requirements(sentences: list[str]) -> list[str]:
    """Of an opening request, keep only what it says must hold, or chooses for a reason."""
    kept: list[str] = []
    for n, sentence in enumerate(sentences):
        chosen = has(wording.ORDER, sentence) and _is_reasoned(sentence)
        goes_on = n and kept[-1:] == [sentences[n - 1]] and has(wording.DANGLING, sentence)
        binding = has(r"\b(?:must|ha(?:s|ve) to be|on purpose|(?:rule|policy) is)\b", sentence)
        if chosen or goes_on or binding:
            kept.append(sentence)
    return kept


def _settles(turn: Turn, sentences: list[str], question: str | None) -> bool:
    """Whether a reply lays something down, and does not just follow an explanation or report."""
    text, asked = " ".join(sentences), turn.exchange.asked
    inquires = any(map(is_question, asked))
    if any(has(wording.ORDER, s) or (has(wording.NORM, s) and not inquires) for s in sentences):
        return True
    if inquires or not sentences:
        return False
    conceded = has(_CONCEDES, " ".join(turn.exchange.answered[:1]))
    exact = has_value(text) or _is_reasoned(text)
    if has(r"\b(?:still|same|again)\b.*\b(?:fail|error|broke|crash)|\bdidn't (?:work|help)", text):
        return False
    return bool(question) or (turn.corrects and (exact or conceded)) or (conceded and exact)


def _pieces(sentences: list[str], question: str | None) -> list[str]:
    """Keep each sentence with those that lean on it, and a short answer with its question."""
    pieces: list[list[str]] = []
    for sentence in sentences:
        leans = has(wording.DANGLING, sentence) or len(terms(sentence)) <= _MIN_TERMS
        if pieces and (leans or pieces[-1][-1].endswith(":") or re.search(r"^\w+ it\b", sentence)):
            pieces[-1].append(sentence)
        else:
            pieces.append([sentence])
    if pieces:
        first = pieces[0][0]
        dangles = has(wording.DANGLING, first) or has(r"^(?:\w+ ){1,2}(?:it|them|that)\b", first)
        if (
            question
            and len(question) <= _MAX_QUESTION
            and (dangles or len(terms(first)) < _ELLIPTIC)
        ):
            pieces[0].insert(0, question)
        elif dangles or len(terms(" ".join(pieces[0]))) < _MIN_TERMS:
            del pieces[0]
    return [wording.joined(piece) for piece in pieces]
