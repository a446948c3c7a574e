"""What is worth keeping of an assistant's words: a restated rule, an accepted plan, a cause.

The rest is narration, a guess that nobody confirmed, or a memory that it was just shown.
"""

import re
from itertools import dropwhile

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
_OFFERS = r"^(?:i|we) (?:can|could)\b|^(?:proposal|suggestion|plan)\b"
_DID = (
    r"^(?:i|we)(?:'ve| have)? (?:\w{2,}ed|wrote|rewrote|written|made|set|put|kept|built|split)\b"
    r"(?<!need)(?<!noticed)|^(?:\S+ ){1,3}now \w+s\b"
)
#: "I've updated `f`: it…" is read as "`f`: it…".
_REPORTED = r"^I(?:'ve| have)? \w+ed (?=\S+(?:: | so | to ))"
_NARROWS = r"^(?:(?:yes|yeah|ok|okay|sure|fine)\W+(?:but )?)?(?:only|except|not (?:just|only)) "
_APPROVES = r"\b(?:is|are|'s|looks?|sounds?) (?:\w+ )?(?:right|fine|good|correct|ok|okay)\b"
_CHOSE = (
    r"^(?:i|we)(?:'ve| have)? (?:chose|chosen|used|kept|went with|opted|picked|switched|decided"
    r"|left)\b"
)
_CAUSE = (
    r"\b(?:root cause|the (?:real |actual |underlying )?(?:cause|problem|issue|bug|culprit)"
    r" (?:was|is|turned out)|(?:was|is) caused by|(?:fail|broke|crash|hung|happen)\w* because)\b"
)
_CITATION = r"\[[0-9a-z]{8,12}\]|\b(?:from|in|per|according to) (?:project |the |my )?memory\b"
#: The share of a restatement's words that have to have been said before.
FAITHFUL = 0.6
_RESTATES = 0.3
_MIN_TERMS = 3
_MAX_CONFIRMING = 2


def summing_up(sentences: list[str]) -> tuple[list[str], bool]:
    """Return what a message states, from any "Final rule:" on, and whether it is put as a recap."""
    for n, sentence in enumerate(sentences):
        if label := re.match(_RECAP, sentence):
            rest = _without_label(sentence, label.end())
            return [s for s in (rest, *sentences[n + 1 :]) if states(s)], True
    concludes = has(r"^(?:(?:ok|okay|right)\W+)?so\b", "".join(sentences[:1]))
    stated = [s for s in map(bare, sentences) if states(s) and not re.match(_PROPOSES, s)]
    return list(dropwhile(lambda s: has(wording.DANGLING, s), stated)), concludes


def confirmation(sentences: list[str], settled: set[str], told: set[str]) -> list[str]:
    """Return the sentences that restate what was just `settled`, or what was `told` before."""
    kept: list[str] = []
    follows = False
    for sentence in sentences:
        label = re.match(_RECAP, sentence)
        rule = _as_rule(_without_label(sentence, label.end()) if label else bare(sentence))
        rule = capital(re.sub(_REPORTED, "", rule))
        words = terms(rule)
        restates = share(words, settled | told) >= _RESTATES or share(settled, words) >= FAITHFUL
        binds = has(rf"{wording.NORM}|{wording.SHOULD}", rule) and wording.has_value(rule)
        if has(wording.DANGLING, rule):
            follows = follows and (restates or wording.has_value(rule))
        else:
            follows = (restates or binds) and len(words) >= _MIN_TERMS
        follows = follows and states(rule) and not has(r":$|^\w+ed (?:to )?\S+$", rule)
        if follows:
            kept.append(rule)
    return kept[:_MAX_CONFIRMING]


def proposes(sentences: list[str]) -> bool:
    """Whether the assistant has put forward a way to do something."""
    return any(re.match(_PROPOSES, bare(s)) or has(_OFFERS, s) for s in sentences)


def acts(sentences: list[str]) -> bool:
    """Whether the assistant has done something, or put forward a way to."""
    return proposes(sentences) or any(has(_DID, bare(s)) for s in sentences)


def endorsed(before: list[str], reply: list[str]) -> list[str]:
    """Return the clauses of a proposal that a reply approves of, or all that it only narrows."""
    clauses = [c for s in reply for c in re.split(r"(?i)(?:^|,? )(?:but|except|though) ", s)]
    liked = terms(" ".join(c for c in clauses[:1] if has(_APPROVES, c)))
    disliked = terms(" ".join(clauses[1:]))
    plans = [rule for s in map(bare, before) if (rule := _as_rule(s)) != s and states(rule)]
    if has(_NARROWS, "".join(reply[:1])):
        return [wording.joined([plan]) for plan in plans[-1:]]
    parts = [part for plan in plans for part in re.split(r",? and |; ", plan)]
    return [
        wording.joined([capital(part)])
        for part in parts
        if len(terms(part) & liked) > 1 and not terms(part) & disliked - liked
    ]


def options(message: str) -> dict[str, str]:
    """Return the first sentence of each numbered or lettered choice, by its label."""
    items = re.findall(r"(?im)^[\s*#-]{0,6}(?:option )?([1-9a-d])[.):]\** +(.+)", message)
    return {label.lower(): "".join(wording.said(item)[:1]) for label, item in items}


def proposal(sentences: list[str]) -> list[str]:
    """Return a design that the assistant put forward, as a rule; a mere next step is none."""
    for n, sentence in enumerate(map(bare, sentences)):
        rule = _as_rule(sentence)
        if rule == sentence or not states(rule) or has(r"^(?:\w+ ){1,2}(?:it|that|this)\b", rule):
            continue
        reasons = [s for s in sentences[n + 1 : n + 2] if has(wording.DANGLING, s) and states(s)]
        if reasons or has(rf"{wording.REASON}|{wording.CONTRAST}|\s[-–—]\s|—", rule):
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
    talk = talk or wording.muses(sentence) or has(r"^i \w+ed\b", sentence)
    return bool(terms(sentence)) and wording.is_firm(sentence) and not talk and not cites(sentence)


def _as_rule(sentence: str) -> str:
    """Turn "I'd key it on the email" into "Key it on the email"."""
    rule = re.sub(_PROPOSES, "", sentence)
    errand = has(wording.ERRAND, rule) and not has(wording.REASON, rule)
    return sentence if rule == sentence or errand else capital(rule)


def _without_label(sentence: str, end: int) -> str:
    """Drop "Final rule:", but keep a label that names its subject or what it replaces."""
    label = sentence[:end]
    return (
        bare(sentence)
        if wording.has_value(label) or len(terms(label)) > 3
        else capital(sentence[end:])
    )
