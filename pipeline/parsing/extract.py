"""One file's outline. This runs in a parsing process."""

import json
import re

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
    qualify,
)
from omni_memory.pipeline.parsing.grammar import Grammar, text_of
from omni_memory.pipeline.parsing.outline import Outline, unify
from omni_memory.pipeline.parsing.reading import Reading
from omni_memory.pipeline.parsing.routes import Routes
from omni_memory.pipeline.parsing.scopes import Binding, Scope
from omni_memory.pipeline.parsing.symbols import read_symbols
from omni_memory.pipeline.parsing.tokens import Tokens


def extract(grammar: Grammar, content: bytes, full: bool) -> Outline:
    source, rules = unify(content), grammar.rules
    root = grammar.parser.parse(_blanked(source, rules.blanked)).root_node
    reading = Reading(rules, grammar.matches(root), len(source))
    comments, docstrings = (
        [(match.node, scope) for match, scope in reading.found[role]]
        for role in ("comment", "docstring")
    )
    marked = (node for scope in reading.defined for node in scope.nodes)
    tokens = Tokens(grammar, source, marked, [node for node, _ in docstrings])
    fingerprint = tokens.read(root)
    exported = {text_of(match.node) for match, _ in reading.found["export"]}
    symbols = tuple(read_symbols(reading.defined, exported, tokens, source, rules))
    if not full:
        return Outline(fingerprint, None, symbols)
    prose = tuple(read_comments(source, comments, docstrings, reading.defined))
    facts = json.dumps(_facts(reading, Chains(rules)), separators=(",", ":"))
    return Outline(fingerprint, None, symbols, prose, facts)


def _blanked(source: bytes, pattern: str) -> bytes:
    """Hide from the grammar what the pattern's group matches, as in `class DLL_EXPORT Name`."""

    def blank(found: re.Match[bytes]) -> bytes:
        return found[0].replace(found[1], b" " * len(found[1]))

    return re.sub(pattern.encode(), blank, source) if pattern else source


def _facts(reading: Reading, chains: Chains) -> Facts:
    references: dict[tuple[str | None, str, str, Chain], int] = {}
    bases: dict[str, list[str]] = {}
    defined = {scope.qualified for scope in reading.defined}
    opens: dict[str, list[str]] = {}
    for chain, scope, line in reading.imports:
        references.setdefault((None, scope.container, "import", chain), line)
    for chain, scope in reading.opens:
        opens.setdefault(scope.container, []).append(LINK.join(chain))
    for match, scope in reading.found["base"]:
        if scope.is_open and scope.parent:
            chain = chains.of_type(match.node, scope)[:-1] or NOTHING
            bases.setdefault(scope.qualified, []).append(LINK.join(chain))
            key = (
                scope.qualified if scope.qualified in defined else None,
                scope.parent.container,
                "inherit",
                chain,
            )
            references.setdefault(key, match.node.start_point.row + 1)
    for match, scope in reading.found["call"]:
        if match.pattern.detail == "tokens":
            chain = chains.of_tokens(match.node, scope)
        else:
            chain = chains.of(match.node, scope, match.get("receiver"))
        if chain[0] != BUILT_IN:
            key = (
                scope.symbol,
                scope.container,
                "macro" if match.pattern.detail == "macro" else "call",
                chain,
            )
            if key not in references:
                references[key] = match.node.end_point.row + 1
    imported = [chain[0][1:] for chain, _, _ in reading.imports]
    return {
        "package": reading.package,
        "names": _names(reading, chains),
        "bases": bases,
        "opens": opens,
        "references": [(*key[:3], LINK.join(key[3]), line) for key, line in references.items()],
        "routes": Routes(reading.found, reading.handlers, imported, chains).read(),
    }


def _names(reading: Reading, chains: Chains) -> dict[str, tuple[str, str]]:
    """List what can be named through a file, class or namespace, and every definition."""
    definitions: dict[str, list[Scope]] = {}
    for scope in reading.defined:
        definitions.setdefault(scope.qualified, []).append(scope)
    names = {}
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
