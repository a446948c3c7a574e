"""What a thread settled, as one statement that has the final rule, its values and its reasons."""

from collections.abc import Iterator

from omni_memory.pipeline import prose
from omni_memory.pipeline.chats import replies, wording
from omni_memory.pipeline.chats.findings import Finding
from omni_memory.pipeline.chats.threads import Exchange, Thread
from omni_memory.pipeline.chats.turns import Turn, turns
from omni_memory.pipeline.chats.wording import AMENDS, has, share, terms
from omni_memory.workspace.text import shorten

#: A decision has to fit a default slice together with the one that it amends.
MAX_TEXT = 1100
MAX_QUOTE = 600
_MAX_CONTEXT = 200
#: A turn that shares less than this with the closing recap was about something else.
_ON_TOPIC = 0.15
#: A point adds to what is already said if this share of its words is new.
_NEW = 0.4
_MIN_TERMS = 3


def decisions(thread: Thread) -> Iterator[Finding]:
    """Yield the thread's main decision, those made in passing, and statements that stand alone."""
    steps = turns(thread)
    _drop_retracted(steps)
    recap, marked = _closing(steps)
    topic = terms(" ".join([*recap, *thread[0].asked]))
    groups = _groups(steps, topic if marked else None)
    for group in groups:
        is_main = group is groups[0]
        own = (recap, marked) if is_main and marked else _closing(group)
        yield from _settled(group, *own, thread if is_main else [t.exchange for t in group])
    grouped = {turn.exchange.number for group in groups for turn in group}
    for turn in steps:
        yield from _standing(turn, every=turn.exchange.number not in grouped)
        if turn.exchange.edited:
            yield from _own_findings(turn.exchange)


def _drop_retracted(steps: list[Turn]) -> None:
    """Remove what a user took back: the points on the same subject, or else the last made."""
    for n, turn in enumerate(steps):
        earlier = [t for t in steps[:n] if t.words or t.statements]
        if not (turn.retracts and earlier):
            continue
        last, now = (
            earlier[-1],
            terms(" ".join([*turn.exchange.asked, *turn.exchange.answered[:2]])),
        )
        apart = [point for point in last.points if share(terms(point), now) < 2 * _ON_TOPIC]
        last.points = apart if len(apart) < len(last.points) else apart[:-1]
        last.words = terms(" ".join(last.points))
        last.statements = [s for s in last.statements if s.explicit and not terms(s.text) & now]


def _closing(steps: list[Turn]) -> tuple[list[str], bool]:
    """Return the assistant's best restatement that the user went on to leave standing."""
    settled = set[str]().union(*(turn.words for turn in steps))
    best: tuple[list[str], bool] = [], False
    begun = False
    for turn, following in zip(steps, [*steps[1:], None], strict=True):
        if turn.corrects and (turn.retracts or not best[1] or turn.before[-1:] == best[0][-1:]):
            best = [], False
        begun = begun or bool(turn.words)
        if not begun or (following and following.corrects):
            continue
        sentences, marked = replies.restatement(turn.exchange.answered, settled)
        unopposed = following is None or following.accepts or not following.words
        if marked or (unopposed and turn.words):
            best = max((sentences, marked), best, key=lambda c: _worth(*c, settled))
    return best


def _worth(sentences: list[str], marked: bool, settled: set[str]) -> float:
    return len(terms(" ".join(sentences)) & settled) * (1.5 if marked else 1.0)


def _groups(steps: list[Turn], topic: set[str] | None) -> list[list[Turn]]:
    """Split the turns that settle something by subject, the main one first."""
    main: list[Turn] = []
    others: list[list[Turn]] = []
    heard: set[str] = set()
    for turn in steps:
        agrees = turn.accepts and not any(map(wording.is_question, turn.exchange.asked))
        if agrees and not turn.words and (plan := replies.proposal(turn.before)):
            turn.points, turn.words = [wording.joined(plan)], terms(" ".join(plan))
        replying = turn.corrects or turn.accepts or any(map(wording.is_question, turn.before[-2:]))
        if topic is not None:
            apart = len(turn.words) > _MIN_TERMS and share(turn.words, topic) < _ON_TOPIC
            apart = apart or (turn.aside and share(turn.words, topic) < 2 * _ON_TOPIC)
        else:
            apart = turn.aside or (bool(main) and not replying and share(turn.words, heard) < _NEW)
        if turn.words:
            others.append([turn]) if apart else main.append(turn)
        heard |= terms(" ".join([*turn.exchange.asked, *turn.exchange.answered]))
    return [group for group in (main, *others) if group]


