"""The nested scopes of a file, and the names that each binds."""

import re
from typing import NamedTuple

from tree_sitter import Node

from omni_memory.pipeline.parsing.facts import FUNCTIONS, TYPES, VALUES, Chain, qualify
from omni_memory.pipeline.parsing.grammar import Match

#: Scopes whose names can be reached from outside, as members.
_OPEN = TYPES | {"file", "module", "namespace", "extension"}
_MAX_NAME = 200
_SYMBOLS = FUNCTIONS | TYPES | VALUES | {"module"}


class Binding(NamedTuple):
    """What a name was given: a known chain, a declared type, a value, or none of these."""

    scope: "Scope"
    #: The byte from which it holds.
    position: int = 0
    chain: Chain | None = None
    type: Node | None = None
    value: Node | None = None


class Scope:
    """`kind` is a symbol's kind, or one of file, namespace, extension, block and detached."""

    def __init__(
        self,
        kind: str,
        end: int,
        parent: "Scope | None" = None,
        name: str = "",
        match: Match | None = None,
    ) -> None:
        self.kind, self.end, self.parent, self.match = kind, end, parent, match
        self.name = name
        outer = parent.qualified if parent else ""
        self.qualified: str = qualify(outer, name) if name else outer
        self.is_open = kind in _OPEN
        self.bindings: dict[str, list[Binding]] = {}
        #: The nodes that make up a definition: itself, with its decorators and attributes.
        self.nodes: list[Node] = []
        #: The nearest enclosing symbol, and the class or namespace in which names are looked up.
        self.symbol: str | None = parent.symbol if parent else None
        if kind in _SYMBOLS:
            self.symbol = self.qualified
        self.container: str = self.qualified if self.is_open or not parent else parent.container
        #: The scope that `self` or `this` stands for.
        self.owner: Scope | None = parent.owner if parent and kind != "detached" else None
        if kind in TYPES or kind in ("extension", "module"):
            self.owner = self
        #: Whether it can be named from outside the file.
        self.reachable: bool = not parent or (parent.reachable and parent.is_open)

    def bind(self, name: str, binding: Binding) -> None:
        self.bindings.setdefault(name, []).append(binding)


def clean_name(text: str) -> str:
    """Return a name as symbols spell it: dotted, and without type arguments, sigils or quotes."""
    if text.isidentifier():
        return text
    if operator := re.search(r"\boperator\b", text):
        owner = clean_name(text[: operator.start()].rstrip(": ")) if operator.start() else ""
        return qualify(owner, "".join(text[operator.start() :].split()))
    bare = text[: 5 * _MAX_NAME]
    while (shorter := re.sub(r"(?<=\w)\s*(<[^<>]*>|\[[^\[\]]*\])", "", bare)) != bare:
        bare = shorter
    bare = re.sub(r"^(?:[&*$:\\\s]|'\w+\s|mut\s|dyn\s)+(?=\w)", "", bare).strip("\"'`")
    return (
        "".join(bare.replace("::", ".").replace("\\", ".").split())[:_MAX_NAME] or text[:_MAX_NAME]
    )
