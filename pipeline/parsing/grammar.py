"""A grammar with its compiled query."""

import os
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from tree_sitter import Node, Parser, Query, QueryCursor
from tree_sitter_language_pack import get_language

from omni_memory.pipeline.languages.rules import FOLDER, Rules, grammars

Captures = dict[str, list[Node]]

#: The capture that says what a pattern is for. Of two in one pattern, the earlier here counts.
_ROLES = (
    *("route", "mount", "definition", "namespace", "extension", "scope", "package"),
    *("import", "use", "field", "local", "base", "export", "call", "comment", "docstring"),
    "layout",
)


class Pattern(NamedTuple):
    #: The main capture, such as `definition.class`, and its two halves.
    capture: str
    role: str
    detail: str
    settings: dict[str, str | None]


class Match(NamedTuple):
    node: Node
    pattern: Pattern
    captures: Captures

    def get(self, capture: str) -> Node | None:
        nodes = self.captures.get(capture)
        return nodes[0] if nodes else None


class Grammar:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.language = get_language(rules.grammar)  # type: ignore[arg-type]
        self.parser = Parser(self.language)
        self._query = Query(self.language, "\n".join(map(_read_query, rules.queries)))
        self._patterns: dict[int, Pattern] = {}

    def matches(self, root: Node) -> Iterator[Match]:
        """Yield matches in source order: outer nodes first, and for one node, earlier patterns."""
        found: list[tuple[int, int, int, Match]] = []
        for index, captures in QueryCursor(self._query).matches(root):
            if captures:
                pattern = self._patterns.get(index) or self._describe(index, captures)
                node = captures[pattern.capture][0]
                match = tuple.__new__(Match, (node, pattern, captures))  # twice as fast as Match()
                found.append((node.start_byte, -node.end_byte, index, match))
        found.sort(key=itemgetter(0, 1, 2))
        return map(itemgetter(3), found)

    def _describe(self, index: int, captures: Captures) -> Pattern:
        main = next(name for role in _ROLES for name in captures if name.split(".")[0] == role)
        role, _, detail = main.partition(".")
        self._patterns[index] = Pattern(main, role, detail, self._query.pattern_settings(index))
        return self._patterns[index]


def _read_query(name: str) -> str:
    with open(os.path.join(FOLDER, f"{name}.scm"), encoding="utf-8") as file:
        return file.read()


@cache
def load(name: str) -> Grammar:
    return Grammar(grammars()[name])


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
