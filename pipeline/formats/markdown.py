"""Markdown notes, such as a MEMORY.md: each list item, paragraph or table row is one memory."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from omni_memory.pipeline.prose import classify

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?\n)---[ \t]*\n", re.DOTALL)
_MARKER = re.compile(r"\A\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_ONLY_A_LINK = re.compile(r"!?\[[^\]\n]*\]\([^)\n]*\)")
#: A word in the heading above a note says what kind it is.
_KINDS = {
    "decision": "decision",
    "gotcha|pitfall|caveat": "gotcha",
    "rule|constraint|convention": "constraint",
    "lesson|learning|feedback": "lesson",
    "preference": "preference",
}
_MAX_TAG = 60


def notes(text: str, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each note as a record, with where it starts. Its heading becomes a tag."""
    text = "\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", text))
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    for line, heading, said in _passages(text):
        if not any(char.isalnum() for char in said) or _ONLY_A_LINK.fullmatch(said):
            continue
        named = (
            kind for words, kind in _KINDS.items() if re.search(rf"\b({words})", heading.lower())
        )
        source = {"type": "file", "ref": name, "detail": heading or f"line {line}"}
        record = {"text": said, "kind": next(named, None) or classify(said) or "fact"}
        tags = ["-".join(re.findall(r"\w+", heading.lower()))[:_MAX_TAG]]
        yield (
            f"{name} line {line}",
            record | {"sources": [source], "tags": list(filter(None, tags))},
        )


def _passages(text: str) -> list[tuple[int, str, str]]:
    lines, heading, lead = text.split("\n"), "", ""
    found: list[tuple[int, str, str]] = []

    def source(node: SyntaxTreeNode) -> tuple[int, str]:
        start, end = node.map or (0, 0)
        return start + 1, "\n".join(lines[start:end]).strip()

    blocks = SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children
    for before, block in zip([None, *blocks], blocks, strict=False):
        follows = before is not None and before.type == "paragraph"
        lead = (
            found.pop()[2] + " "
            if follows and "_list" in block.type and found[-1][2].endswith(":")
            else ""
        )
        line, said = source(block)
        if block.type == "heading":
            heading = block.children[0].content
        elif block.type in ("bullet_list", "ordered_list"):
            items = map(source, block.children)
            found += [(at, heading, lead + _unwrapped(_MARKER.sub("", item))) for at, item in items]
        elif block.type == "table":
            found += [(line, heading, row) for row in _rows(block)]
        elif block.type in ("fence", "code_block") and follows:
            found[-1] = (found[-1][0], heading, f"{found[-1][2]}\n{said}")
        elif block.type not in ("hr", "html_block"):
            found.append((line, heading, _unwrapped(re.sub(r"(?m)^>[ \t]?", "", said))))
    return found


def _unwrapped(text: str) -> str:
    """Join wrapped lines. Nested items and code keep theirs."""
    return text if "```" in text else re.sub(r"\n[ \t]*+(?![-*+] |\d+[.)] )", " ", text)


def _rows(table: SyntaxTreeNode) -> Iterator[str]:
    rows = [
        [cell.children[0].content for cell in row.children]
        for part in table.children
        for row in part.children
    ]
    for cells in rows[1:]:
        pairs = zip(rows[0], cells, strict=False)
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
