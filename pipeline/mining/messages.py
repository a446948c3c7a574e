"""What a commit message is worth remembering for: a reason, a fault that it fixed, or a revert."""

import re

from omni_memory.pipeline.mining import cues
from omni_memory.pipeline.mining.cues import Reading, finished, has, insight, refused, word_count
from omni_memory.pipeline.mining.layout import plain
from omni_memory.pipeline.mining.passages import Passage, flattened, leans, passages
from omni_memory.pipeline.prose import classify, sentences

_MIN_WORDS, _SENTENCE_WORDS = 7, 12
#: A body this long explains itself even with few of the usual words.
_ESSAY_WORDS = 20
_TIDYING_SCORE = 5
#: Past this many characters, further paragraphs are left in the commit.
_BRIEF = 600
#: A subject this long, with no blank line after it, runs on into the next line.
_WRAPPED = 55

#: The subject that GitHub gives the fix for a security advisory. Its own is in the body.
_ADVISORY = "Merge commit from fork"
_BOT = r"(?i)\[bot\]|\bbot\b|dependabot|renovate|github-actions|pre-commit-ci|semantic-release"
_RELEASE = (
    r"^\W*(?:(?:chore|build|ci|bug|deps)(?:\(.*?\))?: *)?(?:v?\d+\.\d+\S*(?: |$)|bump\b"
    r"|now working on|release[: ]+(?:v(?:ersion )?)?\d"
    r"|(?:prepar\w+|start|cut|tag)\b.{0,20}\b(?:release|version)"
    r"|up(?:date|grade)\b.{0,40}\b(?:dependenc|deps|requirements|changelog|lock ?file|to v?\d"
    r"|to \w+ v?\d+\.\d))"
    r"|^\W*(?:automated|\w+\((?:release|deps[\w-]*)\))\W"
)
_HOUSEKEEPING = (
    r"^\W*(?:docs?|style|wip|fixup|squash!)\b|^merge (?:branch|pull|commit|remote)"
    r"|^enable [a-z]{1,4}\d{3}\b|^\w+ (?:an? |the )?(?:todo|fixme)s?\b"
    r"|\b(?:typos?|spelling|grammar|wording|docstrings?|(?:java|js|go|rust)?docs?|documentation"
    r"|document|readme|changelog|pep ?8|flake8|pyflakes|pylint|pyright|mypy|pyupgrade|gofmt|rustfmt"
    r"|clippy|ruff|lint(?:er|ing)?|reformat\w*|code style|code review|unused|dead.code"
    r"|comments?(?:$| (?:about|on|in|for|to)\b)|(?:review|pr) (?:comments?|feedback|suggestions?)"
    r"|address\w* (?:review|comments|feedback)|(?:compiler|build) warnings?)\b"
)
#: A change of form has to give more of a reason than a change of behaviour.
_TIDYING = (
    r"\b(?:refactor|renam|mov(?:e|ed|ing)\b|inlin|extract|split|isolat|simplif|clean|tidy|reorder"
    r"|redundant|unnecessary|unneeded|readab|clarif|consisten(?!tly)|typing|annotat|type.hint|minor"
    r"|moderni[sz]|dedup|whitespace|cosmetic|tweak|coverage|(?:small|some|various|more|few) \w+s\b)"
    r"|^(?:tests?|chore|ci)\b|^\W*(?:add|updat|improv)\w* (?:\w+ ){0,2}tests?\b"
)
#: A subject that names only docs, tests or tooling as what it changes.
_OFF_STAGE = (
    r"^\W*(?:(?:docs?|tests?|testing|ci|style)(?:\([^)]*\))?!?:"
    r"|fix\w* (?:the |failing |flaky |broken )*(?:tests\b|test cases?|ci\b))"
)
#: A subject that only points at an issue or a person.
_POINTER = (
    r"^\W*(?:\w+ly )?(?:fix|resolv|clos|address)\w*(?: (?:for|the|an?|potential|issue|bug|in"
    r"|mentioned))* (?:(?:gh-|#)\d+(?:(?:,| and) #\d+)*|@[\w-]+'s \w+)\W*$"
)
#: Reasons that only say that the code is tidier, or that what went was not needed.
_TRIVIAL = (
    r"\b(?:(?:easier|harder|hard|difficult) to (?:read|understand|follow|maintain|reason)"
    r"|readab|cleaner|clearer|nicer|neater|idiomatic|best practice|(?:code )?duplication"
    r"|keep it simple|simplif\w+ the code|less code|code.smell|kinda"
    r"|magic number|pure refactor|self.document|more appropriate|get the tests passing"
    r"|(?:doesn't|does not) (?:\w+ )?(?:do anything|change behavio|hurt)|apply cleanly"
    r"|(?:no longer|not|n't|never) (?:\w+ )?(?:needed|necessary|used|need)\b|unused|unneeded"
    r"|no (?:effect|need)\b|no longer any|(?:can|could) (?:now |also |just )?(?:be )?"
    r"(?:remove|drop|delete)|(?:masks|shadows) the|linter|(?:mypy|pylint|clippy) (?:\w+ )?complain)"
)
_FIX = r"^\W*(?:[\w/., -]{1,30}: *)?(?:(?:bug|hot)?fix\w*|correct\w*|repair|resolve[sd]?)\b"
_TRAILER = (
    r"(?im)^[ \t]*(?:(?:[a-z]+-)+(?:by|id|to|url|on|with)|cc|refs?|see-also|pr|link|credits?|tested"
    r"|(?:fixes|closes|resolves|bug|issue|ticket)(?=: *\S*[#/\d]\S*$)|branch|committer) ?:.*$"
    r"|^[^\w\n]*(?:cherry[- ]picked from|generated with|this reverts commit [0-9a-f]+\.?$).*$"
    r"|^[ \t]*(?:[-=_*]{3,}|#{1,4} [^\n]{1,40}|[-*] \[[ x]\].*)$|<!--.{0,500}?-->"
)
_TAIL = r"(?im)^(?:--HG--|#? ?Conflicts:|#* *(?:test plan|checklist|how to test)\b)"
#: Sentences about the work on the commit, which say nothing of the code.
_ASIDE = (
    r"^(?:(?:this|it|i|we)(?: commit| change| pr| patch)? )?(?:also,? )?"
    r"(?:add|updat|includ|fix|adjust|improv|extend|wr[io]t|remov)\w*\b.{0,30}"
    r"\b(?:tests?|docs?|documentation|changelog|docstrings?|comments?|typos?)\b"
    r"|^(?:all )?(?:\w+ )?tests? (?:\w+ )?(?:pass|added|updated|cover)|^(?:tested|verified)\b"
    r"|^while (?:at it|here|there|we're|i)|^no (?:functional|behaviou?r\w*) change|^\S+\W*$"
    r"|^(?:i|also,? i)\b(?!.*\b(?:because|since|so|but|instead)\b)|^(?:as )?(?:discussed|requested)"
    r"|^(?:tests?|chore|ci|docs?|style|build)(?:\([^)]*\))?:|^(?:failing|regression|more) tests?\b"
    r"|^(?:\w+ ){0,3}(?:readme|changelog|gitignore)\b|\b(?:backported|pull.request|on my box)\b"
)
_SYMPTOM = (
    r"\b(?:crash|leak|race|deadlock|hang|overflow|panic|segfault|infinite|use[- ]after[- ]free"
    r"|double[- ](?:free|\w+ing)|injection|traversal|redos|pollution|\w+(?:error|exception)\b)"
)
_RAISES = r"\b(?:will|would|could|was|previously) (?:\w+ )?(?:rais|trigger|throw|caus)"
_PURPOSE = (
    r"\bthis (?:\w+ )?(?:allows?|enables?|lets|ensures?|avoids?|prevents?|makes it possible)"
    r"|\b(?:this|hence|which) makes it (?:\w+ )?eas|\b(?:prior to this|is useful|use ?case)\b"
)
_BINDING = r"\b(?:must|never|would (?:break|corrupt|crash|leak|lose))\b"
_FAULT = r"\b(?:that|which) (?:caus|br[oe]|prevent|made)|\b(?:causing|where|not being|would)\b"
_CONDITION = r"\b(?:when|if|unless|after|before|while|without|even|instead of|rather than)\b \S+ \S"


