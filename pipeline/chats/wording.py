"""How English chat marks an order, a doubt, a passing remark or a reply.

The prompt hook imports this, so its patterns are text and compile on first use.
"""

from __future__ import annotations

import re

from omni_memory.pipeline import prose

#: Verbs that ask the agent to do something now, and leave no rule behind.
_ERRAND_VERBS = (
    "run|rerun|re-run|try|look|check|show|go|continue|proceed|fix|explain|tell|open|read|find|see"
    "|commit|push|ship|help|review|investigate|debug|dig|let|start|finish|carry|do(?! not)|test"
    "|verify|add|create|implement|build|update|refactor|rename|clean|give|list|summari[sz]e"
    "|search|undo|revert|install|write|make|move|remove|delete|change|bump|document|draft"
    "|generate|migrate|remember to|extract|inline|print|pull|rebase|copy|paste|redo"
)
#: Verbs that say how something is to work.
_DESIGN_VERBS = (
    "use|keep|treat|return|round|sort|order|match|store|set|cap|limit|clamp|skip|ignore|drop|strip"
    "|take|pick|choose|prefer|avoid|leave|put|send|raise|throw|reject|accept|allow|deny|block|count"
    "|compare|normali[sz]e|lowercase|uppercase|trim|split|join|merge|map|hash|key|retry|wait|fail"
    "|fall|default|apply|call|pass|parse|format|encode|decode|escape|quote|mask|log|emit|cache|pin"
    "|wrap|convert|compute|multiply|divide|subtract|truncate|pad|prefix|append|replace|preserve"
    "|include|exclude|require|validate|stick|switch|stop|name|group|filter|honou?r|respect|follow"
    "|disable|enable|lock|batch|index|load|save|serve|expire|stage|deploy|import|export|resolve"
    "|stream|accumulate|collapse|dedupe|scale|shard|sign|encrypt|throttle|poll|prepend|assume"
)
#: Words that come before "the" or "it" and give no order.
_LINKING = (
    "and|but|for|not|now|then|than|that|what|when|where|which|while|why|how|who|with|without|from"
    "|into|over|under|about|after|before|since|because|unless|until|once|though|although|even|also"
    "|just|like|unlike|all|both|half|are|were|had|have|did|can|could|would|should|will|may|might"
    "|maybe|still|yes|yeah|yep|okay|sure|plus|per|via|inside|within|between|across|through|around|against|during|behind|beyond"
    "|given|otherwise|often"
    "|love|got|saw|ran|found|thought|hope|guess|think|imagine|say|right|well|today|here|there"
)
_CLAUSE = (
    r"(?:^|[:;] |\s[-–—] |—|^(?:if|when|on|for|in|unless|once|after|before)\b[^.]{3,120}?"
    r"(?:, |(?<!\bi)(?<!we)(?<!you)(?<!to)(?<!the)(?<!\ba)(?<!ould)(?<!will)(?<!can)"
    r" (?=\w+ (?:the|an?|it|them)\b)))"
    r"(?:(?:and|but|so|then|just|also|please|first|instead|only|let's|we'll),? )*"
)
#: Any other verb is known by its place: a plain word that starts a clause and has an object.
_ANY_VERB = (
    rf"(?!(?:{_ERRAND_VERBS}|{_LINKING})\b)[a-z]{{3,14}}(?<!ed)(?<!ing)(?<!ly)(?<![^s]s)"
    r"(?= (?:the|every|each|all|any|both|it|them|anything|everything) )"
)
ORDER = (
    rf"{_CLAUSE}(?:{_DESIGN_VERBS}|{_ANY_VERB}|make (?:it|them|sure)|go with|change it to"
    r"|let (?:it|them)|don't|do not|never|always)"
    r" (?!(?:is|are|was|of|going|me|an eye|a look|mind|good|nice|worry|know)\b)"
)
ERRAND = (
    rf"^(?:(?:please|now|next|then|also|and|just|let's|let us),? )*(?:{_ERRAND_VERBS})\b"
    r"|^(?:can|could|would|will) (?:you|we)\b|^i (?:want|need|'d like) (?:you )?to\b"
)
NORM = (
    r"\b(?:must(?! have\b|'ve)|shall|(?:is|are) (?:never|always)|(?:we|it|they) (?:never|always)"
    r"|ha(?:s|ve) to (?:be|stay|match|use|keep)|not allowed|forbidden|mandatory|off[- ]limits"
    r"|on purpose|deliberate(?:ly)?|by design|non-negotiable)\b"
    r"|\b(?:rule|policy|convention|contract|spec)(?: here)?(?: is\b| says\b|:)"
)
#: "Don't touch the tests" bounds the task in hand, where "Don't add comments" is a rule.
FOR_THIS_TASK = (
    r"^(?:don't|do not) (?:touch|change|modify|edit|run|commit|push|do|bother|start|look at|stop)"
    r"(?: (?:the|this|that|these|it|them|anything|any other)\b|\W*$)|^\w+ (?:it|that) back\b"
)
SHOULD = r"\b(?:should(?:n't)?|needs? to|wants?|never|always|only)\b"
#: A guess, an impression or a story of what happened, none of which lays anything down.
MUSING = (
    r"\b(?:seem(?:s|ed)?|feels?|felt|(?:look|sound)s? like|likely|potentially|in theory|could"
    r"|i (?:recall|remember|noticed|found|saw|tried|mean|forgot)|think(?:ing)? (?:about|of)"
    r"|thinking|thoughts?|curious)\b"
)
CONTRAST = (
    r"\b(?:instead of|rather than)\b|, (?:and )?(?:not|never) |\bover \w+,? because|^(?:don't"
    r"|do not) use .*[,;] use "
)
REASON = rf"{prose.REASON}|\bthat's (?:why|what|how)\b|\bwould (?:break|\w+ the)\b"
PASSING = (
    r"\b(?:for (?:now|the (?:moment|time being)|a (?:sec(?:ond)?|moment|minute|bit|while))"
    r"|(?:just |only )?(?:this (?:once|time)|for (?:today|this (?:run|session|chat|test|demo|pr)))"
    r"|temporar(?:il)?y|to debug|while (?:we|i)(?:'re|'m)? (?:debug|test|investigat)\w*|throwaway"
    r"|(?:and|to) see (?:if|whether)|wip|just to (?:see|check|test|try)|quick(?:ly)? (?:test"
    r"|check|try|hack)|(?:revert|remove|undo) (?:it|that|this) (?:later|after\w*)|(?:not"
    r"|n't) .{0,40}\byet\W*$)"
)
#: These date or weaken a main clause. In the reason that follows one, they leave it standing.
_WAVERING = (
    r"\b(?:right now|at the moment|(?:this|all) (?:week|morning|afternoon)|tonight|today|lately"
    r"|might|possibly|probably|(?:we|you|i) (?:could|may)|consider(?:ing|ed)?)\b"
)
_REASON_STARTS = r"(?<=.{12})(?:[,;] (?=\S+ \S+ \S)|\s[-–—]\s|—|\b(?:because|since|otherwise)\b)"
HEDGE = (
    r"\b(?:maybe|perhaps|wonder(?:ing)?|not sure|unsure|what if|someday"
    r"|i (?:think|guess|suppose|suspect|feel|was thinking|bet)|(?:i'm|we're) (?:thinking|leaning)"
    r"|one (?:option|idea)|at some point|tempted"
    r"|would be (?:nice|good|great|cool)|(?:haven't|not) decided|undecided|hypothetically)\b"
)
SMALL_TALK = (
    r"^(?:thanks|thank you|hi|hello|hey|sorry|my apologies|apologies|good (?:to know|call|idea"
    r"|point|catch|question)|(?:that |it |this )?(?:makes|clarifies|helps|sounds|looks)\b|will do"
    r"|never mind|you're (?:absolutely )?right|(?:that's|this is) (?:a )?(?:really "
    r"|very )?(?:good|great|fair|excellent|helpful|valid|interesting))|\b(?:let me know|happy to"
    r"|hope (?:this|that) helps)\b"
)
#: The speaker's own doings and plans.
NARRATION = (
    r"^(?:\w+,? ){0,2}(?:i'll|i will|i'm|i am|i've|i have|i was|i can|i need|i see|i had|i just"
    r"|let me|my (?:goal|plan))\b|^(?:running|checking|reading|looking)\b|^\w+ing\W*$"
    r"|\b(?:tests?|suite) (?:now |all |still )*(?:pass|passes|passed|(?:is|are) (?:green"
    r"|passing))\b"
)
DANGLING = (
    r"^(?:(?:and|but|so|because|since|otherwise),? )?(?:it|its|this|that|they|them|these|those"
    r"|both|neither|either|same)\b(?! (?:repo|repository|project|codebase)\b)"
    r"|^(?:because|since|otherwise|which)\b"
)
CORRECTS = (
    r"^(?:\w+,? )?(?:no(?:pe)?|nah|not)(?:[,.!]| [-–—]|$)"
    r"|^(?:no\b(?! (?:problem|worries|rush|idea))|not\b|wrong|close\b|almost|careful"
    r"|wait\b|stop\b|don't|do not|neither|too \w+|\w+ corrections?\b|correction)"
    r"|^[^.?]{0,80}\b(?:is|are|that's|it's|you're) (?:still |also |just )?(?:wrong|incorrect"
    r"|backwards|too \w+|not (?:right|what|how|quite))|^[^.?]{0,80}\bright\b[^?]{0,120}\bbut\b"
    r"|^[^.?]{0,80}\b(?:won't|doesn't|wouldn't) (?:work|fix|do|help|fly)"
    r"|^[^.?]{0,40}\byou(?:'ve| have)? mis(?!sed)\w+"
    r"|^(?:that|this)(?:'d| would| will) (?!be\b|work|do)"
)
RETRACTS = (
    r"^(?:\w+\W+){0,2}(?:actually|scratch that|on second thoughts?|forget (?:that|what i said)"
    r"|i was wrong|my (?:mistake|bad)|never mind|change of plans?|i changed my mind)\b"
)
_A_CHANGE = (
    r"(?:update|change|correction|exception|follow-up|tweak)s? (?:to|on) (?:the|our|that|what)"
)
#: Names something that was settled before, in order to change it.
REVISITS = (
    r"\b(?:amend\w*|supersed\w+|change of plans?|changed (?:my|our) minds?|walk(?:ing)? back"
    rf"|{_A_CHANGE}(?= .{{0,40}}\b(?:rule|decision|policy|we)\b)"
    r"|(?:rule|decision|policy|what|thing) (?:that )?(?:we|you|i) (?:decided|agreed|settled|set"
    r"|said)|we (?:\w+ )?(?:decided|agreed|settled|said|chose)\b.{0,80}\b(?:but|earlier|before"
    r"|last)|(?:we|you) (?:picked|chose|set|agreed on|settled on)\b.{0,120}\bnow"
    r"|(?:earlier|previous|old|original|last \w+'s) (?:\S+ ){0,2}(?:rule|decision|policy))\b"
)
#: These words also open bug reports, so they mark an amendment only where something is settled.
AMENDS = (
    rf"{REVISITS}|\b(?:revis(?:e|es|ed|ing|it\w*|ion)|overrid(?:es|ing) (?:the|our|what)|scrap"
    rf"|{_A_CHANGE}|no longer|any ?more|now,? (?:not|instead of|rather than)|used to be"
    r"|\w+ed from \d\S* (?:\w+ )?to|(?:about|back to|back on) \S+(?: \S+){0,2} again)\b"
)
_OPENERS = (
    r"(?i)^(?:(?:yes|yeah|yep|yup|no|nope|ok|okay|right|exactly|correct|sure|good|great|fine|close"
    r"|perfect|excellent|almost|actually|wait|hmm+|ah|oh|well|agreed|understood|got it|noted|cool"
    r"|nah|ugh(?: no)?|alright|definitely|absolutely(?: not)?|confirmed"
    r"|done|implemented|changed|not quite|wrong|first|second|third|finally|also|btw|by the way|fyi"
    r"|scratch that|heads[- ]up|(?:one|two|three|a few) (?:more|last|other)? ?(?:thing"
    r"|correction)s?|one more|on second thoughts?)(?:[,.:;!]+\s*|\s*[-–—]+\s+|\s*—|$)"
    r"|(?:and|but|so|then|also|please|just),? (?!that\b))+"
)
_FILLER = frozenset(
    """about after all also and any are because been before being both but can could did does doing
    don each for from get gets got had has have her here how into isn its just let like make may
    more most much need not now off okay one only other our out over own please same should since
    some still such than that the their them then there these they thing this those too use used
    uses using very want was way were what when where whether which while who why will with would
    yes you your""".split()  # noqa: SIM905 - a list would take a hundred lines
)
#: Past this length a user's message holds a paste, and only its two ends are their own words.
_TYPED = 3000
_STEM = 5


