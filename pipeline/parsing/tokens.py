"""A syntax tree as the tokens that carry its meaning, from which fingerprints are made.

A mark follows each node of several tokens. The marks keep the tree's shape, so that indentation,
grouping parentheses and separators can all be left out.
"""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache

from tree_sitter import Node

from omni_memory.pipeline.parsing.grammar import Grammar
from omni_memory.pipeline.parsing.outline import digest

_PUNCTUATION = frozenset((*"()[]{},.:;=+-*/", "**", "=="))
_END = b"\1"
_QUOTED = re.compile(rb"""([A-Za-z]{0,3})("{3}|'{3}|["'`])(.*)\2""", re.DOTALL)
_PLAIN = re.compile(rb"""(["'])([^"'\\$#{`]*)\1""")
#: Not a terminator or a line continuation.
_GAP_WORD = re.compile(rb"(?:[^\s;\\]|\\(?!\n))+")
_ESCAPE = re.compile(rb"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)", re.DOTALL)
#: A comment, or else a token, of C.
_C_TOKEN = re.compile(rb"""//.*|/\*(?s:.*?)\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|[^\s\\])""")
_WORD = re.compile(rb"""(["'])([A-Za-z_$][\w$]*)\1""")
_DECIMAL = re.compile(rb"(\d*)\.(\d*?)0*(e.*)?")
_PLAIN_ESCAPES = {b'"': b'"', b"'": b"'", b"\n": b"", b"n": b"\n"}
#: Where an interpolation stood in a string's text.
_HOLE = b"\2"


class Tokens:
    """The tokens of one file. `marked` are the ids of the nodes to be fingerprinted."""

    def __init__(
        self, grammar: Grammar, source: bytes, marked: Iterable[Node], dropped: Collection[Node]
    ) -> None:
        self._source, self._rules = source, grammar.rules
        self._out: list[bytes] = []
        self._special = _handlers(grammar).copy()
        self._usual, self._fixed = _handlers(grammar), _punctuation(grammar)
        self._dropped = {node.id for node in dropped}
        self._spans: dict[int, tuple[int, int] | None] = {}
        for node in marked:
            self._spans[node.id] = None
            self._special[node.kind_id] = Tokens._watched
        for node in dropped:
            self._special[node.kind_id] = Tokens._watched
        self._inside = self._with_gaps if grammar.rules.hidden_tokens else self._children

    def read(self, root: Node) -> str:
        """Read the file, and return its fingerprint."""
        self._inside(root)
        return digest(b"\0".join(self._out))

    def fingerprints(self, nodes: Iterable[Node], name: str) -> tuple[str, str]:
        """Return the fingerprint of marked nodes, with the name in it and without."""
        spans = (self._spans[node.id] or (0, 0) for node in nodes)
        text = b"\0%s\0" % b"\0".join(b"\0".join(self._out[start:end]) for start, end in spans)
        return digest(text), digest(text.replace(b"\0%s\0" % name.encode(), b"\0\0"))

    def _children(self, node: Node) -> None:
        """This loop runs for nearly every node of every file, so it repeats `_visit`."""
        out, fixed, special, source = self._out, self._fixed, self._special, self._source
        cursor = node.walk()
        down, onward, up = cursor.goto_first_child, cursor.goto_next_sibling, cursor.goto_parent
        starts: list[int] = []
        if not down():
            return
        while True:
            child: Node = cursor.node  # type: ignore[assignment]
            kind = child.kind_id
            if kind in fixed:
                out += fixed[kind]
            elif kind in special:
                special[kind](self, child)
            elif down():
                starts.append(len(out))
                continue
            else:
                out.append(source[child.start_byte : child.end_byte])
            while not onward():
                if not starts:
                    return
                up()
                if len(out) - starts.pop() > 1:
                    out.append(_END)

    def _with_gaps(self, node: Node) -> None:
        """Some grammars give no node for a token, which then shows only between the children."""
        position = node.start_byte
        for child in node.children:
            self._out += _GAP_WORD.findall(self._source, position, child.start_byte)
            self._visit(child)
            position = child.end_byte
        self._out += _GAP_WORD.findall(self._source, position, node.end_byte)

    def _visit(self, node: Node) -> None:
        self._special.get(node.kind_id, Tokens._plain)(self, node)

    def _plain(self, node: Node) -> None:
        before = len(self._out)
        if node.child_count:
            self._inside(node)
            if len(self._out) - before > 1:
                self._out.append(_END)
        elif text := self._source[node.start_byte : node.end_byte].strip():
            self._out.append(text)

    def _watched(self, node: Node) -> None:
        if node.id in self._dropped:
            return
        before = len(self._out)
        self._usual.get(node.kind_id, Tokens._plain)(self, node)
        if node.id in self._spans:
            self._spans[node.id] = before, len(self._out)

    def _skip(self, node: Node) -> None:
        pass

    def _group(self, node: Node) -> None:
        for child in node.children:
            if child.type not in ("(", ")"):
                self._visit(child)

    def _bare_list(self, node: Node) -> None:
        """A list whose parentheses are optional, so that a list of one item is just that item."""
        items = 0
        for child in node.children:
            if child.type not in ("(", ")") and (child.child_count != 2 or child.text != b"()"):
                self._visit(child)
                items += child.is_named and not child.is_extra
        if items > 1:
            self._out.append(_END)

    def _tuple(self, node: Node) -> None:
        """As a bare list, but a comma makes a tuple of a single item."""
        self._group(node)
        if node.named_child_count != 1 or any(child.type == "," for child in node.children):
            self._out.append(_END)

    def _bare_block(self, node: Node) -> None:
        """Braces around one expression, which formatters add and remove as lines grow."""
        items = [child for child in node.named_children if child.type not in self._rules.comments]
        if len(items) == 1 and self._source[items[0].end_byte - 1] != ord(";"):
            self._visit(items[0])
        else:
            self._plain(node)

    def _flat(self, node: Node) -> None:
        """Tokens without shape, for syntax that a grammar nests differently inside parentheses."""
        before = len(self._out)
        self._inside(node)
        self._out[before:] = [token for token in self._out[before:] if token != _END]

    def _separated(self, node: Node) -> None:
        """A list in which an item may be left out, so that its separators count."""
        children = node.children
        for child, after in zip(children, [*children[1:], node], strict=True):
            if child.type not in self._rules.ignored:
                self._visit(child)
            elif child.type != "," or after.type not in (")", "]"):
                self._out.append(self._text(child))
        self._out.append(_END)

    def _bare_key(self, node: Node) -> None:
        key, *rest = node.children
        if word := _WORD.fullmatch(self._text(key)):
            self._out.append(word[2])
        else:
            self._visit(key)
        for child in rest:
            self._visit(child)
        self._out.append(_END)

    def _number(self, node: Node) -> None:
        text = self._text(node)
        if not text.isdigit():
            text = text.lower().replace(b"_", b"")
            if parts := _DECIMAL.fullmatch(text):
                text = b"%s.%s%s" % (parts[1] or b"0", parts[2], parts[3] or b"")
        self._out.append(text)

    def _prose(self, node: Node) -> None:
        self._out += self._text(node).split()

    def _unparsed(self, node: Node) -> None:
        self._out += filter(None, _C_TOKEN.findall(self._text(node)))

    def _string(self, node: Node) -> None:
        if plain := _PLAIN.fullmatch(self._source, node.start_byte, node.end_byte):
            self._out.append(b'"' + plain[2])
        else:
            self._strings([node])

    def _joined(self, node: Node) -> None:
        self._strings([child for child in node.named_children if not child.is_extra])

    def _strings(self, nodes: list[Node]) -> None:
        """Adjacent literals are one token of their value, followed by what they interpolate."""
        holes: list[Node] = []
        values = [self._value(node, holes) for node in nodes]
        self._out.append(values[0][0] + b'"' + b"".join(value for _, value in values))
        for hole in holes:
            self._plain(hole)

    def _value(self, node: Node, holes: list[Node]) -> tuple[bytes, bytes]:
        """Return a literal's prefix and its text, the same whichever quotes it has."""
        text, position = b"", node.start_byte
        for child in node.named_children:
            if child.type in self._rules.interpolations:
                text += self._source[position : child.start_byte] + _HOLE
                position = child.end_byte
                holes.append(child)
        text += self._source[position : node.end_byte]
        if node.type in self._rules.dedented and b"\n" in text:
            text = _without_margin(text)
        quoted = _QUOTED.fullmatch(text)
        if not quoted:
            return b"", text
        prefix, value = quoted[1].lower(), quoted[3]
        if self._rules.quotes_matter and quoted[2] == b"'" and (b"\\" in value or b"$" in value):
            return b"'", value
        if b"f" in prefix:
            value = value.replace(b"{{", b"{").replace(b"}}", b"}")
        if b"\\" in value and b"r" in prefix:
            value = value.replace(b"\\", b"\\\\")
        elif b"\\" in value:
            value = _ESCAPE.sub(_unescaped, value)
        return prefix.translate(None, b"urf"), value

    def _text(self, node: Node) -> bytes:
        return self._source[node.start_byte : node.end_byte]


