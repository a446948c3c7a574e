"""The wording by which a passage shows that it explains something, and is not only a label."""

import re
from typing import NamedTuple

#: A mined memory's most characters: several have to fit in one slice.
MAX_LENGTH = 1300
#: A longer message, comment or paragraph is read only this far.
MAX_READ = 10_000
NO_REASON = "gives no reason"

WHY = (
    r"\b(?:because|otherwise|so that|due to|in order (?:to|for)|the reason|reason (?:is|being|for)"
    r"|so as to|hence|therefore|thus|or else|that(?:'s| is) why|which is why|on purpose"
    r"|deliberate(?:ly)?|intentional(?:ly)?|by design|work(?:s|ing)?[- ]?arounds?"
    r"|to (?:avoid|prevent|ensure|preserve|guarantee|protect|guard)"
    r"|(?:needed|necessary|required) (?:to|for|so|when|as|by|since)"
    r"|for (?:\w+ )?(?:compat\w*|performance|security|safety|historical|legacy)"
    r"|since (?!v?\d|version|then|python \d)\w+"
    r"|so (?:we|it|they|the|you|there|this|users?|do|don't|use|a|an|no)"
    r"|as (?:it|they|we|this|there|that|these|otherwise)(?:'\w+)?(?! (?:is|was|were)[.,]))\b|, so\b"
    r"|\b(?:weil|damit|porque|parce que|perché|omdat|ponieważ|потому что|так как|чтобы|иначе)\b"
    r"|因为|由于|否则|为了|避免|ため|ので|때문|위해"
)
RULE = (
    r"\b(?:must|never|(?:do not|don't) (?:use|call|remove|change|add|move|edit|rely|import|touch)"
    r"|(?:has|have|needs?) to (?:be|come|happen|run|stay|match|go)|(?:can(?:not|'t)|can not) \w+"
    r"|should(?: not|n't)|(?:not|n't) (?:thread[- ])?safe|unsafe to|in sync with|invariant"
    r"|important|careful|beware|caution|caveat|warning:|safety:|order matters|only works?)(?!\w)"
)
PROBLEM = (
    r"\b(?:previously|used to (?:be|have|\w+,)|before this|until now|regress\w+|caus(?:e[sd]?|ing)"
    r"|crash\w*|br(?:oke|oken|eaks?|eaking)|fail(?:s|ed|ing|ures?)?|leak\w*|races?|deadlock\w*"
    r"|hangs?|overflow\w*|corrupt\w*|incorrect(?:ly)?|wrong(?:ly)?|silently|accidental(?:ly)?"
    r"|unexpected(?:ly)?|bugs?|buggy|problem\w*|panic\w*|segfault\w*|vulnerab\w+|lost|would(?:n't)?"
    r"|(?:lead|led|result)(?:s|ed|ing)? (?:to|in)|(?:does|did|was|were|is|are|wo|could)(?: not|n't))\b"
)
EFFECT = (
    r"\b(?:(?:this|which|that|it)(?: \w+)? (?:allows?|enables?|avoids?|prevents?|ensures?|means"
    r"|lets|keeps|saves|reduces)|this way|that way|instead|rather than|no longer|however|unless)\b"
)
#: In a manual, where "must" and "so" are everywhere, only these mark a warning or a reason.
WARNING = (
    r"\b(?:must(?: not| only)? (?:be )?(?:call|run|hold|held|happen|come|stay|kept|keep|match|never)"
    r"|must not|(?:do not|don't|never|should (?:not|never)) (?:be )?(?:use|call|rely|change|modif)"
    r"|(?:not|n't) (?:thread[- ])?safe|in sync with|invariant|careful|beware|caution|caveat"
    r"|warning:|important:|safety:|work(?:s|ing)?[- ]?around|on purpose|deliberate|intentional"
    r"|because|the reason|to (?:avoid|prevent))"
)
_WEIGHTS = ((WHY, 2), (RULE, 2), (PROBLEM, 1), (EFFECT, 1))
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


def lowered(text: str) -> str:
    """Text as the patterns expect it. Words inside code or quotation marks are not the author's."""
    return re.sub(r"`+[^`\n]{1,200}`+|\"[^\"\n]{1,200}\"", "`x`", text.lower().replace("’", "'"))


def has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, lowered(text)))


def insight(text: str) -> int:
    """Score the signs of a reason, a rule, a problem and an effect; each counts at most twice."""
    lower = lowered(text)
    counts = ((len(set(re.findall(pattern, lower))), weight) for pattern, weight in _WEIGHTS)
    return sum(weight + (count > 1) for count, weight in counts if count)


def word_count(text: str) -> int:
    """Count plain words. Where words are written without spaces, two characters count as one."""
    dense = 0 if text.isascii() else len(re.findall(r"[\u3040-\u9fff]", text))
    return len(re.findall(_WORD, text)) + dense // 2


def finished(sentence: str) -> str:
    """Give a sentence its capital and full stop. A name that starts it keeps its spelling."""
    first = sentence.split(" ", 1)[0]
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