def has(pattern: str, text: str) -> bool:
    return re.search(pattern, text.lower()) is not None


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"')*` ").endswith("?")


def is_firm(sentence: str) -> bool:
    """Whether a sentence is meant to stand: it is no question, doubt or remark for the moment."""
    meant = re.sub(r"(?i)^.{0,9}\bI think .{1,80}? but ", "", sentence)  # a polite way to differ
    loose = has(HEDGE, meant) or has(PASSING, sentence) or has(_WAVERING, _main(meant))
    return not (loose or is_question(sentence))


def is_reasoned(sentence: str) -> bool:
    return has(REASON, sentence) or has(CONTRAST, sentence)


def muses(sentence: str) -> bool:
    return has(MUSING, _main(sentence))


def _main(sentence: str) -> str:
    """Return a sentence up to its reason. What only sets the scene counts with what follows."""
    if has(r"^(?:if|when|for|in|on|as|given|since|while|although|though)\b", sentence):
        return sentence
    return re.split(_REASON_STARTS, sentence, maxsplit=1)[0]


def has_value(sentence: str) -> bool:
    """Whether it names a number, an address, a literal or a piece of code."""
    return (
        re.search(r"\d|`|://|\w_\w|[a-z]\.[a-z]{2}|[a-z][A-Z]|\w/\w|\s['\"]\S", sentence)
        is not None
    )


