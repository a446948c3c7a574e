"""Comparing code by its text, which is a hundred times cheaper than parsing it.

Fingerprints decide whether an anchor is stale. These tests only search old versions of a file.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

_REMARKS = re.compile(
    rb'"""[^"]*(?:"(?!"")[^"]*)*"""|/\*[^*]*(?:\*(?!/)[^*]*)*\*/|#[^\n]*|//[^\n]*'
)
_LAYOUT = b" \t\r\n\"'`,;()\\"
_NEXT_INDENT = re.compile(rb"(?:[ \t]*\r?\n)*([ \t]*)")
#: The next line that is indented no deeper than a definition, other than its closing bracket.
_BLOCK_END = rb"\n(?![ \t]{%d}(?:[)\]{}]|end\b|where\b))[ \t]{0,%d}[^ \t\n]"
_WORD = re.compile(rb"\w+")
_NOT_CODE = (b"@", b"#", b"//", b"/*", b"*")
_SIMILAR = 0.5
_COMPARED_WORDS = 400


class Block(NamedTuple):
    text: bytes
    line: int
    end_line: int


def cut(content: bytes, line: int | None = None, end_line: int | None = None) -> bytes:
    """Return the lines of a symbol or, with none given, the whole file."""
    if not line or not end_line:
        return content
    return b"\n".join(_split(content)[line - 1 : end_line])


@lru_cache(maxsize=64)
def _split(content: bytes) -> list[bytes]:
    return content.split(b"\n")


def skeleton(code: bytes) -> bytes:
    """Drop comments, docstrings and what formatters change."""
    return _REMARKS.sub(b"", code).translate(None, _LAYOUT)


def stands_in(code: bytes, content: bytes) -> bool:
    """Whether `content` has these very lines, and no more indented under them."""
    at = content.find(code + b"\n") if code else -1
    if at < 0:
        return bool(code) and content.endswith(code)
    following = _NEXT_INDENT.match(content, at + len(code))
    return following is not None and len(following[1]) <= _indent(code)


def places(content: bytes, words: bytes) -> Iterator[int]:
    """Yield where `words` stand, other than as part of a longer name."""
    at = content.find(words)
    while at >= 0:
        end = at + len(words)
        if not _WORD.search(content[at - 1 : at] + content[end : end + 1]):
            yield at
        at = content.find(words, at + 1)


def mentions(content: bytes, words: bytes) -> bool:
    return next(places(content, words), None) is not None


def heading(code: bytes, name: str) -> bytes:
    """Return how a definition opens, up to its name: `def total`, `func (i *Invoice) Total`."""
    word = name.encode()
    lines = (code[code.rfind(b"\n", 0, at) + 1 : at].lstrip() for at in places(code, word))
    return next((line for line in lines if not line.startswith(_NOT_CODE)), b"") + word


def blocks(content: bytes, opening: bytes) -> list[Block]:
    """Return each definition that opens so, as far as its indentation reaches."""
    found = []
    for at in places(content, opening):
        start = content.rfind(b"\n", 0, at) + 1
        if not content[start:at].strip():
            end = re.compile(_BLOCK_END % (at - start, at - start)).search(content, at)
            text = content[start : end.start() if end else None].rstrip()
            line = content.count(b"\n", 0, start) + 1
            found.append(Block(text, line, line + text.count(b"\n")))
    return found


def resembles(old: bytes, new: bytes) -> bool:
    one, other = (_WORD.findall(_REMARKS.sub(b"", code))[:_COMPARED_WORDS] for code in (old, new))
    return SequenceMatcher(None, one, other).ratio() >= _SIMILAR


def _indent(code: bytes) -> int:
    return len(code) - len(code.lstrip(b" \t"))
