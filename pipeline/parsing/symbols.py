"""Definitions as symbols: their extent, signature, visibility and fingerprints."""

import re
from collections.abc import Container, Iterable

from tree_sitter import Node

from omni_memory.pipeline.languages.rules import Rules
from omni_memory.pipeline.parsing.facts import TYPES, VALUES
from omni_memory.pipeline.parsing.outline import Symbol
from omni_memory.pipeline.parsing.scopes import Scope
from omni_memory.pipeline.parsing.tokens import Tokens
from omni_memory.workspace.redact import redact

_MAX_SIGNATURE = 200
#: Only a default, a string or a comment can hold a secret.
_LITERAL = re.compile(r"""[="'`#/]""")
_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
_ANNOTATIONS = re.compile(r"^(?:@[\w.]+(?:\([^()]*(?:\([^()]*\)[^()]*)*\))? |\[[^\]]*\] )+")


def extent(node: Node, rules: Rules) -> list[Node]:
    """Return a definition with what belongs to it: `export`, decorators, a getter."""
    while rules.wrappers and (parent := node.parent) and parent.type in rules.wrappers:
        if sum(child.type == node.type for child in parent.named_children) > 1:
            break
        node = parent
    nodes, before = [node], node.prev_named_sibling if rules.attributes else None
    while before and (before.type in rules.attributes or before.type in rules.comments):
        if before.type in rules.attributes:
            nodes.insert(0, before)
        before = before.prev_named_sibling
    while rules.trailers and (after := nodes[-1].next_named_sibling):
        if after.type not in rules.trailers:
            break
        nodes.append(after)
    return nodes


def read_symbols(
    defined: Iterable[Scope], exported: Container[str], tokens: Tokens, source: bytes, rules: Rules
) -> list[Symbol]:
    by_name: dict[str, list[Scope]] = {}
    for scope in defined:
        by_name.setdefault(scope.qualified, []).append(scope)
    symbols: dict[str, Symbol] = {}
    for name, scopes in by_name.items():
        first, nodes = scopes[0], [node for scope in scopes for node in scope.nodes]
        signature = _signature(first, source)
        outer = symbols.get(name.rpartition(".")[0])
        fixed = first.kind == "variable" and rules.constant and re.search(rules.constant, signature)
        row, column = nodes[-1].end_point
        symbols[name] = Symbol(
            name,
            "constant" if fixed else first.kind,
            nodes[0].start_point.row + 1,
            row + bool(column),
            *tokens.fingerprints(nodes, name.rpartition(".")[2]),
            signature,
            (not outer or outer.public)
            and (name in exported or _is_public(first, signature, rules)),
        )
    return list(symbols.values())


def _signature(scope: Scope, source: bytes) -> str:
    """Return the text up to the body. A value is left out: it may be long, or a secret."""
    assert scope.match
    node = scope.match.node
    whole = next(part for part in scope.nodes if part.end_byte >= node.end_byte)
    stop = scope.match.get("value" if scope.kind in VALUES else "body")
    start = node.start_byte if source.startswith(b"@", whole.start_byte) else whole.start_byte
    end = stop.start_byte if stop else node.end_byte
    head = source[start : min(end, start + 10 * _MAX_SIGNATURE)].decode(errors="replace")
    if scope.kind in VALUES:
        head = head.partition("=")[0]
    elif not stop:
        head = head.partition("{")[0]
    if "\n" in head.rstrip():
        head = re.sub(r"(?m)(?:^|\s)(?:#|//) .*", "", head)
    head = _ANNOTATIONS.sub("", _PADDING.sub("", " ".join(head.split())))
    head = head.removesuffix("=>").rstrip(" :=;")
    return (redact(head) if _LITERAL.search(head) else head)[:_MAX_SIGNATURE]


def _is_public(scope: Scope, signature: str, rules: Rules) -> bool:
    """The rules' patterns are matched against the bare name, a space and the signature."""
    subject = f"{scope.name.rpartition('.')[2]} {signature}"
    if not scope.reachable or (rules.private and re.search(rules.private, subject)):
        return False
    parent = scope.parent.kind if scope.parent else ""
    inherits = parent in ("interface", "trait") or (parent in TYPES and rules.modules == "node")
    return inherits or bool(re.search(rules.public, subject))