def _without_margin(text: bytes) -> bytes:
    """The lines between a literal's opening and its closing move with the code around it."""
    opening, *lines, closing = text.split(b"\n")
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    return b"\n".join([opening, *(line[margin:] for line in lines), closing.lstrip()])


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return escape[0].lower() if len(escape[1]) > 1 else _PLAIN_ESCAPES.get(escape[1], escape[0])


@cache
def _punctuation(grammar: Grammar) -> dict[int, tuple[bytes, ...]]:
    """Return the tokens, one or none, of each kind of node whose text need not be looked at."""
    language, ignored = grammar.language, grammar.rules.ignored
    names = {
        kind: language.node_kind_for_id(kind) or "" for kind in range(language.node_kind_count)
    }
    return {
        kind: () if name in ignored else (name.encode(),)
        for kind, name in names.items()
        if name in _PUNCTUATION or name.startswith("#")  # `#  if` is `#if`
    }


@cache
def _handlers(grammar: Grammar) -> dict[int, Callable[[Tokens, Node], None]]:
    rules, language = grammar.rules, grammar.language
    by_type = {
        node_type: handler
        for node_types, handler in (
            (rules.comments | rules.ignored | {"\n"}, Tokens._skip),
            (rules.strings, Tokens._string),
            (rules.joined_strings, Tokens._joined),
            (rules.groups, Tokens._group),
            (rules.bare_lists, Tokens._bare_list),
            (rules.bare_keys, Tokens._bare_key),
            (rules.numbers, Tokens._number),
            (rules.tuples, Tokens._tuple),
            (rules.bare_blocks, Tokens._bare_block),
            (rules.flat, Tokens._flat),
            (rules.separated, Tokens._separated),
            (rules.unparsed, Tokens._unparsed),
            (rules.prose, Tokens._prose),
        )
        for node_type in node_types
    }
    kinds = ((kind, language.node_kind_for_id(kind)) for kind in range(language.node_kind_count))
    return {
        kind: by_type[name]
        for kind, name in kinds
        if name in by_type and (language.node_kind_is_named(kind) or not name.isalpha())
    }
