"""What a comment or docstring is worth remembering for: a warning or a reason."""

import re
from collections.abc import Iterator

from omni_memory.pipeline import noise
from omni_memory.pipeline.mining import cues
from omni_memory.pipeline.mining.cues import Reading, has, insight, refused, word_count
from omni_memory.pipeline.mining.passages import Passage, flattened, leans, passages
from omni_memory.pipeline.mining.roles import is_test, role
from omni_memory.pipeline.parsing.outline import Comment
from omni_memory.pipeline.prose import classify
from omni_memory.workspace.text import shorten

#: A comment that warns outright may be short; any other needs room to explain.
_WARNING_WORDS, _MIN_WORDS = 6, 10
_ESSAY_WORDS = 16
#: A shorter comment is shown with its line of code even if it does not point at it.
_ALONE_WORDS = 20
#: The score of `insight` that is asked of a comment, of a description and of one in a test.
_PLAIN, _DESCRIPTION, _IN_TEST = 2, 3, 4
#: A comment within this many lines of the top may call its file "this".
HEADER = 12
_MAX_CODE = 90
_MAX_DOC = 700

_DIRECTIVE = (
    r"(?im)(?:^|# ?)(?:noqa|type: ?ignore|pragma|pylint:|mypy:|ruff:|fmt:|nolint|shellcheck|go:\w"
    r"|\+build|eslint-|prettier-|biome-|deno-lint|istanbul|c8 |rubocop:|-\*-).*$|^@ts-[\w-]+:?"
    r"|^[-=*#/~_ ]{4,}$"
)
#: Where a docstring turns from prose to a reference of its parameters.
_REFERENCE = (
    r"(?m)^\s*(?::(?:param|type|returns?|rtype|raises?)\b|[@\\](?:param|returns?|throws|example)\b"
    r"|#* ?(?:Args|Arguments|Parameters|Returns|Raises|Examples?|See Also|References):?\s*$)"
)
_POINTS_AT_CODE = r"\b(?:this|these|here|it|its|them|they|that|the following)\b"
_NOTICE = (
    r"(?m)^(?:\.\. versionchanged:: (?P<version>[\w.]+)|\.\. deprecated:: [\w.]+|@deprecated"
    r"|Deprecated:)\s(?P<note>\s*(?:.+\n?(?!@|\.\. )){1,8})"
)
_INSTEAD = r"\b(?:use|instead|in favou?r|replaced|because)\b"
_STRESSED = rf"{cues.WHY}|\b(?:must|never|note that|note:)"
#: What a manual says against what its reader would assume.
_PITFALL = (
    r"\b(?:(?:will|may|does) not (?:behave|work|support|be (?:applied|overri|called|run|updated))"
    r"|not both|takes? precedence|in this order|it must be|would (?:fail|break|cause)|this fails"
    r"|(?:is|are) not (?:[^ .]+ ){1,5}so\b|this makes it possible|is not required|never leaks?)"
)
_DECLARATION = r"(?:(?:func|type|var|const) (?:\([^)]*\) )?)?(\w+)(?:[(\[]|\s+[^\s.:])"
_OPENERS = (
    "if",
    "for",
    "return",
    "while",
    "else",
    "import",
    "raise",
    "try",
    "use",
    "let",
    "assert",
)
_OUTRIGHT = rf"{cues.WARNING}|\b(?:must|never|can't|cannot|don't|do not|since|otherwise)\b"
_REASONED = rf"{cues.WHY}|{cues.WARNING}|\b(?:must|never|breaks?|bug|fails?)\b"
#: Configuration is often copied from a template, whose comments address whoever fills it in.
_TEMPLATE = (
    r"\b(?:your|uncomment|you (?:may|can|might|wish|want)|by default|default:|learn more"
    r"|below must)"
)
_CONTINUES = r"(?:Otherwise|Else|And|Or|But|Then|So|Same|Likewise|Again|Similarly|Not so)\b|\.\.\."
#: Remarks that mean little away from their line, such as what one branch has just found.
_STEP = (
    r"(?:We(?:'ve| have)? (?:found|got|reached|hit|saw|matched)|Nothing to do|No \w+ (?:found|left)"
    r"|Type[- :]*ignored?"
    r"|[\w ]{1,40} (?:was|were|had) [\w ]{1,50},? so)\b.{0,80}$"
)
_DESCRIBES = (
    r"(?i)(?:(?:an?|the) (?:[\w-]+ ){1,3}(?:of|that|to|for|where|with|used)|returns?|whether)\b"
    r"(?!.*\b(?:because|must|never)\b)"
)
#: The case that a branch handles: its "can't" or "must" is no warning.
_CASE = r"^(?:if|when) [^,.]{1,80}, (?:then )?|\b(?:was|were) never\b"
#: An "otherwise" that only opens the other branch of an "if".
_ELSE = r"(\bif (?:(?!must|need|ha(?:s|ve) to).){1,200}?[.;] )otherwise\b"
#: A "because" that is part of what a value stands for.
_DEFINES = r"^((?:indicates|signals|means|(?:raised|returned|thrown) (?:when|if)) [^.]*?)because"
_NARRATES = (
    r"^(?:safety: )?(?:we(?:'ve| have)? (?:just|found|got|reached|hit|saw|checked)"
    r"|we(?:'re| are) going|we (?:don't|do not) know|at this point|attempt to"
    r"|(?:we need to )?checks? (?:if|whether)|should be impossible"
    r"|(?:\w+ )?this (?:should|can) never happen)\b"
)
_GOES_ON = r"\b(?:because|otherwise|to (?:avoid|prevent)|fail|ha(?:s|ve) to be|must)\b"
#: What a branch has found, and the step that plainly follows.
_FOUND_SO = (
    r"\b(?:already|yet|was|wasn't|didn't|has been|being \w+|too \w+|found)\b.*\b(?:so|and)\b"
)
#: What the code is there to stop, or a fact from outside that it obeys.
_GUARDS = (
    r"(?:^|[.;] )(?:prevents?|avoids?|preserves?|protects?|defends?|guards? against"
    r"|(?:don't|do not) (?:allow|let|send|apply|produce|await|cache|log|leak|trust|close|retry))\b"
    r"|\b(?:rfc ?\d+|per the spec|takes? precedence|(?:not|n't) necessarily|just in case"
    r""
    r"|(?:could|may|might) (?:still |also )?(?:contain|not exist|point to"
    r"|have been (?:removed|changed|closed)))\b"
)
_HINTS = (
    r"\b(?:fast[- ]path|special[- ]case|in case|concurrently|rare|only (?:exists?|observable|on|by)"
    r"|(?:exists?|available) only|not both|by default|internally|always|wins)\b|, not \w"
)
#: What makes a remark in a test matter to more than its next line.
_TEST_TRAP = (
    rf"{cues.OUTSIDE}|\b(?:flak[iy]|on purpose|ha(?:s|ve) to be|must be|global|in sync with"
    r"|work(?:s|ing)?[- ]?around)"
)
_MARKS = {
    "#": r"(\.(ya?ml|toml|cfg|ini|conf|mk|cmake|tf|exs?|r|p[lm]|jl|nix|in|txt)|(make|docker)file)$",
    "//": r"\.(scala|dart|zig|groovy|gradle|proto|mm?|vue|svelte|sol|fs|cu|jsonc)$",
    "--": r"\.(sql|lua|hs)$",
}


