"""What is worth keeping of an assistant's words: a restated rule, an accepted plan, a cause.

The rest is narration, a guess that nobody confirmed, or a memory that it was just shown.
"""

import re

from omni_memory.pipeline.chats import wording
from omni_memory.pipeline.chats.wording import bare, capital, has, share, terms

_RECAP = (
    r"(?i)^(?:[\w`'()-]+,? ){0,4}?(?:recap\w*|summar\w+|sum up|final|settled|agreed|decided"
    r"|decision|amended|revised|updated|confirm\w*|locked|rules?|policy|spec|contract|understood"
    r"|got it|in (?:short|full)|all together|putting it)\b[^:.?]{0,70}(?::\s*|\s[-–—]\s)"
)
_PROPOSES = (
    r"(?i)^(?:i(?:'d| would)(?: suggest| recommend)?|i (?:suggest|recommend"
    r"|propose)(?: that)?(?: we)?|i'll|i will|we should|let's|(?:my|the) (?:\w+ )?(?:plan|fix"
    r"|proposal|recommendation)(?: is to|:)) (?!be\b|like\b|love\b|need\b)"
)
_CHOSE = (
    r"^(?:i|we)(?:'ve| have)? (?:chose|chosen|used|kept|went with|opted|picked|switched|decided"
    r"|left)\b"
)
_CAUSE = (
    r"\b(?:root cause|the (?:real |actual |underlying )?(?:cause|problem|issue|bug|culprit)"
    r" (?:was|is|turned out)|(?:was|is) caused by|(?:fail|broke|crash|hung|happen)\w* because)\b"
)
_CITATION = r"\[[0-9a-z]{8,12}\]|\b(?:from|in|per|according to) (?:project |the |my )?memory\b"
#: The share of a sentence's words that the user has to have used, for it to restate them.
_RESTATES = 0.3
_MIN_TERMS = 3


def restatement(sentences: list[str], settled: set[str]) -> tuple[list[str], bool]:
    """Return the sentences that say again what was settled, and whether they are called a recap."""
    for n, sentence in enumerate(sentences):
        if opening := re.match(_RECAP, sentence):
            rest = _without_label(sentence, opening.end())
            run = [s for s in (rest, *sentences[n + 1 :]) if states(s)]
            if len(terms(" ".join(run)) & settled) >= min(_MIN_TERMS, len(settled)):
                return run, True
    kept: list[str] = []
    follows = False
    for sentence in (_as_rule(bare(s)) for s in sentences):
        words = terms(sentence)
        restates = share(words, settled) >= _RESTATES or share(settled, words) >= 2 * _RESTATES
        binds = has(wording.NORM, sentence) and wording.has_value(sentence)
        if has(wording.DANGLING, sentence):
            follows = follows and (restates or wording.has_value(sentence))
        else:
            follows = (restates or binds) and len(words) >= _MIN_TERMS
        follows = follows and states(sentence) and not sentence.endswith(":")
        if follows:
            kept.append(sentence)
    return kept, False


def proposal(sentences: list[str]) -> list[str]:
    """Return a design that the assistant put forward, as a rule; a mere next step is none."""
    for n, sentence in enumerate(map(bare, sentences)):
        rule = _as_rule(sentence)
        if rule != sentence and states(rule) and not has(r"^(?:\w+ ){1,2}(?:it|that|this)\b", rule):
            reasons = [
                s for s in sentences[n + 1 : n + 2] if has(wording.DANGLING, s) and states(s)
            ]
            text = " ".join([rule, *reasons])
            designs = has(wording.ORDER, rule) or not has(wording.ERRAND, rule)
            if designs and (has(wording.REASON, text) or has(r"\s[-–—]\s|—", text) or reasons):
                return [rule, *reasons]
    return []


def choices(sentences: list[str]) -> list[str]:
    """Return the choices that the assistant says it made, each with its reason."""
    chosen = (s for s in map(bare, sentences) if has(_CHOSE, s) and wording.is_firm(s))
    reasoned = (s for s in chosen if has(r"\b(?:because|since|so that|to avoid|otherwise)\b", s))
    return [capital(re.sub(r"^(?:I|We)(?:'ve| have)? ", "", s)) for s in reasoned if not cites(s)]


def cause(sentences: list[str]) -> list[str]:
    """Return the last sentence that names a fault's cause, with the next if it gives the fix."""
    for n in reversed(range(len(sentences))):
        sentence = bare(sentences[n])
        if has(_CAUSE, sentence) and states(sentence) and not has(wording.DANGLING, sentence):
            mends = r"^(?:the fix|fixed|i (?:fixed|changed|added|replaced|moved|removed)|it|this)\b"
            return [sentence, *(s for s in sentences[n + 1 : n + 2] if has(mends, s))]
    return []


def cites(sentence: str) -> bool:
    return has(_CITATION, sentence)


def states(sentence: str) -> bool:
    talk = has(wording.NARRATION, sentence) or has(wording.SMALL_TALK, sentence)
    return bool(terms(sentence)) and wording.is_firm(sentence) and not talk and not cites(sentence)


def _as_rule(sentence: str) -> str:
    """Turn "I'd key it on the email" into "Key it on the email"."""
    rule = re.sub(_PROPOSES, "", sentence)
    errand = has(wording.ERRAND, rule) and not wording.has_value(rule)
    return sentence if rule == sentence or errand else capital(rule)


def _without_label(sentence: str, end: int) -> str:
    """Drop "Final rule:", but keep a label that names its subject or what it replaces."""
    label = sentence[:end]
    return (
        bare(sentence)
        if wording.has_value(label) or len(terms(label)) > 3
        else capital(sentence[end:])
    )