def reverted(message: str) -> str | None:
    """Return the id, whole or abbreviated, of the commit that a message says it reverts."""
    found = re.search(r"(?i)\breverts? (?:commit )?([0-9a-f]{7,64})\b", message)
    return found[1].lower() if found and _is_revert(message) else None


def read_message(message: str, author: str) -> Reading:
    """Return the subject with the body's explanation, or why there is none to keep."""
    first, _, body = message[: cues.MAX_READ].replace("\r\n", "\n").strip().partition("\n")
    if re.search(_BOT, author):
        return refused(first, "bot commit")
    first, body = _unsquashed(first, body)
    release, chore = re.search(_RELEASE, first.lower()), has(_HOUSEKEEPING, first)
    if has(_OFF_STAGE, first) and not _lays_down_rule(body):
        return refused(first, "housekeeping")
    if (release or chore) and _lays_down_rule(body):
        release, chore = None, False
    if release and "because" not in f"{first} {body}".lower():
        return refused(first, "release chore")
    first, body = _parted(first, body)
    said = _explanation(body, first) if body.strip() and (not chore or has(_FIX, first)) else []
    if chore and insight(" ".join(said)) < _TIDYING_SCORE - 1:
        return refused(first, "housekeeping")
    if not said and first.count(" ") < _MIN_WORDS - 1 and not _is_revert(first):
        return refused(first, cues.NO_REASON)
    if _is_revert(first):
        return _revert(first, said)
    if has(_POINTER, first) and (not said or leans(said[0]) or insight(" ".join(said)) < 2):
        return refused(first, cues.DANGLING)
    subject = finished(_subject(first))
    quote = cues.fitted(said, cues.MAX_LENGTH - len(subject))
    if _explains(first, _substance(quote)):
        return Reading(f"{subject} {quote}", quote, _kind(first, quote))
    if _says_enough(first, subject):
        return Reading(f"{subject} {quote}".strip(), subject, _kind(first, subject))
    return refused(first, cues.NO_REASON)


