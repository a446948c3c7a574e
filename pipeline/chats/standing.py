"""What a user says that stands with no conversation around it: rules, preferences and facts."""

from __future__ import annotations

import re

from omni_memory.pipeline import prose
from omni_memory.pipeline.chats import wording
from omni_memory.pipeline.chats.wording import DANGLING, bare, has, terms
from omni_memory.schemas.memory import Memory, branch_of, memory_id

_REMEMBER = (
    r"(?i)^(?:(?:can|could|would) you )?(?:please )?(?:(?:remember|keep in mind|bear in mind"
    r"|(?:don't|do not) forget)(?: this(?=:)| that)?|(?:note )?for (?:future reference|the record))"
    r"[:,]? (?!(?:when|how|what|why|where|me|the time|this|that)\b)"
)
_LASTING = (
    r"(?i)\b(?:from now on|(?:going|moving) forward|henceforth|as a rule|(?:new|house|team) rule:"
    r"|in (?:the )?future(?=,))[,:]?\s*|^rule: "
)
_ABSOLUTE = (
    r"^(?:(?:in|for|on|when|before|after) [^,]{3,60}, )?(?:(?:we|you) (?:must |should )?)?"
    r"(?:never(?! mind| seen| heard| knew| thought)|always|(?:don't|do not) ever) (?!\w+ed\b|good"
    r"|nice|a )\w|^(?:make sure|be sure to) .*\b(?:every time|each time|always|never)\b"
    r"|^in this (?:repo|repository|project|codebase|team),? (?:we|use|all|every)\b"
)
#: A ban on a kind of thing, and not on one thing in the task at hand.
_BAN = (
    r"^(?:(?:we )?(?:don't|do not) (?:use|add|write|import|put|leave)|stop (?:using|adding|writing"
    r"|putting)) (?!(?:the|this|that|an?|any)\b)\w|^no [\w` -]{3,40} (?:anywhere|ever|allowed)\b"
)
#: What is said so that the agent knows it, and asks for nothing.
_WARNS = r"^(?:fyi|heads[- ]up|be aware|beware|careful|watch out|gotcha)\b"
_PREFERENCE = (
    r"^(?:i|we) (?:\w+ly |much |always )?prefer\b|^prefer\b|^my preference is\b|^i (?:like"
    r"|want) .{3,60}\b(?:every(?:where)?|always)\b"
)
_DECIDED = (
    r"^(?:we|i|the team)(?:'ve| have| has)? (?:decided|agreed|chose|settled on)\b|^decision: "
    r"|^we(?:'re| are) going with\b"
)
_CHOICE = r"^(?:let's|we'll|we will) (?:use|go with)\b"
_STATE = (
    r"^(?:note(?: that|:) )?(?:[\w`'./-]+ ){1,6}(?:uses|use|runs? (?:on|in|at|under)|lives? (?:in"
    r"|at|under)|listens on|requires|expects|defaults to|points (?:to|at)|(?:only )?(?:supports"
    r"|accepts|allows)|is (?:deployed|hosted|stored|generated|pinned|capped|limited|owned)"
    r"|expires? after|(?:limit|timeout|port|url|region|version|quota) is) "
)
_POINTS_BACK = r"^(?:\w+ ){0,4}?(?:it|that|this|them|those|so)(?:[.,!]|$| (?:again|way|here|one)\b)"
#: A plain fact is no complaint, condition or story.
_NOT_PLAIN = (
    r"\b(?:still|wrong|broken|bug|fails?|failing|crash\w*|traceback|instead of|but|now"
    r"|current(?:ly)?|to use)\b|^(?:when|if|once|i|you|\w+ing it)\b|, which"
)
_MIN_TERMS = 2
_MAX_FOLLOWING = 2


class Standing:
    """A statement. One that is `explicit` was said in order to be kept."""

    def __init__(self, text: str, kind: str, explicit: bool, sentences: list[str]) -> None:
        self.text, self.kind, self.explicit, self.sentences = text, kind, explicit, sentences


def standing(sentences: list[str], *, facts: bool = False) -> list[Standing]:
    """Find the statements among a user's sentences; with `facts`, also plain ones with a value."""
    found = []
    for n, sentence in enumerate(sentences):
        if read := _read(bare(sentence), facts) or (facts and _warning(sentence)):
            text, kind, explicit = read
            following = _following(sentences[n + 1 : n + 1 + _MAX_FOLLOWING], text)
            whole = wording.joined([text, *following])
            if len(terms(whole)) >= (1 if explicit else _MIN_TERMS):
                found.append(Standing(whole, kind, explicit, [sentence, *following]))
    return found


def statement_id(text: str, branch_id: str | None) -> str:
    """Return the one id that these words have on a branch, in whichever chat they are said."""
    return memory_id("chat", branch_of(Memory(branch_id=branch_id)), text.casefold())


def _read(text: str, facts: bool) -> tuple[str, str, bool] | None:
    if asked := re.match(_REMEMBER, text):
        return _remembered(text, text[asked.end() :])
    if not wording.is_firm(text):
        return None
    rule = bare(re.sub(_LASTING, "", text).replace(" .", ".").strip())
    if has(DANGLING, rule) or has(_POINTS_BACK, rule):
        return None
    if has(_PREFERENCE, rule):
        return text, "preference", True
    if re.search(_LASTING, text) and not has(wording.NARRATION, rule):
        return text, "constraint", True
    if has(_ABSOLUTE, text) or (has(_BAN, text) and not has(wording.FOR_THIS_TASK, text)):
        return text, "constraint", False
    if has(_DECIDED, text) or (has(_CHOICE, text) and wording.is_reasoned(text)):
        return text, "decision", False
    if facts and has(_STATE, text) and wording.has_value(text):
        aimed = has(wording.ERRAND, text) or has(wording.NARRATION, text) or has(_NOT_PLAIN, text)
        return None if aimed else (text, "fact", False)
    return None


def _warning(sentence: str) -> tuple[str, str, bool] | None:
    text = wording.capital(re.sub(rf"(?i){_WARNS}\W+(?:that )?", "", sentence))
    personal = has(rf"{DANGLING}|\b(?:i|me|my|now|currently|since \w+day)\b", text)
    lasting = has(_WARNS, sentence) and wording.is_firm(text) and not personal
    return (text, "gotcha", False) if lasting and len(terms(text)) > _MIN_TERMS else None


def _remembered(sentence: str, rest: str) -> tuple[str, str, bool] | None:
    """Read what follows "remember". "Remember to…" is an errand unless it names an occasion."""
    polite = has(r"^(?:can|could|would) you", sentence)
    if wording.is_question(sentence) and not polite:
        return None
    if rest.lower().startswith("to "):
        if not has(r"\b(?:always|never|whenever|when|before|after|every|each)\b", rest):
            return None
        return rest[3:].rstrip("?"), "constraint", True
    return rest.rstrip("?"), prose.classify(rest) or "fact", True


def _following(sentences: list[str], statement: str) -> list[str]:
    """Return the next sentences for as long as they give the statement's reason or its items."""
    kept: list[str] = []
    for sentence in sentences:
        goes_on = statement.endswith(":") or has(rf"{DANGLING}|^the reason\b", sentence)
        if not (goes_on and wording.is_firm(sentence)) or has(wording.SMALL_TALK, sentence):
            break
        kept.append(sentence)
    return kept
