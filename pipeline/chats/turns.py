"""What a user's turn does to a discussion: corrects, answers, accepts, lays down, or only talks."""

import re
from dataclasses import dataclass, field

from omni_memory.pipeline.chats import replies, wording
from omni_memory.pipeline.chats.standing import Standing, standing
from omni_memory.pipeline.chats.threads import Exchange, Thread
from omni_memory.pipeline.chats.wording import bare, has, has_value, is_question, terms

_ACCEPTS = (
    r"^(?:yes|yeah|yep|yup|right|exactly|correct|agreed|ok|okay|sure|perfect|good|great|approved"
    r"|sounds good|lgtm|do (?:it|that)|go (?:ahead|for it|with)|let's (?:do|go with)|ship it"
    r"|that(?:'s| is) (?:it|right|the)|that works)\b"
)
#: How an assistant starts once it has done as it was told.
_CONCEDES = (
    r"^(?:\w+\W+)?(?:understood|got it|will do|my (?:apologies|mistake)|sorry|done|all set"
    r"|you're (?:absolutely )?right|good catch)\b|^(?:(?:ok|okay)\W+)?(?:i(?:'ve| have)? )?"
    r"(?:\w{3,}ed|rewrote|rewritten|set|made|kept|split)\b(?<!indeed)"
)
_ASIDE = (
    r"\b(?:unrelated|separately|by the way|btw|side (?:note|question)|off[- ]topic|tangent"
    r"|while (?:i'm|we're|you're) (?:in|here|at))\b"
)
#: A question about what happened, whose answer is a report and no decision.
_ASKS_REPORT = (
    r"\b(?:did|are|were|have|do|can|could) you(?! (?:want|prefer|need|like|rather))\b"
    r"|\b(?:what happen|any (?:other|more)|anything else|make sense|(?:that|this) help)"
)
_CONVENTION = (
    r"\b(?:we|our) (?!were|had|could|might|did|tried|can\b)\w+|\b(?:max|min|at (?:most|least))"
)
_BINDING = r"\b(?:must(?! have)|ha(?:s|ve) to be|on purpose|(?:rule|policy|convention) is)\b"
_REPORTS_FAILURE = (
    r"\b(?:still|same|again)\b.*\b(?:fail|error|broke|crash|slow|wrong|hang)|\bdidn't (?:work|help)"
)
#: "That breaks retries", said of a proposal: the reason for what the user asks for instead.
_OBJECTION = r"(?:That|This) (?=would |will |\w+[^iu]s )(?!was )"
_OPTION = (
    r"(?i)^(?:(?:let's )?(?:go with|do|take|use) )?(?:option |number |#)?(?P<label>[1-9a-d])"
    r"(?=[,.;:]|$| because| since| -)"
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
    #: The question that they ended on.
    question: str | None = None
    corrects: bool = False
    retracts: bool = False
    accepts: bool = False
    aside: bool = False
    #: Whether it settles something by itself. Other answers count only beside such a turn.
    decisive: bool = False
    #: Whether all that it does is accept the assistant's proposal.
    only_agrees: bool = False
    #: What the user laid down, in pieces that each read on their own.
    points: list[str] = field(default_factory=list)
    #: The subject words of all that they laid down, also where it needs the turn before.
    words: set[str] = field(default_factory=set)
    #: The assistant's fuller wording of it, if the user let that stand.
    confirmed: list[str] = field(default_factory=list)
    statements: list[Standing] = field(default_factory=list)


def turns(thread: Thread) -> list[Turn]:
    steps = [_read(now, last) for now, last in zip(thread, [None, *thread], strict=False)]
    for turn, following in zip(steps, [*steps[1:], None], strict=True):
        if turn.words and not (following and following.corrects):
            reply = turn.exchange.answered
            # Where the user has more to say, only the reply's start is sure to be agreed.
            agreed = reply[:1] if following and following.words and not following.accepts else reply
            confirming = replies.confirmation(agreed, turn.words)
            turn.confirmed = [wording.joined(confirming)] if confirming else []
    return steps


def _read(exchange: Exchange, last: Exchange | None) -> Turn:
    before = last.answered if last else []
    offered = replies.options(last.replies[-1].text) if last and last.replies else {}
    turn, start = Turn(exchange, before), " ".join(exchange.asked[:2])
    turn.retracts = has(wording.RETRACTS, start)
    turn.corrects = bool(before) and (turn.retracts or has(wording.CORRECTS, start))
    turn.accepts = bool(before) and has(_ACCEPTS, start) and not turn.corrects
    turn.aside = has(_ASIDE, " ".join([*before[-3:], *exchange.asked[:1]]))
    turn.question = next((bare(s) for s in reversed(before[-2:]) if is_question(s)), None)
    turn.statements = standing(exchange.asked, facts=True)
    apart = {s for statement in turn.statements if statement.explicit for s in statement.sentences}
    firm = [s for s in _firm(exchange.asked) if s not in apart]
    firm = [
        text for text in (_spelled_out(bare(s), offered) for s in firm) if _says_something(text)
    ]
    firm = firm if before else _requirements(firm)
    turn.decisive = _is_decisive(turn, firm) if before else bool(firm)
    replying = turn.question or turn.corrects or turn.accepts
    if not turn.decisive and (not replying or _wanders(firm)):
        firm = []
    turn.points = _pieces(firm, turn.question)
    wavers = not all(map(wording.is_firm, exchange.asked)) or has(r"\b(?:but|except)\b", start)
    if turn.accepts and not wavers and (plan := replies.proposal(before)):
        turn.points.insert(0, wording.joined(plan))
        turn.decisive, turn.only_agrees, firm = True, not turn.decisive, [*plan, *firm]
    turn.words = terms(" ".join(firm))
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
        return _is_reasoned(sentence)
    if has(wording.ERRAND, sentence) and not has(wording.ORDER, sentence):
        return _is_reasoned(sentence) or has(wording.NORM, sentence) or has(r" as \S", sentence)
    return bool(terms(sentence))


def _is_reasoned(sentence: str) -> bool:
    return has(wording.REASON, sentence) or has(wording.CONTRAST, sentence)


def _wanders(sentences: list[str]) -> bool:
    text = " ".join(sentences)
    return has(wording.MUSING, text) or has(_REPORTS_FAILURE, text)


def _requirements(sentences: list[str]) -> list[str]:
    """Of an opening request, keep only what it says must hold, or chooses for a reason."""
    kept: list[str] = []
    for n, sentence in enumerate(sentences):
        chosen = has(wording.ORDER, sentence) and _is_reasoned(sentence)
        goes_on = n and kept[-1:] == [sentences[n - 1]] and has(wording.DANGLING, sentence)
        if goes_on or ((chosen or has(_BINDING, sentence)) and not has(wording.MUSING, sentence)):
            kept.append(sentence)
    return kept


def _is_decisive(turn: Turn, sentences: list[str]) -> bool:
    """Whether a reply lays something down, and does not just follow an explanation or report."""
    plain = [s for s in sentences if not has(wording.MUSING, s)]
    text, inquires = " ".join(plain), any(map(is_question, turn.exchange.asked))
    if any(has(wording.ORDER, s) or (has(wording.NORM, s) and not inquires) for s in plain):
        return True
    if inquires or not plain or _wanders(sentences):
        return False
    if not all(map(wording.is_firm, turn.exchange.asked)) and not turn.corrects:
        return False
    conceded = has(_CONCEDES, " ".join(turn.exchange.answered[:1]))
    binding = _is_reasoned(text) or has(f"{wording.SHOULD}|{_CONVENTION}", text)
    consulted = bool(turn.question) and not has(_ASKS_REPORT, turn.question or "")
    signs = (turn.corrects, consulted, replies.proposes(turn.before), conceded, binding)
    return sum(signs) > 1 or (has_value(text) and (consulted or conceded))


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
        elif objection := len(pieces) > 1 and re.match(_OBJECTION, first):
            pieces[1].append(f"The alternative {first[objection.end() :]}")
            del pieces[0]
        elif has(wording.DANGLING, first) or len(terms(" ".join(pieces[0]))) < _MIN_TERMS:
            del pieces[0]
    return [wording.joined(piece) for piece in pieces]
