"""The wording by which a passage shows that it explains something, and is not only a label."""

import re
from functools import lru_cache
from typing import NamedTuple

#: A mined memory's most characters: several have to fit in one slice.
MAX_LENGTH = 1300
#: A longer message, comment or section is read only this far.
MAX_READ = 10_000
NO_REASON = "gives no reason"
DANGLING = "does not read on its own"

WHY = (
    r"\b(?:because|so that|due to|in order (?:to|for)|the reason|reason (?:is|being|for)|so as to"
    r"|hence|therefore|thus|thereby|or else|that(?:'s| is) why|which is why|on purpose"
    r"|deliberate(?:ly)?|intentional(?:ly)?|by design|work(?:s|ing)?[- ]?arounds?"
    r"|we (?:chose|choose|decided|opted|settled|went with)"
    r"|otherwise(?=,? (?:it|they|the|this|there)\b|[^.]{0,80}(?:\b(?:would|will|won't|could|can|may"
    r"|might|gets?|ends? up)\b|'d |'ll ))|motivation|rationale|the (?:goal|idea|intent\w*) is"
    r"|to (?:avoid|prevent|ensure|preserve|guarantee|protect|guard|comply|work with|allow|let)"
    r"|(?:needed|necessary|required) (?:to|for|so|when|as|by|since)"
    r"|for (?:\w+ )?(?:compat\w*|performance|security|safety|historical|legacy)"
    r"|since (?!v?\d|version|then|the (?:last|start|epoch))\w+"
    r"|so (?:we|it|they|the|you|there|this|users?|do|don't|use|an?|no|let's|just)"
    r"|so (?:\S+ ){1,3}(?:is|are|can|will|won't|do|does|doesn't|don't|stays?|gets?)"
    r"|(?<!such )(?<!same )(?<!long )(?<!soon )as (?:it|they|we|this|there|these|otherwise)"
    r"(?! (?:is|was|were|are|go)\W{0,2}$)"
    r"|weil|damit|porque|parce que|perché|omdat|ponieważ|потому что|так как|чтобы|иначе)\b"
    r"|[,;] so\b(?! on| far)|因为|由于|否则|为了|避免|ため|ので|때문|위해"
)
RULE = (
    r"\b(?:must|never|(?:do not|don't) (?:use|call|remove|change|add|move|edit|rely|import|touch)"
    r"|(?:has|have|needs?) to (?:be|come|happen|run|stay|match|go)|can(?:not|'t| not)"
    r"|should(?: not|n't)|(?:not|n't) (?:thread[- ])?safe|unsafe to|in sync with|invariant"
    r"|important|careful|beware|caution|caveat|warning:|safety:|order matters|only works?)(?!\w)"
)
PROBLEM = (
    r"\b(?:previously|used to (?:be|have)|(?:before|prior to) this|until now|regress"
    r"|caus(?:e|ing)|crash|br(?:oke|eaks?\b|eaking)|fail|leak|races?\b|racy|deadlock|hangs?\b|overflow|corrupt"
    r"|incorrect|wrong|silently|accidental|unexpected|bug|problem|panic|segfault|vulnerab|attack"
    r"|los[et]\b|would|slow|expensive|unreliabl|unfortunately|(?:lead|led|result)\w* (?:to|in)\b"
    r"|(?:does|did|was|were|wo|could)(?: not|n't)|not (?:\w+ )?(?:supported|available|allowed))"
)
_EFFECT = (
    r"\b(?:(?:this|which|that|it)(?: \w+)? (?:allows?|enables?|avoids?|prevents?|ensures?|means"
    r"|lets|keeps|saves|reduces|restores|makes)|(?:this|that) way|instead|rather than|no longer"
    r"|to (?:support|keep|match|enable|reduce|make (?:sure|it))|intended for|no effect|currently"
    r"|we (?:do not |don't |only |still |also )?(?:need|want|have to|rely|assume|expect))\b"
)
_CONTRAST = (
    r"\b(?:but|however|(?:al)?though|whereas|unlike|even (?:if|when)|despite|anyway|may|might"
    r"|note(?: that|:)?|assum\w+|relies|guaranteed?)\b"
)
#: What lies outside the code, so that reading the code cannot tell it.
OUTSIDE = (
    r"\b(?:(?:rfc|pep|cve)[ -]?\d+|spec|specification|posix|windows|mac ?os|linux|android|kernel"
    r"|\w+bsd|safari|chrome|firefox|browsers?|upstream|third[- ]party|backwards?[- ]compat\w*"
    r"|[a-z.]{2,20} ?(?:[<>]=? ?|v)?\d{1,2}\.\d+)\b|#\d{2,}|https?://"
)
#: In a manual, where "must" and "so" are everywhere, only these mark a warning or a reason.
WARNING = (
    r"\b(?:must(?: only)? (?:be )?(?:call|run|hold|held|happen|come|stay|kept|keep|never|not)"
    r"|(?:do not|don't|never|should (?:not|never)) (?:be )?(?:use|call|rely|change|modif)"
    r"|(?:not|n't) (?:thread[- ])?safe|in sync with|invariant|careful|beware|caution|caveat"
    r"|warning:|important:|safety:|work(?:s|ing)?[- ]?around|on purpose|deliberate|intentional"
    r"|because(?! of)|the reason (?:is|for|we|why)|to (?:avoid|prevent))"
)
_WEIGHTS = ((WHY, 2), (RULE, 2), (PROBLEM, 1), (_EFFECT, 1), (_CONTRAST, 1), (OUTSIDE, 1))
_WORD = r"(?<![\w`./-])[^\W\d_]{2,}(?:'\w+)?(?![\w(`/]|\.\w)"