def terms(text: str) -> set[str]:
    """Return the stems of the words that carry a text's subject."""
    words = re.findall(r"[^\W\d_]{3,}|\d+", text.lower())
    return {word.removesuffix("s")[:_STEM] for word in words if word not in _FILLER}


def share(part: set[str], whole: set[str]) -> float:
    """Return how much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


def said(message: str, *, typed: bool = False) -> list[str]:
    """Return a message's sentences, without code blocks, quotations, tables, logs or markup."""
    text = re.sub(r"(?ms)^[ \t]{0,20}(```|~~~).*?(?:^[ \t]{0,20}\1|\Z)", "\n", message)
    pasted = (
        r"(?m)^(?:[>|$#].*|(?: {4}|\t)(?![ \t]{0,20}(?:[-*•]|\d+\.) ).*|Traceback .*"
        r"|\[\w{8,12}\] .*|\[?\d[\d:T.-]{7}.*)$"
    )
    text = re.sub(
        r"(?<!\*)\*\*(?=[\w`])([^*\n]{1,200})(?<! )\*\*(?!\*)", r"\1", re.sub(pasted, "", text)
    )
    if typed and len(text) > _TYPED:
        first, *rest = prose.paragraphs(text) or [""]
        text = "\n\n".join(part for part in (first, *rest[-1:]) if len(part) <= _TYPED)
    if typed:  # people end a sentence with a new line, and start one without a capital
        text = re.sub(r"\n(?=[A-Z])|(?<=\w{3}[.?!])(?<!etc\.) (?=[a-z]+ )", "\n\n", text)
    return prose.sentences(text)


def bare(sentence: str) -> str:
    """Return a sentence without the "No," or "And" that ties it to the turn before."""
    rest = re.sub(_OPENERS, "", sentence)
    return rest if rest == sentence else capital(rest)


def capital(sentence: str) -> str:
    """Start with a capital, unless the first word is code."""
    return (
        sentence[0].upper() + sentence[1:]
        if re.match(r"[a-z']+(?:[ ,]|\.?$)", sentence)
        else sentence
    )


def joined(sentences: list[str]) -> str:
    """Join sentences, of which some were items of a list and have no full stop."""
    ended = r"[.!?:;。][\"')`*]*$"
    whole = [s if re.search(ended, s) else f"{s.rstrip(',')}." for s in sentences]
    return " ".join([*whole[:1], *map(capital, whole[1:])])