def line_mark(path: str) -> str | None:
    """Return what starts a comment in a kind of file that has no grammar."""
    return next((mark for mark, names in _MARKS.items() if re.search(names, path.lower())), None)


def line_comments(text: str, mark: str) -> Iterator[Comment]:
    """Yield the runs of whole-line comments in such a file."""
    run: list[str] = []
    for number, line in enumerate([*map(str.strip, text.splitlines()), ""], 1):
        if line.startswith(mark) and not line.startswith("#!"):
            run.append(line.lstrip(mark).removeprefix(" "))
        elif run:
            yield Comment(number - len(run), None, "\n".join(run), False, line or None)
            run = []


def read_comment(path: str, comment: Comment) -> Reading | None:
    """Return None for what is plainly no explanation: a tool's directive, a label, a reference."""
    text = re.sub(_DIRECTIVE, "", comment.text[: cues.MAX_READ]).strip()
    if documents := _documents(comment):
        notices, text = _notices(text), re.split(_REFERENCE, text, maxsplit=1)[0]
        text = re.sub(r"(?m)^#+ .*", "", re.sub(r"(?m)^#+ Safety\s+", "Safety: ", text))
        if notices and not _warns(text):
            return Reading(f"In `{comment.symbol or path}`: {notices}", notices, "gotcha")
        if not _warns(text):
            return None
    if word_count(text) < 2:
        return None
    if (reason := noise.rejection(text)) in noise.NEVER:
        return refused(text, reason)
    if _restates(text, comment):
        return refused(text, "restates its code")
    place = "test" if is_test(path, comment.symbol) else role(path)
    if not _explains(text, place):
        return refused(text, reason or cues.NO_REASON)
    found = passages(text)
    quote = _warnings(found) if documents else cues.fitted(flattened(found))
    if not _explains(quote, place):
        return refused(text, reason or (cues.NO_REASON if found else "not prose"))
    setting = _setting(path, comment, quote)
    adrift = setting == f"In `{path}`" and not documents and leans(quote) and comment.line > HEADER
    if adrift or re.match(f"{_CONTINUES}|{_STEP}", quote):
        return refused(text, cues.DANGLING)
    return Reading(f"{setting}: {quote}", quote, classify(quote) or "fact")


