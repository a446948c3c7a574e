"""Comments and docstrings as prose, each with the symbol and the line of code it describes."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from omni_memory.pipeline.parsing.grammar import text_of
from omni_memory.pipeline.parsing.outline import Comment
from omni_memory.pipeline.parsing.scopes import Scope
from omni_memory.workspace.redact import redact

MAX_COMMENT, _MAX_CODE = 20_000, 200
_LINE_MARK = re.compile(r"^(?:#+:?|//+!?) ?")
_BLOCK_MARKS = re.compile(r"\A(?:/\*+!?|=begin)|(?:\*{1,200}/|=end)\s*\Z|^[ \t]*\*+(?= |$) ?", re.M)
_QUOTES = re.compile(r"""\A[A-Za-z]{0,2}("{3}|'{3}|"|')(.*)\1\Z""", re.DOTALL)
_DOC_MARKS = ("/**", "///", "//!", "/*!")

Placed = tuple[Node, Scope]


def read_comments(
    source: bytes, comments: Sequence[Placed], docstrings: Sequence[Placed], defined: list[Scope]
) -> list[Comment]:
    lines = source.split(b"\n")
    starts = {scope.nodes[0].start_point.row: scope for scope in reversed(defined)}
    found = []
    for run in _runs(lines, comments):
        (first, scope), last = run[0], run[-1][0]
        row = first.start_point.row
        if _trails(lines, first):
            described, code = row, lines[row][: first.start_point.column]
        else:
            described = _last_row(last) + 1
            code = lines[described] if described < len(lines) else b""
        text = "\n".join(_unmarked(text_of(node)) for node, _ in run)
        is_doc = text_of(first).startswith(_DOC_MARKS)
        found.append((row, starts.get(described, scope).symbol, text, is_doc, code))
    for node, scope in docstrings:
        quoted = _QUOTES.match(text_of(node))
        name = scope.match and scope.match.get("name")
        code = lines[name.start_point.row] if name else b""
        text = _dedented(quoted[2]) if quoted else ""
        found.append((node.start_point.row, scope.symbol, text, True, code))
    return [
        Comment(row + 1, symbol, redact(text.strip())[:MAX_COMMENT], is_doc, _code(code))
        for row, symbol, text, is_doc, code in sorted(found, key=lambda item: item[0])
        if text.strip()
    ]


def _runs(lines: list[bytes], comments: Sequence[Placed]) -> Iterator[list[Placed]]:
    """Group the line comments that stand one under another."""
    run: list[Placed] = []
    for node, scope in comments:
        if node.start_byte == 0 and lines[0].startswith(b"#!"):
            continue
        if run and not _continues(lines, run[-1][0], node):
            yield run
            run = []
        run.append((node, scope))
    if run:
        yield run


def _continues(lines: list[bytes], above: Node, node: Node) -> bool:
    row, column = node.start_point
    return (
        above.start_point == (row - 1, column)
        and not _trails(lines, node)
        and not lines[row - 1].startswith(b"/*", column)
        and not lines[row].startswith(b"/*", column)
    )


def _trails(lines: list[bytes], node: Node) -> bool:
    row, column = node.start_point
    return bool(lines[row][:column].strip())


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row if column else row - 1


def _unmarked(text: str) -> str:
    if text.startswith(("/*", "=begin")):
        return _dedented(_BLOCK_MARKS.sub("", text))
    return _LINE_MARK.sub("", text).rstrip()


def _code(line: bytes) -> str | None:
    return redact(line.decode(errors="replace").strip())[:_MAX_CODE] or None


def _dedented(text: str) -> str:
    """As `inspect.cleandoc`, whose module takes longer to load than a file does to parse."""
    first, *rest = text.split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    return "\n".join([first.lstrip(), *(line[margin:] for line in rest)])
