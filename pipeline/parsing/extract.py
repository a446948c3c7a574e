"""One file's outline. This runs in a parsing process."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from omni_memory.pipeline.parsing.chains import NOTHING, Chains
from omni_memory.pipeline.parsing.comments import read_comments
from omni_memory.pipeline.parsing.facts import (
    BUILT_IN,
    FUNCTIONS,
    HERE,
    LINK,
    UNKNOWN,
    VALUES,
    Chain,
    Facts,
    Uses,
    qualify,
)
from omni_memory.pipeline.parsing.grammar import Grammar, text_of
from omni_memory.pipeline.parsing.outline import Outline, unify
from omni_memory.pipeline.parsing.reading import Reading
from omni_memory.pipeline.parsing.routes import Routes
from omni_memory.pipeline.parsing.scopes import Binding, Scope
from omni_memory.pipeline.parsing.symbols import read_symbols
from omni_memory.pipeline.parsing.tokens import Tokens

_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def extract(grammar: Grammar, content: bytes, full: bool) -> Outline:
    source, rules = unify(content), grammar.rules
    root = grammar.parser.parse(_readable(source, rules.blanked)).root_node
    reading = Reading(rules, grammar.matches(root), source)
    comments, docstrings = (
        [(match.node, scope) for match, scope in reading.found[role]]
        for role in ("comment", "docstring")
    )
    marked = (node for scope in reading.defined for node in scope.nodes)
    dropped = [match.node for role in ("docstring", "layout") for match, _ in reading.found[role]]
    tokens = Tokens(grammar, source, marked, dropped)
    fingerprint = tokens.read(root)
    exported = {text_of(match.node) for match, _ in reading.found["export"]}
    symbols = tuple(read_symbols(reading.defined, exported, tokens, source, rules))
    if not full:
        return Outline(fingerprint, None, symbols)
    prose = tuple(read_comments(source, comments, docstrings, reading.defined))
    chains = Chains(rules)
    links = _facts(reading, chains), _uses(reading, chains)
    return Outline(fingerprint, None, symbols, prose, *map(_JSON.encode, links))


def _readable(source: bytes, blanked: str) -> bytes:
    """Hide from the grammar what it cannot read, and keep every byte's place.

    That is invalid UTF-8, and what the pattern's group matches, as in `class DLL_EXPORT Name`.
    """

    def blank(found: re.Match[bytes]) -> bytes:
        return found[0].replace(found[1], b" " * len(found[1]))

    if not source.isascii():
        source = source.decode(errors="surrogateescape").encode(errors="replace")
    return re.sub(blanked.encode(), blank, source) if blanked else source


def _facts(reading: Reading, chains: Chains) -> Facts:
    bases: dict[str, list[str]] = {}
    opens: dict[str, list[str]] = {}
    for chain, scope in reading.opens:
        opens.setdefault(scope.container, []).append(LINK.join(chain))
    for chain, scope, _ in _bases(reading, chains):
        bases.setdefault(scope.qualified, []).append(LINK.join(chain))
    names = _names(reading, chains)
    return {"package": reading.package, "names": names, "bases": bases, "opens": opens}


def _bases(reading: Reading, chains: Chains) -> Iterator[tuple[Chain, Scope, int]]:
    for match, scope in reading.found["base"]:
        if scope.is_open and scope.parent:
            chain = chains.of_type(match.node, scope)[:-1] or NOTHING
            yield chain, scope, match.node.start_point.row + 1


def _uses(reading: Reading, chains: Chains) -> Uses:
    references: dict[str, Any] = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    defined = {scope.qualified for scope in reading.defined}
    for chain, scope, line in reading.imports:
        references["import"][scope.container][LINK.join(chain)].setdefault("", line)
    for chain, scope, line in _bases(reading, chains):
        user = scope.qualified if scope.qualified in defined else ""
        references["inherit"][(scope.parent or scope).container][LINK.join(chain)][user] = line
    for match, scope in reading.found["call"]:
        node, style = match.node, match.pattern.detail
        if style == "tokens":
            chain = chains.of_tokens(node, scope)
        else:
            chain = chains.of(node, scope, match.get("receiver"))
        if chain[0] != BUILT_IN:
            kind = "macro" if style == "macro" else "call"
            users = references[kind][scope.container][LINK.join(chain)]
            if (user := scope.symbol or "") not in users:
                users[user] = node.end_point.row + 1
    imported = [chain[0][1:] for chain, _, _ in reading.imports]
    routes = Routes(reading.found, reading.handlers, imported, chains).read()
    return {"references": references, "routes": routes}


def _names(reading: Reading, chains: Chains) -> dict[str, tuple[str, str]]:
    """List what can be named through a file, class or namespace, and every definition."""
    definitions: dict[str, list[Scope]] = {}
    for scope in reading.defined:
        definitions.setdefault(scope.qualified, []).append(scope)
    names: dict[str, tuple[str, str]] = {}
    for scope in reading.scopes:
        if scope.kind == "namespace":
            parts = scope.qualified.split(".")
            names |= {".".join(parts[: n + 1]): ("namespace", "") for n in range(len(parts))}
        for name, bindings in scope.bindings.items() if scope.is_open else ():
            chain = chains.held(bindings)
            if chain != (HERE + (qualified := qualify(scope.qualified, name)),):
                kind = "import" if bindings[0].chain else "field"
                names[qualified] = kind, LINK.join(chain)
    for name, scopes in definitions.items():
        chain = _result(scopes, chains)
        hidden = "" if any(scope.reachable for scope in scopes) else HERE
        if hidden or names.get(name, ("",))[0] != "import" or scopes[0].kind not in VALUES:
            names[hidden + name] = scopes[0].kind, "" if chain[0] == UNKNOWN else LINK.join(chain)
    return names


def _result(scopes: list[Scope], chains: Chains) -> Chain:
    """Return what a function returns, a variable holds or a type alias stands for."""
    results = set()
    for scope in scopes:
        assert scope.match
        written, value = scope.match.get("type"), scope.match.get("value")
        if scope.kind in VALUES:
            bindings = scope.bindings.setdefault("", [Binding(scope, 0, None, written, value)])
            results.add(chains.held(bindings))
        elif written and (scope.kind not in FUNCTIONS or text_of(written) != "None"):
            results.add(chains.of_type(written, scope))
    return results.pop() if len(results) == 1 else NOTHING
