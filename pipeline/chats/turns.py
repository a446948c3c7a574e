"""What a user's turn does to a discussion: corrects, answers, accepts, lays down, or only talks."""

import re
from dataclasses import dataclass, field

from omni_memory.pipeline.chats import points, replies, wording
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
    r"^(?:\w+\W+)?(?:understood|got it|will do|my (?:apologies|mistake)|sorry|done|all set|on it"
    r"|you're (?:absolutely )?right|good catch)\b|^(?:ok|okay|alright)(?::|\W*$)"
    r"|^(?:(?:ok|okay)\W+)?(?:i(?:'ve| have)? )?"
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
_ASKS_CHOICE = r"^(?:which|what|how|where)\b.*\b(?:should|shall|want|prefer|like)\b(?!.*\bnext\b)"
_DEFERS = (
    r"\b(?:up to you|your call|you (?:decide|choose|pick)|whatever|whichever|don't (?:care|know))"
)
_REACTS = (
    rf"{wording.SMALL_TALK}|\b(?:makes? sense|good to|(?:that|it)(?:'s| is| was) (?:an? )?(?:\w+ly "
    r"|very |pretty )?(?:good|great|nice|neat|cool|handy|useful|interesting|clever))\b"
)
_CONVENTION = (
    r"\b(?:we|our) (?!were|had|could|might|did|tried|can\b)\w+|\b(?:max|min|at (?:most|least))"
)
_BINDING = r"\b(?:must(?! have)|ha(?:s|ve) to be|on purpose|(?:rule|policy|convention) is)\b"
_REPORTS_FAILURE = (
    r"\b(?:still|same|again)\b.*\b(?:fail|error|broke|crash|slow|wrong|hang)|\bdidn't (?:work|help)"
    r"|\b(?:traceback|stack trace|line \d+|i (?:get|got|see)|that (?:was|did|fixed) it)\b"
)
#: A fault that is pointed out for the agent to mend, or the handling of the change itself.
_CHORE = (
    r"\b(?:broken|broke|misaligned|missing|typo|blank|errors?|exceptions?(?= (?:in|when|on))|fail"
    r"(?:s|ed|ing)|crash\w*|throws|hangs|(?:is|are|looks?) (?:\w+ )?(?:off|red|weird|gone)|forgot"
    r"|(?:n't|not|no longer) (?:work|load|show|render|compil|build|start)\w*|you missed"
    r"|(?:the|my|a) (?:pr|commit)|pushed)\b"
)
_MIN_TERMS = 2
#: A thread is exploring from this share of a user's sentences on that ask, guess or react.
_EXPLORING = 0.25
_MIN_IDLE = 3
#: There, a reply of more words than this is part of the talk, unless it gives an order.
_TERSE = 25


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
    #: Whether it is talk in a thread of questions and impressions, where only an order settles.
    chatting: bool = False
    #: Whether the turn before settled something.
    goes_on: bool = False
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
    exploring, steps = _explores(thread), list[Turn]()
    for exchange in thread:
        steps.append(_read(exchange, steps[-1] if steps else None, exploring))
    for turn, following in zip(steps, [*steps[1:], None], strict=True):
        if turn.words and not (following and _objects(following)):
            reply = turn.exchange.answered
            # Where the user has more to say, only the reply's start is sure to be agreed.
            agreed = reply[:1] if following and following.words and not following.accepts else reply
            closes = not following or not following.words
            told = terms(" ".join(s for e in thread for s in e.asked)) if closes else set()
            confirming = replies.confirmation(agreed, turn.words, told)
            turn.confirmed = [wording.joined(confirming)] if confirming else []
    return steps


def _objects(turn: Turn) -> bool:
    """A "no" that answers a new question leaves standing what was said before the question."""
    return turn.corrects and (turn.retracts or len(terms(turn.question or "")) <= _MIN_TERMS)


def _is_idle(sentence: str) -> bool:
    loose = not wording.is_firm(sentence) and not has(wording.ERRAND, sentence)
    return loose or has(f"{wording.MUSING}|{_REACTS}", sentence)


def _explores(thread: Thread) -> bool:
    """Whether the user is finding out how things are, and not saying how they are to be."""
    said = [sentence for exchange in thread for sentence in exchange.asked]
    corrections = sum(has(wording.CORRECTS, " ".join(e.asked[:2])) for e in thread[1:])
    if corrections > 1 or any(exchange.edited for exchange in thread):
        return False
    return sum(map(_is_idle, said)) >= max(_MIN_IDLE, _EXPLORING * len(said))


