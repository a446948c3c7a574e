"""Rules and decisions in a repository's prose: rules files, ADRs, guides and other docs."""

import re
from collections.abc import Iterator
from itertools import islice

from omni_memory.pipeline.mining import cues
from omni_memory.pipeline.mining.cues import Reading, has, insight, refused, word_count
from omni_memory.pipeline.mining.layout import plain
from omni_memory.pipeline.mining.passages import Passage, flattened, leans, passages
from omni_memory.pipeline.prose import classify

_MAX_PASSAGE = 700
MAX_SECTIONS = 500
_PROSE = r"\.(mdx?|mdc|markdown|rst)$"
#: The first that matches decides. No genre means that the file is not read.
_GENRES = (
    (
        "rules",
        r"(^|/)((agents?|claude|gemini|conventions|copilot-instructions)(\.local|\.override)?\.md"
        r"|\.(cursor|windsurf|cline)rules|[^/]*\.instructions\.md)$|(^|/)(\.clinerules"
        r"|\.(cursor|claude|windsurf|roo)/rules|\.kiro/steering)/.*\.mdc?$",
    ),
    (
        None,
        r"change(log|s|set)|(^|/)(history|news|announce\w*|licen[cs]e|authors|blog|_?posts|i18n"
        r"|locales?|translations?|tests?|testing|testdata|fixtures|examples?|\.claude)[./]"
        r"|release[s_-](notes)?|conduct|_template|template\.|governance|maintainers|security\.",
    ),
    ("adr", rf"(^|/)(adrs?|decisions|decision[_-]records)/(?!readme|index).*{_PROSE}"),
    ("adr", rf"(^|/)adr[_-]?\d.*{_PROSE}"),
    (
        "guide",
        r"(^|/)(contributing|hacking|develop(ment|ing|ers?)|style([_-]?guide)?"
        rf"|conventions)(/.*|[_-][^/]*)?{_PROSE}",
    ),
    ("design", rf"(^|/)(architecture|design|internals|rationale)(/.*|[_-][^/]*)?{_PROSE}"),
    (None, r"tutorial|quick.?start|getting.started|/(..[_-]..|zh|ja|ko|ru|fr|de|es|pt)/"),
    ("docs", _PROSE),
)
_HIDDEN = (
    r"(?s)<!-- omni-memory:begin -->.*?(?:<!-- omni-memory:end -->|\Z)|<!--.*?(?:-->|\Z)"
    r"|<omni-memory>.*?(?:</omni-memory>|\Z)"
)
_FRONT_MATTER = r"(?s)\A---\n.{0,2000}?\n---\n"
_IMPERATIVE = (
    r"^(?:please )?(?:use|prefer|avoid|keep|run|write|add|put|make|follow|include|ensure|name|place"
    r"|update|don't|do|never|always|no|only|check|test|call|import|return|raise|mark|treat|leave)\b"
    r"|\b(?:must|should|never|always|required?|prefer\w*)\b"
)
#: What a contributing guide says about people and the forge, and not about the code.
_SOCIAL = (
    r"\b(?:issues?|bug reports?|report\w*|fork\w*|discussions?|questions?|welcome|community|cla"
    r"|maintainers?|contribut\w+|feature requests?|thank\w*|github|email|volunteers?|members?)\b"
    r"|\b(?:submit\w*|backport\w*|labels?|policy|feedback|licen[cs]\w+|sponsor\w*|help)\b"
    r"|\breleasing\b|^releases\b"
)
#: What every change needs done, which is worth keeping with its command or file name.
_ROUTINE = (
    r"\brun(?:ning)? (?:\w+ ){0,3}(?:tests?|suite|lint\w*|checks|formatter)\b"
    r"|\b(?:add|create|write) (?:\w+ ){0,2}(?:changelog|changeset|news) (?:entry|file|fragment)"
)
_RULE_HEADING = (
    r"^\W*$|rule|convention|style|guideline|standard|polic|important|gotcha|pitfall|constraint"
    r"|practice|instruction|require|agents?\b|claude|notes?\b|\bdo\b|don't|avoid|never|always"
)
_TECHNICAL = (
    r"`|\b(?:tests?|commits?|lint\w*|format\w*|style|changelog|api|functions?|methods?|classes"
    r"|types?|imports?|dependenc\w+|errors?|exceptions?|branch\w*|modules?|docstrings?|code"
    r"|migrations?|compatib\w+|files?|lines?)\b"
)
#: In a manual, what is addressed to whoever could break something.
_CAUTION = (
    r"\b(?:warning:|important:|caution|beware|must (?:not|never)|(?:not|n't) thread.safe|on purpose"
    r"|(?:do not|don't|never) (?:use|call)|deliberately|intentionally|by design"
    r"|we (?:chose|decided))"
)
_UNSETTLED = r"(?i)\bstatus\W{1,12}(superseded|deprecated|rejected|proposed|draft|obsolete)"
_ADR_PARTS = (
    ("decision", r"(?:the )?(?:decision(?: outcome)?|outcome|resolution|chosen \w+|rationale)$"),
    ("context", r"context|problem|motivation|background"),
    ("consequences", r"(?:\w+ )?(?:consequences|trade-?offs|implications)"),
)