def _settled(
    group: list[Turn], recap: list[str], marked: bool, thread: Thread
) -> Iterator[Finding]:
    statements = [s for turn in group for s in turn.statements if not s.explicit]
    stated = terms(" ".join(s.text for s in statements))
    if all(turn.words <= stated for turn in group) and not (marked and len(group) > 1):
        for turn in group:
            yield from _standing(turn, every=True, explicit=False)
        return
    body = _compose([point for turn in group for point in turn.points], recap, marked)
    if len(terms(body)) < _MIN_TERMS:
        return
    talk = " ".join(s for exchange in thread for s in (*exchange.asked, *exchange.answered))
    opening, last = thread[0], group[-1].exchange.prompt
    yield Finding(
        _in_context(body, opening),
        "decision" if len(group) > 1 or marked else _kind(body),
        key=f"decision {group[0].exchange.number}",
        quote=shorten(" ".join(opening.asked), MAX_QUOTE) or None,
        about=talk,
        edited=[path for exchange in thread for path in exchange.edited],
        amends=has(AMENDS, " ".join([*opening.asked, *thread[-1].answered])),
        absorbs=[statement.text for statement in statements],
        at=last.at,
        branch=last.branch,
    )


def _kind(text: str) -> str:
    return "constraint" if prose.classify(text) == "constraint" else "decision"


def _compose(points: list[str], recap: list[str], marked: bool) -> str:
    """Lead with a recap and add the points that say more; or tell the points, then the reply."""
    lead = _fitting(recap, MAX_TEXT) if marked or not points else []
    room = MAX_TEXT - len(wording.joined(lead))
    known, chosen = terms(" ".join(lead)), set()
    closing = [] if lead else _fitting(recap, MAX_TEXT // 2)
    candidates = [*points, *([wording.joined(closing)] if closing else [])]

    def weight(n: int) -> tuple[bool, float]:
        return not lead and n >= len(points), _novelty(candidates[n], known) + n / 100

    for n in sorted(range(len(candidates)), key=weight, reverse=True):
        point = candidates[n]
        if len(point) < room and share(terms(point), known) <= 1 - _NEW:
            chosen.add(n)
            room -= len(point) + 1
            known |= terms(point) if n < len(points) else set()
    if closing and share(terms(candidates[-1]), known) > 1 - _NEW:
        chosen.discard(len(points))
    return wording.joined([*lead, *(candidates[n] for n in sorted(chosen))])


def _novelty(point: str, known: set[str]) -> float:
    """How much a point would add. Reasons and exact values are what a recap tends to lose."""
    reasoned = has(wording.REASON, point) or has(r"\s[-–—]\s|—", point)
    binding = has(wording.NORM, point) or has(wording.ORDER, point)
    return 1 - share(terms(point), known) + (reasoned + binding + wording.has_value(point)) / 2


def _fitting(sentences: list[str], room: int) -> list[str]:
    kept = []
    for sentence in sentences:
        room -= len(sentence) + 2
        if room < 0:
            break
        kept.append(sentence)
    return kept


def _in_context(body: str, opening: Exchange) -> str:
    """Add the problem that the discussion began with."""
    told = (s for s in map(wording.bare, opening.asked) if len(terms(s)) > _MIN_TERMS)
    problem = next((s for s in told if wording.is_firm(s) and not has(wording.DANGLING, s)), "")
    if problem and share(terms(problem), terms(body)) < 2 * _NEW and len(body) < MAX_TEXT - 100:
        return f"{body} Context: {shorten(problem, _MAX_CONTEXT)}"
    return body


def _standing(turn: Turn, *, every: bool, explicit: bool = True) -> Iterator[Finding]:
    prompt = turn.exchange.prompt
    for statement in turn.statements:
        if explicit if statement.explicit else every:
            yield Finding(
                statement.text,
                statement.kind,
                amends=has(AMENDS, " ".join(turn.exchange.asked)),
                at=prompt.at,
                branch=prompt.branch,
            )


def _own_findings(exchange: Exchange) -> Iterator[Finding]:
    """Yield what the assistant reports having chosen or found out, in work that it really did."""
    report = wording.said(exchange.replies[-1].text) if exchange.replies else []
    found = [(text, "decision") for text in replies.choices(report)]
    failed = any(step.failed and step.text for step in exchange.steps)
    if not failed and (cause := replies.cause(report)):
        found.append((wording.joined(cause), "lesson"))
    for text, kind in found:
        yield Finding(
            _in_context(text, exchange) if kind == "lesson" else text,
            kind,
            quote=shorten(" ".join(exchange.asked), MAX_QUOTE) or None,
            edited=exchange.edited,
            by_assistant=True,
            at=exchange.prompt.at,
            branch=exchange.prompt.branch,
        )
