"""The blocks of a commit message, a comment, Markdown or reStructuredText: prose, items, code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from omni_memory.pipeline.mining.cues import word_count
from omni_memory.pipeline.prose import BULLET

_CODE = (
    r"[{}]\s*$|\);\s*$|^(?:>>>|\.\.\. |\$ |@\w|#include|File \"|at \S+[(:]|[-+|=]{3,}|\||E  |\.\. )"
    r"|^(?:def|class|import|from|return|if|for|while|elif|print|assert|raise|with|func|let|var)"
    r"\b.*(?:[)\]]:|;|\w\(.*\)|import \w+)$|^[\w.\[\]'\"*>, -]{1,60} [-+|:]?= \S|^[\w.]+\(.*\)$"
    r"|\S {3,}\S+ {3,}\S|^Traceback |^[\w.]+(?:Error|Exception): |^\S+[$#] |^\[\w+\]:? \S+$"
    r"|^<\w.*>$"
)
#: Lines that are not prose even in the middle of a paragraph.
_OUTPUT = (
    r"\S+\.\w+[:(]\d+[:,)]|\S+[:@]\S+.{0,20} [$#] |Traceback \(|\|.*\|$|>>> |\$ \w"
    r"|(?:from \S+ )?import [\w.]+$|[\w.]+ = [\w.]+\(.*[^.]$"
)
_LINK = r"(?i)\W{0,3}(?:(?:see|ref|also|cf|link)\W+){0,2}https?://\S+(?<!`_)(?<!`__)(?<!_\.)"
_UNFINISHED = r"(?:\b(?:the|of|in|on|an?|to|at|by|see|from|and|or|with|for|per)|[:,(])$"
_FENCE = r"```|~~~(?!~)|</?pre\b"
_NOTICE = r"(?i)(?:\.\. |> *\[!|!!! |:::)(note|warning|important|caution|attention|danger)\W*"
#: A line this short that ends without punctuation was not wrapped, but ended by its author.
_SHORT_LINE = 45
_INDENT = 2


@dataclass
class Block:
    """`role` is prose, item or code."""

    role: str
    lines: list[str]
    indent: int = 0

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.lines).split())


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    for line, indent, gap, fenced in _lines(text):
        last = found[-1] if found else Block("prose", [""], indent)
        if notice := not fenced and re.match(_NOTICE, line):
            label = "" if notice[1].lower() == "note" else "Warning: "
            found.append(Block("prose", [label + line[notice.end() :]], indent + 2 * _INDENT))
            continue
        if re.fullmatch(_LINK, line) and (gap or not re.search(_UNFINISHED, last.lines[-1])):
            continue
        bullet = re.match(BULLET, line)
        if fenced or _is_code(line, indent, gap, last, bool(bullet)):
            if last.role == "code":
                last.lines.append(line)
            else:
                found.append(Block("code", [line], indent))
        elif bullet:
            found.append(Block("item", [line[bullet.end() :]], indent))
        elif found and last.role != "code" and (not gap or last.text in ("", "Warning:")):
            if _ended(last.lines[-1], line):
                last.lines[-1] += "."
            last.lines.append(line.removeprefix("> "))
        else:
            found.append(Block("prose", [line.removeprefix("> ")], indent))
    for block in found:
        if word_count(block.text) * 5 < len(block.text.split()) * 2 and "`" not in block.text:
            block.role = "code"
    return found


def _lines(text: str) -> Iterator[tuple[str, int, bool, bool]]:
    """Yield each line, its indent, whether a blank came before, and whether it lies in a fence."""
    gap, fenced = True, False
    for raw in text.expandtabs(4).splitlines():
        line = raw.strip()
        if re.match(_FENCE, line) and line.count("```") < 2:
            fenced = not fenced
        elif line.strip(">"):
            yield line, len(raw) - len(raw.lstrip()), gap, fenced
            gap = False
            continue
        gap = True


def _is_code(line: str, indent: int, gap: bool, last: Block, bullet: bool) -> bool:
    if re.match(_OUTPUT, line[:200]):
        return True
    if last.role == "code":
        directive = last.lines[0].startswith(".. ")
        if indent > last.indent or (indent == last.indent >= _INDENT and not directive):
            return True
        if not gap and last.lines[0].startswith(">>>"):
            return True
    elif not bullet and indent >= last.indent + _INDENT and last.lines[-1].endswith(":"):
        return gap or last.role == "prose"
    elif not gap and not bullet and not last.lines[-1].endswith((":", ".")):
        return False  # the rest of a sentence, whatever it looks like
    return bool(re.search(_CODE, line[:200])) and word_count(line[:200]) < 8 and not bullet


def _ended(line: str, following: str) -> bool:
    starts = re.match(r"[A-Z][a-z]+ ", following)
    ends = re.search(r"[\w`)]$", line) and not re.search(_UNFINISHED, line)
    return bool(starts and ends and len(line) < _SHORT_LINE)


def plain(text: str) -> str:
    """Reduce the inline markup of Markdown, reStructuredText and doc comments to backticks."""
    text = re.sub(
        r"`([^`<\s][^`<]{0,200}) <[\w~.#][^>\s]{1,300}>`_+", r"`\1`", text.replace("``", "`")
    )
    text = re.sub(r":(?:\w+:){1,2}`[~!]?\.?([^`<]{1,200}?)(?: ?<[^>`]*>)?`", r"`\1`", text)
    text = re.sub(r"\{@(?:code|link|linkplain) #?([^}]{1,200})\}", r"`\1`", text)
    link = r"(?<![\w\]])!?\[([^\]]{1,200})\](?:\((?:[^()\s]|\(\w*\)){1,300}\)|\[[a-z -]{2,30}\])"
    text = re.sub(link + r"|\[(`[^`]+`)\]", r"\1\2", text)
    marks = r"(`[^`]*`)_?|\*\*(\w[^*]{0,200})\*\*| \[\d\]_?|</?(?:p|b|i|em|strong|ul|ol|li|br)/?>"
    return re.sub(marks, r"\1\2", text)
