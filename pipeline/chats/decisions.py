"""What a thread settled, as one statement that has the final rule, its values and its reasons."""

from collections.abc import Iterator

from omni_memory.pipeline import prose
from omni_memory.pipeline.chats import replies, wording
from omni_memory.pipeline.chats.composing import MAX_AMENDMENT, MAX_TEXT, compose, in_context
from omni_memory.pipeline.chats.findings import Finding
from omni_memory.pipeline.chats.threads import Exchange, Thread
from omni_memory.pipeline.chats.turns import Turn, turns
from omni_memory.pipeline.chats.wording import AMENDS, has, share, terms
from omni_memory.workspace.text import shorten

MAX_QUOTE = 600
#: A turn that shares less than this with the recap, or with all before it, has another subject.
_ON_TOPIC = 0.15
_SAME_POINT = 0.3
#: A recap says again at least this share of what each of most turns laid down.
_COVERED = 0.2
_MIN_TERMS = 3


def decisions(thread: Thread) -> Iterator[Finding]:
    """Yield the thread's main decision, those made in passing, and statements that stand alone."""
    steps = turns(thread)
    _drop_retracted(steps)
    recap = _recap(steps)
    groups, merged = _groups(steps, recap), set[int]()
    for n, group in enumerate(groups):
        lead = [] if n else recap
        if (lead or any(turn.decisive for turn in group)) and not _is_one_statement(group, lead):
            merged.update(turn.exchange.number for turn in group)
            points = [point for turn in group for point in (*turn.points, *turn.confirmed)]
            yield from _settled(group, lead, points, thread, main=not n)
    for turn in steps:
        yield from _standing(turn, explicit_only=turn.exchange.number in merged)
        if turn.exchange.edited:
            yield from _reported(turn.exchange)


def _drop_retracted(steps: list[Turn]) -> None:
    """Remove what a user took back: the points on the same subject, or else the last made."""
    for n, turn in enumerate(steps):
        earlier = [t for t in steps[:n] if t.words or t.statements]
        if not (turn.retracts and earlier):
            continue
        last = earlier[-1]
        now = terms(" ".join([*turn.exchange.asked, *turn.exchange.answered[:2]]))
        apart = [point for point in last.points if share(terms(point), now) < _SAME_POINT]
        kept = [s for s in last.statements if share(terms(s.text), now) < _SAME_POINT]
        if len(apart) + len(kept) == len(last.points) + len(last.statements):
            apart, kept = (apart[:-1], kept[:-1]) if last is steps[n - 1] else (apart, kept)
        last.points, last.statements, last.confirmed = apart, kept, []
        last.words = terms(" ".join(apart))


def _recap(steps: list[Turn]) -> list[str]:
    """Return the assistant's last statement of the whole outcome that the user left standing."""
    found: list[str] = []
    for n, turn in enumerate(steps):
        if turn.retracts or (turn.corrects and found and found[-1] in " ".join(turn.before)):
            found = []
        settled = [t.words for t in steps[: n + 1] if t.words and not t.aside]
        if not settled:
            continue
        sentences, labelled = replies.summing_up(turn.exchange.answered)
        words = terms(" ".join(sentences))
        covered = sum(share(own, words) >= _COVERED for own in settled)
        last = not any(later.words and not later.aside for later in steps[n + 1 :])
        most = covered and 2 * covered >= len(settled)
        faithful = share(words, terms(" ".join(_heard(steps[: n + 1])))) >= replies.FAITHFUL
        broad = covered > 1 and (labelled or (last and faithful))
        if most and (broad or (labelled and last)):
            found = sentences
    return found


def _heard(steps: list[Turn]) -> list[str]:
    return [sentence for turn in steps for sentence in (*turn.before, *turn.exchange.asked)]


def _groups(steps: list[Turn], recap: list[str]) -> list[list[Turn]]:
    """Split the turns that lay something down by subject. The main one is first, even if empty."""
    groups: list[list[Turn]] = [[]]
    topic = terms(" ".join([*recap, *steps[0].exchange.asked]))
    for n, turn in enumerate(steps):
        if recap:
            least = _SAME_POINT if turn.aside else _ON_TOPIC
            apart = len(turn.words) > _MIN_TERMS and share(turn.words, topic) < least
        else:
            replying = turn.corrects or turn.accepts or turn.question or not groups[0]
            replying = replying or replies.proposes(turn.before)
            heard = terms(" ".join([*_heard(steps[:n]), *turn.before]))
            apart = turn.aside or (not replying and share(turn.words, heard) < _SAME_POINT)
        if turn.words and apart:
            groups.append([turn])
        elif turn.words:
            groups[0].append(turn)
    return groups


def _is_one_statement(group: list[Turn], recap: list[str]) -> bool:
    """Whether all that was laid down stands alone, as the prompt hook keeps it."""
    stated = terms(" ".join(" ".join(s.sentences) for turn in group for s in turn.statements))
    return not (recap and len(group) > 1) and all(turn.words <= stated for turn in group)


def _settled(
    group: list[Turn], recap: list[str], points: list[str], thread: Thread, *, main: bool
) -> Iterator[Finding]:
    own = thread if main else [turn.exchange for turn in group]
    opening, last = own[0], group[-1].exchange.prompt
    amends = has(AMENDS, " ".join([*opening.asked, *recap]))
    room = MAX_AMENDMENT if amends else MAX_TEXT
    for part, body in enumerate(compose(recap, points, room)):
        if len(terms(body)) >= _MIN_TERMS:
            yield Finding(
                in_context(body, opening.asked, room) if main and not part else body,
                "decision" if recap or len(group) > 1 else _kind(body),
                key=f"{'decision' if main else 'aside'} {opening.number}.{part}",
                quote=shorten(" ".join(opening.asked), MAX_QUOTE) or None,
                about=" ".join(s for each in thread for s in (*each.asked, *each.answered)),
                edited=[path for exchange in own for path in exchange.edited],
                amends=amends,
                absorbs=[s.text for turn in group for s in turn.statements if not s.explicit],
                by_assistant=all(turn.only_agrees for turn in group),
                at=last.at,
                branch=last.branch,
            )


def _kind(text: str) -> str:
    return "constraint" if prose.classify(text) == "constraint" else "decision"


def _standing(turn: Turn, *, explicit_only: bool) -> Iterator[Finding]:
    prompt, amends = turn.exchange.prompt, has(AMENDS, " ".join(turn.exchange.asked))
    for said in turn.statements:
        if said.explicit or not explicit_only:
            yield Finding(said.text, said.kind, amends=amends, at=prompt.at, branch=prompt.branch)


def _reported(exchange: Exchange) -> Iterator[Finding]:
    """Yield what the assistant reports having chosen or found out, in work that it really did."""
    report = wording.said(exchange.replies[-1].text) if exchange.replies else []
    found = [(text, "decision") for text in replies.choices(report)]
    told_by_fix = any(step.failed and step.text for step in exchange.steps)
    if not told_by_fix and (cause := replies.cause(report)):
        found.append((in_context(wording.joined(cause), exchange.asked), "lesson"))
    for text, kind in found:
        yield Finding(
            text,
            kind,
            quote=shorten(" ".join(exchange.asked), MAX_QUOTE) or None,
            edited=exchange.edited,
            by_assistant=True,
            at=exchange.prompt.at,
            branch=exchange.prompt.branch,
        )