class Reading(NamedTuple):
    """What an extractor made of a passage. `quote` is the statement itself, without its setting."""

    text: str
    quote: str = ""
    kind: str = "fact"
    skipped: str | None = None


def refused(text: str, reason: str) -> Reading:
    """A passage that is not kept. Enough of it is recorded to recognise it."""
    return Reading(" ".join(text[:400].split())[:200], skipped=reason)


@lru_cache(maxsize=64)
def lowered(text: str) -> str:
    """Text as the patterns expect it. Words inside code or quotation marks are not the author's."""
    lower = " ".join(text.lower().replace("’", "'").split())
    return re.sub(r"`{1,2}[^`]{1,200}`{1,2}|\"[^\"]{1,200}\"", "`x`", lower)


def has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, lowered(text)))


@lru_cache(maxsize=64)
def insight(text: str) -> int:
    """Score the signs of an explanation. A second, different sign of one sort adds one more."""
    lower = lowered(text)
    counts = ((len(set(re.findall(pattern, lower))), weight) for pattern, weight in _WEIGHTS)
    return sum(weight + (count > 1) for count, weight in counts if count)


def word_count(text: str) -> int:
    """Count plain words. Where words are written without spaces, two characters count as one."""
    dense = 0 if text.isascii() else len(re.findall(r"[\u3040-\u9fff]", text))
    return len(re.findall(_WORD, text)) + dense // 2


def finished(sentence: str) -> str:
    """Give a sentence its capital and full stop. A name that starts it keeps its spelling."""
    first = sentence.split(" ", 1)[0].replace("'", "").rstrip(",")
    if first.isalpha() and first.islower():
        sentence = sentence[0].upper() + sentence[1:]
    return sentence if re.search(r"[.!?。][\"')*]*$", sentence) else sentence.rstrip(":;, ") + "."


def fitted(sentences: list[str], limit: int = MAX_LENGTH) -> str:
    """Join as many of the first sentences as fit."""
    kept: list[str] = []
    for sentence in sentences:
        limit -= len(sentence) + 1
        if limit < 0:
            break
        kept.append(sentence)
    return " ".join(kept)