def _read(exchange: Exchange, earlier: Turn | None, exploring: bool) -> Turn:
    last = earlier.exchange if earlier else None
    before = last.answered if last else []
    offered = replies.options(last.replies[-1].text) if last and last.replies else {}
    turn, start = Turn(exchange, before), " ".join(exchange.asked[:2])
    rambles = len(exchange.prompt.text.split()) > _TERSE or any(map(_is_idle, exchange.asked[1:]))
    turn.chatting, turn.goes_on = exploring and rambles, bool(earlier and earlier.decisive)
    turn.retracts = has(wording.RETRACTS, start)
    turn.corrects = bool(before) and (turn.retracts or has(wording.CORRECTS, start))
    turn.accepts = bool(before) and has(_ACCEPTS, start) and not turn.corrects
    raised = [] if turn.corrects else before[-3:]
    turn.aside = has(_ASIDE, " ".join([*raised, *exchange.asked[:1]]))
    turn.question = next((bare(s) for s in reversed(before[-2:]) if is_question(s)), None)
    turn.statements = standing(exchange.asked, facts=True)
    apart = {s for statement in turn.statements if statement.explicit for s in statement.sentences}
    firm = points.meant(exchange.asked, apart, offered)
    amends = has(wording.REVISITS, " ".join(exchange.asked)) and has_value(" ".join(firm))
    if not (before or amends):
        firm = _requirements(firm, [bare(s.sentences[0]) for s in turn.statements])
    turn.decisive = _is_decisive(turn, firm) if before else bool(firm)
    replying = turn.question or turn.corrects or turn.accepts or replies.acts(before)
    if not turn.decisive and (turn.chatting or not replying or _wanders(firm)):
        firm = []
    turn.points = points.pieces(firm, turn.question, start)
    wavers = not all(map(wording.is_firm, exchange.asked)) or has(r"\b(?:but|except)\b", start)
    if turn.accepts and not wavers and not turn.chatting and (plan := replies.proposal(before)):
        turn.points.insert(0, wording.joined(plan))
        turn.decisive, turn.only_agrees, firm = True, not turn.decisive, [*plan, *firm]
    elif turn.points:
        turn.points[:0] = replies.endorsed(before, exchange.asked)
    turn.words = terms(" ".join(firm))
    return turn


def _wanders(sentences: list[str]) -> bool:
    musing = 2 * sum(map(wording.muses, sentences)) >= max(len(sentences), 1)
    return musing or any(has(_REPORTS_FAILURE, sentence) for sentence in sentences)


def _requirements(sentences: list[str], stated: list[str]) -> list[str]:
    """Of an opening request, keep only what it says must hold, or chooses for a reason."""
    kept: list[str] = []
    for n, sentence in enumerate(sentences):
        chosen = has(wording.ORDER, sentence) and wording.is_reasoned(sentence)
        goes_on = n and kept[-1:] == [sentences[n - 1]] and has(wording.DANGLING, sentence)
        binds = (chosen or has(_BINDING, sentence)) and not wording.muses(sentence)
        if goes_on or binds or sentence in stated:
            kept.append(sentence)
    return kept


def _is_decisive(turn: Turn, sentences: list[str]) -> bool:
    """Whether a reply lays something down, and does not just follow an explanation or report."""
    plain = [re.sub(r"`[^`]*`", "`code`", s) for s in sentences if not wording.muses(s)]
    asked = [s for s in turn.exchange.asked if not has(wording.ERRAND, s)]
    text, inquires = " ".join(plain), any(map(is_question, asked))
    if turn.chatting:
        firmly = turn.corrects or wording.is_reasoned(text) or has(_BINDING, text)
        return firmly and any(has(rf"{wording.ORDER}|\bmust (?!have)", s) for s in plain)
    if any(has(wording.ORDER, s) or (has(wording.NORM, s) and not inquires) for s in plain):
        return True
    if not plain or _wanders(sentences):
        return False
    if 2 * sum(map(wording.is_firm, asked)) <= len(asked) > 0 and not turn.corrects:
        return False
    conceded = has(_CONCEDES, " ".join(turn.exchange.answered[:1])) or bool(turn.exchange.edited)
    binding = wording.is_reasoned(text) or has(f"{wording.SHOULD}|{_CONVENTION}", text)
    consulted = bool(turn.question) and not has(_ASKS_REPORT, turn.question or "")
    chore = has(_CHORE, text)
    if replies.proposes(turn.before) and not (turn.accepts or chore or any(map(_is_idle, asked))):
        return True
    working = replies.acts(turn.before) or turn.goes_on
    steered = replies.proposes(turn.before) or (working and not chore)
    signs = (turn.corrects, consulted, steered, conceded, binding)
    exact = has_value(text) and (consulted or steered or (conceded and not chore))
    exact = exact or (
        consulted and has(_ASKS_CHOICE, turn.question or "") and not has(_DEFERS, text)
    )
    return sum(signs) - inquires > 1 or (exact and not inquires)