#: The heading, the passage as its file has it, and what was made of it.
Found = tuple[str, str, Reading]


def genre(path: str) -> str | None:
    """Return rules, adr, guide or docs, or None for a file that is not read as prose."""
    return next((name for name, pattern in _GENRES if re.search(pattern, path.lower())), None)


def read_guide(path: str, text: str) -> Iterator[Found]:
    text = re.sub(_HIDDEN, "", text.replace("\r\n", "\n"))
    kind = genre(path) or "docs"
    if kind == "adr":
        yield from _read_adr(path, text)
        return
    for heading, body in islice(_sections(path, text), MAX_SECTIONS):
        if kind == "docs" and not has(f"{_CAUTION}|because|warning::", body):
            continue
        for passage in passages(body):
            if reading := _judge(path, kind, heading, passage):
                yield heading, passage.text, reading


def cited(text: str) -> list[str]:
    """Return the paths and symbols that a text may be naming."""
    quoted = re.findall(r"`@?([\w./:-]{3,200})(?:\(\))?`", text)
    bare = re.findall(r"(?<![\w`./-])(\w[\w-]*(?:/[\w.-]+)+\.\w+|[a-z]+(?:_[a-z]+)+)\b", text)
    return list(dict.fromkeys(name.replace("::", ".") for name in quoted + bare))


def _sections(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield each heading with the text under it."""
    heading, fenced, markdown = "", False, not path.endswith(".rst")
    body: list[str] = []
    for line in re.sub(_FRONT_MATTER, "", text).splitlines():
        fenced ^= markdown and line.lstrip().startswith(("```", "~~~"))
        marked = markdown and re.match(r"#{1,6} +(.*)", line)
        ruled = re.fullmatch(r"([-=~^*#\"+])\1{2,}\s*", line)
        if fenced or not (marked or ruled):
            body.append(line)
        elif marked or (body and body[-1].strip()):
            title = marked[1] if marked else body.pop()
            yield heading, "\n".join(body)[: cues.MAX_READ]
            heading, body = plain(title[:200]).strip("#: "), []
    yield heading, "\n".join(body)[: cues.MAX_READ]


def _judge(path: str, kind: str, heading: str, passage: Passage) -> Reading | None:
    quote = cues.fitted(flattened([passage]), _MAX_PASSAGE)
    words = word_count(quote)
    directs = has(_IMPERATIVE, passage.text) or has(_IMPERATIVE, passage.lead)
    if kind == "rules":
        named = words >= 4 and ("`" in quote or has(_RULE_HEADING, f"{heading} {passage.lead}"))
        wanted = named or (words >= 2 and (directs or insight(quote) > 0))
    elif kind == "guide":
        about = quote if heading.lower().startswith("contribut") else f"{heading} {quote}"
        wanted = (directs or insight(quote) >= 3) and has(_TECHNICAL, quote) and words >= 4
        instructs = "`" in quote and has(_ROUTINE, quote) and not has(_SOCIAL, heading)
        wanted = instructs or (wanted and not has(_SOCIAL, about))
    elif kind == "design":
        wanted = words >= 8 and (
            has(_CAUTION, quote) or (has(cues.WHY, quote) and insight(quote) > 2)
        )
    else:
        wanted = words >= 8 and has(rf"{_CAUTION}|\b(?:we|must|never)\b.*\bbecause\b", quote)
    if not wanted:
        return refused(quote, cues.NO_REASON) if words >= 3 and kind != "docs" else None
    if leans(quote):
        return refused(quote, cues.DANGLING)
    place = f"{path}, “{heading}”" if heading else path
    usual = "constraint" if directs and kind in ("rules", "guide") else "fact"
    return Reading(f"{place}: {quote}", quote, classify(quote) or usual)


def _read_adr(path: str, text: str) -> Iterator[Found]:
    """A decision record gives its decision with the context, and then its consequences."""
    sections = list(islice(_sections(path, text), MAX_SECTIONS))
    title = next((heading for heading, _ in sections if heading), path)
    title = re.sub(r"(?i)^(?:adr)?[\s#-]*\d+\W+", "", title).rstrip(".")
    parts: dict[str, list[str]] = {name: [] for name, _ in _ADR_PARTS}
    for heading, body in sections:
        for name, pattern in _ADR_PARTS:
            if re.match(rf"[\d. ]*(?:{pattern})", heading.lower()):
                parts[name] += flattened(passages(body))
    if not parts["decision"]:
        said = passages("\n\n".join(body for _, body in sections), r"^\W*(?:status|date)\b")
        parts = {"decision": flattened(said), "context": [], "consequences": []}
    quote = cues.fitted(parts["decision"], _MAX_PASSAGE)
    if status := re.search(_UNSETTLED, text[:2000]):
        yield title, "decision", refused(title, f"its status is {status[1].lower()}")
    elif quote:
        context = cues.fitted(parts["context"], cues.MAX_LENGTH - 200 - len(quote))
        whole = f"{title}: {quote}" + (f" Context: {context}" if context else "")
        yield title, "decision", Reading(whole, quote, "decision")
        if effects := cues.fitted(parts["consequences"], _MAX_PASSAGE):
            yield title, "consequences", Reading(f"Consequences of “{title}”: {effects}", effects)