def _lays_down_rule(body: str) -> bool:
    """Whether a sentence gives both a rule and its reason, which no subject makes a chore of."""
    said = sentences(body) if has(_BINDING, body) else []
    return any(has(_BINDING, sentence) and has(cues.WHY, sentence) for sentence in said)


def _parted(first: str, body: str) -> tuple[str, str]:
    """Return the subject and body of a message whose first line may hold more or less than that."""
    if body[:1].islower() and len(first) > _WRAPPED and not first.endswith((".", ")")):
        opening, _, body = body.partition("\n\n")
        first = f"{first} {opening}"
    if len(first) <= _WRAPPED or _is_revert(first):
        return first, body
    subject, *more = sentences(_subject(first))
    return subject, "\n\n".join([" ".join(more), body] if more else [body])


def _is_revert(message: str) -> bool:
    return bool(
        re.match(r"(?i)\W*(?:[\w/, -]{1,30}: *)?(?:revert|back(?:ed)? ?out|roll ?back)", message)
    )


def _subject(line: str) -> str:
    """Drop the issue numbers, and a tag such as a backport's."""
    bare = re.sub(
        r" ?\((?:(?:fix\w*|closes?) )?#\d+(?:, #\d+)*\)|^\[[^\]]{1,20}\] *|^[-*] ", "", line
    )
    return plain(bare).strip() or line


def _explanation(body: str, subject: str) -> list[str]:
    body = re.sub(_TRAILER, "", re.split(_TAIL, body, maxsplit=1)[0])
    if body.count(" ") < 2:
        return []
    title = _subject(subject).lower().rstrip(".")
    found = [p for p in passages(body, _ASIDE) if p.text.lower().rstrip(".") != title]
    return list(dict.fromkeys(flattened(_essential(found))))


def _essential(found: list[Passage]) -> list[Passage]:
    """Of a long body keep the opening, which sets the scene, and what explains after that."""
    if sum(len(passage.text) for passage in found) <= _BRIEF:
        return found
    kept, room, gap = found[:1], _BRIEF - len(found[0].text), False
    for passage in found[1:]:
        explained = insight(" ".join(own.text for own in kept)) >= 2
        worth = insight(passage.text) >= 2 or (passage.item and not gap)
        gap = not worth or (gap and leans(passage.text)) or (explained and len(passage.text) > room)
        if not gap:
            kept.append(passage)
            room -= len(passage.text)
    return kept


