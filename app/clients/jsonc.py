"""Editing JSON with comments in place, so that every other byte of a user's file stays.

Faults in the text raise `ValueError`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_TOKEN = re.compile(
    r'(?P<gap>\s+|//[^\n]*|/\*.*?\*/)|"(?:[^"\\\n]|\\.)*+"|[{}\[\]:,]|[\w.+-]+', re.DOTALL
)
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 100


@dataclass
class _Node:
    #: Where the member starts, which in an object is at its key.
    start: int
    opens: int
    end: int
    value: Any
    key: str | int = 0
    comma: int | None = None
    children: "list[_Node]" = field(default_factory=list)


def get(text: str, keys: Keys = ()) -> Any:
    """Return the value at `keys`, or None."""
    trail = _trail(text, keys)
    return trail[-1].value if len(trail) > len(keys) else None


def put(text: str, keys: Keys, value: object) -> str:
    """Set the value at `keys`, making what leads to it. An index past a list's end appends."""
    trail = _trail(text, keys)
    node, missing = trail[-1], keys[len(trail) - 1 :]
    for key in reversed(missing[1:]):
        value = [value] if isinstance(key, int) else {key: value}
    if not missing:
        if node.value == value:
            return text
        return text[: node.opens] + _write(text, value, _indent(text, node)) + text[node.end :]
    if node.value is None:
        return put(
            text,
            keys[: len(trail) - 1],
            [value] if isinstance(missing[0], int) else {missing[0]: value},
        )
    if not isinstance(node.value, list if isinstance(missing[0], int) else dict):
        name = ".".join(map(str, keys[: len(trail) - 1])) or "the top level"
        raise ValueError(
            f"{name} must be {'a list' if isinstance(missing[0], int) else 'an object'}"
        )
    return _append(text, node, missing[0], value)


def delete(text: str, keys: Keys) -> str:
    """Remove the member at `keys`, if there is one. This undoes `put`."""
    trail = _trail(text, keys)
    if len(trail) <= len(keys):
        return text
    parent, node = trail[-2:]
    before, after = text[: node.start], text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.children) > 1 and (comma := parent.children[-2].comma):
        before = text[:comma] + text[comma + 1 : node.start]
    # A line comment may end just before the member, and must not swallow what follows it.
    if "\n" not in before[len(before.rstrip()) :] or not after.partition("\n")[0].strip():
        before = before.rstrip()
    if len(before.rstrip()) == parent.opens + 1 and after.lstrip()[:1] in "]}":
        before, after = before.rstrip(), after.lstrip()
    return before + after


def _append(text: str, parent: _Node, key: str | int, value: object) -> str:
    label = "" if isinstance(key, int) else json.dumps(key, ensure_ascii=False) + ": "
    last = parent.children[-1] if parent.children else None
    at = len(text[: parent.end - 1].rstrip())
    outer = _indent(text, parent)
    rest = text[at:]
    if last and "\n" not in text[parent.opens : parent.end]:
        member = " " + label + json.dumps(value, ensure_ascii=False)
    else:
        indent = _indent(text, last) if last else outer + _unit(text)
        member = newline_of(text) + indent + label + _write(text, value, indent)
        if not last and "\n" not in text[at : parent.end]:
            rest = newline_of(text) + outer + text[parent.end - 1 :]
    if last and last.comma is None:
        return text[: last.end] + "," + text[last.end : at] + member + rest
    return text[:at] + member + ("," if last else "") + rest


def _write(text: str, value: object, indent: str) -> str:
    written = json.dumps(value, indent=_unit(text), ensure_ascii=False)
    return written.replace("\n", newline_of(text) + indent)


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _indent(text: str, node: _Node) -> str:
    line = text[text.rfind("\n", 0, node.start) + 1 : node.start]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _trail(text: str, keys: Keys) -> list[_Node]:
    """Return the top node, and those on the way to `keys` for as far as they exist."""
    tokens = _tokens(text)
    trail = [_read(next(tokens), tokens, 0)]
    if (extra := next(tokens))[0]:
        raise _unexpected(extra)
    for key in keys:
        found = [child for child in trail[-1].children if child.key == key]
        if not found:
            break
        trail.append(found[-1])
    return trail


#: A token's text, which is empty at the end; its offset; and its line.
_Token = tuple[str, int, int]


def _tokens(text: str) -> Iterator[_Token]:
    at, line = 0, 1
    while at < len(text):
        match = _TOKEN.match(text, at)
        if not match:
            raise _unexpected((text[at], at, line))
        if not match["gap"]:
            yield match[0], at, line
        at, line = match.end(), line + match[0].count("\n")
    while True:
        yield "", at, line


def _read(token: _Token, tokens: Iterator[_Token], depth: int) -> _Node:
    word, at, _ = token
    if word not in _CLOSERS:
        return _Node(at, at, at + len(word), _scalar(token))
    if depth > _MAX_DEPTH:
        raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
    children: list[_Node] = []
    token = next(tokens)
    while token[0] != _CLOSERS[word]:
        start, key = token[1], len(children)
        if word == "{":
            if not token[0].startswith('"') or next(tokens)[0] != ":":
                raise _unexpected(token)
            key, token = _scalar(token), next(tokens)
        child = _read(token, tokens, depth + 1)
        child.start, child.key = start, key
        children.append(child)
        token = next(tokens)
        if token[0] == ",":
            child.comma, token = token[1], next(tokens)
        elif token[0] != _CLOSERS[word]:
            raise _unexpected(token)
    value = {c.key: c.value for c in children} if word == "{" else [c.value for c in children]
    return _Node(at, at, token[1] + 1, value, children=children)


def _scalar(token: _Token) -> Any:
    try:
        return json.loads(token[0], strict=False)
    except ValueError:
        raise _unexpected(token) from None


def _unexpected(token: _Token) -> ValueError:
    # The token is not quoted: these files hold keys.
    return ValueError(f"line {token[2]} is not valid JSON" if token[0] else "the JSON ends early")