def _documents(comment: Comment) -> bool:
    """Whether it is a symbol's manual: a docstring or, as in Go, prose that opens with its name."""
    first = comment.text.partition(" ")[0]
    declared = re.match(_DECLARATION, comment.code or "")
    return comment.docstring or bool(declared and declared[1] == first and first not in _OPENERS)


def _notices(text: str) -> str:
    """Return what a manual says is deprecated, or behaves otherwise than it once did."""
    said = []
    for found in re.finditer(_NOTICE, text) if "eprecated" in text or "nchanged:" in text else ():
        note = " ".join(flattened(passages(" ".join(found["note"].split()))))
        if found["version"] and word_count(note) >= _MIN_WORDS and _still_matters(note):
            said.append(f"Changed in {found['version']}: {note}")
        elif not found["version"] and word_count(note) >= 2 and has(_INSTEAD, note):
            said.append(f"Deprecated: {note}")
    return cues.fitted(said, _MAX_DOC)


def _still_matters(change: str) -> bool:
    return insight(change) > 0 and not has(r"\b(?:will be|was|and) (?:removed|added)\b", change)


def _restates(text: str, comment: Comment) -> bool:
    def stems(words: str) -> set[str]:
        return {word.lower()[:4] for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", words)}

    own = stems(text) - {"the", "and", "for", "this", "with"}
    return bool(own) and len(own & stems(f"{comment.code} {comment.symbol}")) * 3 >= len(own) * 2


def _warnings(found: list[Passage]) -> str:
    """Return a docstring's warning paragraphs, each with the one that it leans on."""
    wanted = {n for n, passage in enumerate(found) if _warns(passage.text)}
    wanted |= {n - 1 for n in wanted if n and leans(found[n].text)}
    quote = cues.fitted(flattened([found[n] for n in sorted(wanted)]), _MAX_DOC)
    summary = word_count(quote) < _ESSAY_WORDS and not has(f"{cues.RULE}|because|{_PITFALL}", quote)
    return quote if _warns(quote) and not summary else ""


def _warns(text: str) -> bool:
    text = re.sub(_DEFINES, r"\1", re.sub(_ELSE, r"\1", cues.lowered(text)))
    outright = has(cues.WARNING, text) or has(_PITFALL, text)
    return outright or (has(_STRESSED, text) and insight(text) > _DESCRIPTION)


def _explains(quote: str, file_role: str) -> bool:
    words = word_count(quote)
    if words < _WARNING_WORDS:
        return False
    if file_role == "test":
        wanted = words >= _ESSAY_WORDS and has(cues.WARNING, quote) and has(_TEST_TRAP, quote)
        return wanted and insight(quote) >= _IN_TEST
    if file_role == "config" and (has(_TEMPLATE, quote) or not has(_REASONED, quote)):
        return False
    said = re.sub(_ELSE, r"\1", cues.lowered(quote))
    said = said if words >= _ESSAY_WORDS else re.sub(_CASE, "", said)
    guards = file_role == "source" and (has(_GUARDS, said) or has(_PITFALL, said))
    if words < _MIN_WORDS and not guards and not has(_OUTRIGHT, said):
        return False
    score = insight(said) + 2 * guards + has(_HINTS, said)
    score += words >= _ESSAY_WORDS
    narrates = words < 2 * _ESSAY_WORDS and has(_NARRATES, quote)
    narrates = narrates or (words < _ESSAY_WORDS and has(_FOUND_SO, quote))
    if narrates and not has(_GOES_ON, quote):
        return False
    return score >= (_DESCRIPTION if re.match(_DESCRIBES, quote) else _PLAIN)


def _setting(path: str, comment: Comment, quote: str) -> str:
    """Say where a comment stands and, if it points at its line of code, quote that."""
    place = f"In `{comment.symbol or path}`"
    code = re.split(r" (?:#|//) ?\w", comment.code or "")[0].replace("`", "'").rstrip("{([:,;= ")
    name = (comment.symbol or "\0").rpartition(".")[2]
    if comment.docstring or name in code or not re.search(r"\w\W+\w", code):
        return place
    if has(_POINTS_AT_CODE, quote) or word_count(quote) < _ALONE_WORDS:
        return f"{place}, at `{shorten(code, _MAX_CODE)}`"
    return place