def _unsquashed(subject: str, body: str) -> tuple[str, str]:
    """Keep the step of a squashed pull request that its title names. The others amend a draft."""
    untitled = subject == _ADVISORY
    steps = [step.partition("\n")[::2] for step in re.split(r"(?:\A\s*|\n\n)\* ", body)]
    listed = body.lstrip().startswith("* ") and (len(steps) > 2 or "\n* " not in steps[1][1])
    if not listed or not (untitled or re.search(r"#\d+", subject) or steps[1][0] == subject):
        return body.strip().partition("\n")[::2] if untitled else (subject, body)
    if untitled:
        return next((step for step in steps if has(_FIX, step[0])), steps[1])
    if "\n* Revert" in body:
        return subject, ""
    title = set(re.findall(r"\w{4,}", subject.lower()))
    for number, (first, rest) in enumerate(steps[1:]):
        shared = len(title & set(re.findall(r"\w{4,}", first.lower())))
        if re.sub(_TRAILER, "", rest).strip() and (number == 0 or shared * 2 > len(title)):
            return subject, rest
    return subject, ""


def _substance(body: str) -> str:
    """Leave out trivial reasons, unless so much else is said that they are only a part."""
    if not has(_TRIVIAL, body) or has(rf"{_SYMPTOM}|\bfail(?:ed|s)\b", body):
        return body
    rest = " ".join(sentence for sentence in sentences(body) if not has(_TRIVIAL, sentence))
    return body if word_count(rest) >= _ESSAY_WORDS + _MIN_WORDS else rest


def _explains(subject: str, body: str) -> bool:
    words = word_count(body)
    if words < _MIN_WORDS - 2 * has(cues.WHY, body):
        return False
    score = insight(body) + (words >= _ESSAY_WORDS)
    if has(f"{_FIX}|{_SYMPTOM}", subject) or (has(_SYMPTOM, body) and has(_RAISES, body)):
        told = words >= _SENTENCE_WORDS and has(f"{_CONDITION}|n't| only ", f"{subject} {body}")
        return score + (words >= _MIN_WORDS + 3) + told >= 2
    if has(_TIDYING, subject):
        return score >= _TIDYING_SCORE or (words >= _SENTENCE_WORDS and has(cues.WARNING, body))
    if has(f"{cues.WHY}|{cues.RULE}", body) or (has(_PURPOSE, body) and words >= _MIN_WORDS + 3):
        return True
    return score >= 3 or (score == 2 and has(cues.PROBLEM, body))


def _says_enough(line: str, subject: str) -> bool:
    """Whether a subject alone gives a reason, or names both a fault and when it happens."""
    words = word_count(subject) + subject.count("`") // 2
    if words < _MIN_WORDS or has(_TRIVIAL, subject):
        return False
    conditional = has(_CONDITION, subject)
    reasoned = has(cues.WHY, subject.replace(" to allow ", " "))  # that only names a feature
    explained = reasoned or (has(_FIX, line) and (conditional or has(_FAULT, subject)))
    precise = has(r"\bbecause\b", subject) or (conditional and has(_SYMPTOM, subject))
    enough = precise or (explained and words >= _MIN_WORDS + 2 + (not has(_FIX, line)))
    return enough and not has(_TIDYING, subject) and bool(passages(subject))


def _revert(line: str, said: list[str]) -> Reading:
    quoted = re.search(r'"(.+)"', line)
    if quoted and _is_revert(quoted[1]):
        return refused(line, "reapplies a commit")
    tried = (
        quoted[1]
        if quoted
        else re.sub(r"(?i)^.*?(?:revert\w*|back\w* ?out|roll ?back)\W*", "", line)
    )
    why = [s for s in said if not re.match(r"(?i)this reverts commits? [0-9a-f]+\W*(?:,|$)", s)]
    reason = cues.fitted(why, cues.MAX_LENGTH - len(tried) - 30)
    telling = quoted and "…" not in tried and not has(f"{_HOUSEKEEPING}|{_RELEASE}", tried)
    if word_count(tried) + word_count(reason) < _MIN_WORDS - 3 or not (reason or telling):
        return refused(line, cues.NO_REASON)
    text = f"Tried and undone: “{_subject(tried).rstrip('.')}”. {reason}".strip()
    return Reading(text, text, "lesson")


def _kind(subject: str, body: str) -> str:
    if has(_FIX, subject) and has(f"{cues.PROBLEM}|{_SYMPTOM}|{_CONDITION}", f"{subject} {body}"):
        return "error_pattern"
    return "gotcha" if classify(body) == "gotcha" else "decision"
