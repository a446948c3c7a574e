"""Markdown as a tree of known tags and text, which the page builds without parsing any HTML."""

import html
import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

Node = str | dict[str, Any]

#: The page has its own `h1`. Any tag not named here, such as a link, gives just its text.
_TAGS = {
    **{f"h{n}": f"h{min(n + 1, 6)}" for n in range(1, 7)},
    **{
        tag: tag
        for tag in [
            "p",
            "ul",
            "ol",
            "li",
            "em",
            "strong",
            "blockquote",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        ]
    },
}
_LABEL = re.compile(r'(\w+)\["([^"]*)"\]')
_ARROW = re.compile(r"^\s*(\w+)\s*-->\s*(?:\|([^|]*)\|)?\s*(\w+)\s*$", re.MULTILINE)


def tree(text: str) -> list[Node]:
    body = re.sub(r"\A<!--.*-->", "", text)  # the note that the file is generated
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(body)
    return _nodes(SyntaxTreeNode(tokens))


def _nodes(node: SyntaxTreeNode) -> list[Node]:
    if node.type == "text":
        return [node.content]
    if node.type in ("softbreak", "hardbreak"):
        return [" "]
    if node.type == "fence" and node.info == "mermaid":
        return [{"diagram": _flowchart(node.content)}]
    if node.type in ("code_inline", "fence", "code_block"):
        tag = "code" if node.type == "code_inline" else "pre"
        return [{"tag": tag, "children": [node.content]}]
    children = [part for child in node.children for part in _nodes(child)]
    if node.is_root or node.hidden or node.tag not in _TAGS:
        return children
    return [{"tag": _TAGS[node.tag], "children": children}]


def _flowchart(source: str) -> dict[str, Any]:
    """Read the Mermaid that the docs stage writes: labelled boxes, and arrows between them."""
    labels = {
        id_: html.unescape(re.sub(r"#(\d+);", r"&#\1;", label))
        for id_, label in _LABEL.findall(source)
    }
    arrows = _ARROW.findall(_LABEL.sub(r"\1", source))
    return {
        "nodes": [{"id": id_, "label": label, "tone": "accent"} for id_, label in labels.items()],
        "edges": [{"source": a, "target": b} for a, _, b in arrows if {a, b} <= labels.keys()],
    }
