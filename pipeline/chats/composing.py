"""Writing a decision out of a chat's own sentences, within the room that a slice has."""

from omni_memory.pipeline.chats import wording
from omni_memory.pipeline.chats.wording import has, share, terms
from omni_memory.workspace.text import shorten

#: A default slice has to hold a decision together with its amendment.
MAX_TEXT = 1050
MAX_AMENDMENT = 680
_MAX_CONTEXT = 200
#: A point is worth adding if this share of its words is new, or any of its numbers.
_NEW = 0.3
_MIN_TERMS = 2
_DASH = r"\s[-–—]\s|—"


def compose(recap: list[str], points: list[str], limit: int) -> list[str]:
    """Lead with the recap, and add the points that say most beside it, up to the `limit`.

    With no recap nothing says which points matter, so what does not fit goes into further texts.
    """
    parts = _packed(recap)
    known = terms(" ".join(recap))
    if not parts:
        return _packed(_telling(points, known))
    best = sorted(points, key=lambda point: -_worth(point, known))
    room, chosen = limit - len(parts[-1]), set()
    for point in _telling(best, known):
        if len(point) < room:
            chosen.add(point)
            room -= len(point) + 1
    return [*parts[:-1], " ".join([parts[-1], *(point for point in points if point in chosen)])]


def in_context(body: str, opening: list[str], limit: int = MAX_TEXT) -> str:
    """Add the problem that the discussion began with, which is why there is a decision at all."""
    idle = "|".join((wording.DANGLING, wording.NARRATION, wording.SMALL_TALK, wording.AMENDS))
    told = [s for s in map(wording.bare, opening) if len(terms(s)) >= _MIN_TERMS]
    stated = [s for s in told if wording.is_firm(s) and not has(idle, s)]
    both = len(" ".join(stated[:2])) < _MAX_CONTEXT and not has(
        wording.ERRAND, "".join(stated[1:2])
    )
    problem = " ".join(stated[: 1 + both]) or next(filter(wording.is_question, told), "")
    context = shorten(problem, _MAX_CONTEXT)
    if context and has(wording.DANGLING, body):  # its "it" needs the problem before it
        return wording.joined([context, body])
    if share(terms(problem), terms(body)) > 1 - _NEW or len(body + context) > limit:
        return body
    return f"{body} Context: {context}" if context else body


def _telling(points: list[str], known: set[str]) -> list[str]:
    """Leave out each point that mostly repeats what comes before it."""
    kept, known = [], set(known)
    for point in points:
        words = terms(point)
        if 1 - share(words, known) >= _NEW or any(word.isdigit() for word in words - known):
            kept.append(point)
            known |= words
    return kept


def _worth(point: str, known: set[str]) -> float:
    """Reasons and exact values are what a recap tends to lose."""
    binding = has(wording.NORM, point) or has(wording.ORDER, point)
    reasoned = has(wording.REASON, point) or has(_DASH, point)
    only_answers = "? " in point and not (reasoned or binding)
    marks = reasoned + binding + wording.has_value(point) - 2 * only_answers
    return 1 - share(terms(point), known) + marks / 2


def _packed(sentences: list[str]) -> list[str]:
    parts: list[str] = []
    for sentence in (wording.joined([wording.capital(s)]) for s in sentences):
        if parts and len(parts[-1]) + len(sentence) < MAX_TEXT:
            parts[-1] += f" {sentence}"
        else:
            parts.append(shorten(sentence, 2 * MAX_TEXT))
    return parts
