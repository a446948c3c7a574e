"""Expressions and types as chains, with local variables replaced by what they hold."""

import re

from tree_sitter import Node

from omni_memory.pipeline.languages.rules import Rules
from omni_memory.pipeline.parsing.facts import (
    BASES,
    BUILT_IN,
    CALL,
    HERE,
    INSTANCE,
    MODULE,
    UNKNOWN,
    Chain,
)
from omni_memory.pipeline.parsing.grammar import text_of
from omni_memory.pipeline.parsing.scopes import Binding, Scope

NOTHING: Chain = (UNKNOWN,)
_MAX_STEPS = 24
_NULLS = frozenset({"None", "null", "undefined", "nil", "nullptr", "NULL"})
_TYPE_NOISE = re.compile(
    r"""^\s*(?::|->)|["'](?=[A-Z_])|'\w+\s|["'&*?!]|\|\s*(?:None|null|undefined)\b|\b(?:None|null)\s*\|"""
    r"|\b(?:mut|dyn|impl|const|struct|enum|readonly|final|inout|some|any)\s"
)
_TYPE = re.compile(
    r"[\s(]*(\\?[\w$]+(?:(?:\.|::|\\)[\w$]+)*)\s*(?:[<\[](.+)[>\]])?\s*(?:,.*|\))?", re.DOTALL
)
_SEPARATOR = re.compile(r"\.|::|\\")
_ANY_TYPE = frozenset({"Any", "any", "object", "unknown", "var", "auto", "dynamic", "mixed", "_"})


class Chains:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._special = rules.own | rules.own_class | rules.parent
        self._held: dict[int, Chain | None] = {}

    def of(self, node: Node, scope: Scope, receiver: Node | None = None) -> Chain:
        """Return the chain of an expression, or of the member `node` of `receiver`."""
        steps: list[str] = []
        if receiver:
            self._walk(receiver, steps)
        self._walk(node, steps)
        return self.localise(steps, scope, node.start_byte)

    def of_type(self, node: Node, scope: Scope) -> Chain:
        """Return the chain of a value of the written type."""
        steps = self.type_steps(text_of(node))
        if steps[0] in (UNKNOWN, BUILT_IN):
            return (steps[0],)
        if steps == ["Self"] or steps[0] in self._rules.own:
            return self._owner(scope, INSTANCE)
        return (*self.localise(steps, scope, node.start_byte, types=True), INSTANCE)

    def type_steps(self, text: str) -> list[str]:
        if text.isidentifier():
            return [UNKNOWN if text in _ANY_TYPE else text]
        text = _TYPE_NOISE.sub(" ", text[:300]).strip()
        while found := _TYPE.fullmatch(text):
            steps = _SEPARATOR.split(found[1])
            if not steps[0]:
                return [MODULE, *steps[1:]]
            if not (found[2] and steps[-1] in self._rules.boxes):
                return [UNKNOWN] if steps[-1] in _ANY_TYPE else steps
            text = found[2]
        return [BUILT_IN if text.endswith("[]") or text.startswith(("[", "map[")) else UNKNOWN]

    def held(self, bindings: list[Binding]) -> Chain:
        """Return what a name holds: its declared type, or the value that all bindings agree on."""
        if len(bindings) == 1:
            return self._of_binding(bindings[0]) or NOTHING
        for binding in bindings:
            if binding.chain or binding.type:
                return self._of_binding(binding) or NOTHING
        chains = set(map(self._of_binding, bindings[:_MAX_STEPS])) - {None}
        return (chains.pop() if len(chains) == 1 else None) or NOTHING

    def localise(self, steps: list[str], scope: Scope, position: int, types: bool = False) -> Chain:
        """Replace the head by what it stands for, if it is local or names the enclosing class."""
        if not steps:
            return NOTHING
        head, rest = steps[0], steps[1:]
        if head in self._special and (scope.owner or head == "this"):
            if head in self._rules.parent:
                return (*self._owner(scope, BASES), *rest[rest[:1] == [CALL] :])
            own = (INSTANCE,) if head in self._rules.own else ()
            return (*self._owner(scope, *own), *rest)
        bindings = self._find(head, scope, position)
        if bindings and not (types and not bindings[0].chain):
            steps = [*self.held(bindings), *rest]
        return tuple(steps) if len(steps) <= _MAX_STEPS else (UNKNOWN, steps[-1])

    def _find(self, name: str, scope: Scope | None, position: int) -> list[Binding] | None:
        while scope:
            bindings = scope.bindings.get(name)
            if bindings and not scope.is_open:
                if not self._rules.shadowing:
                    return bindings
                if earlier := [binding for binding in bindings if binding.position <= position]:
                    return earlier[-1:]
            scope = scope.parent
        return None

    def _owner(self, scope: Scope, *steps: str) -> Chain:
        owner = scope.owner
        if owner is None:
            return NOTHING
        if owner.kind == "extension":
            return (*owner.name.split("."), *steps)
        return (HERE + owner.qualified, *steps)

    def _of_binding(self, binding: Binding) -> Chain | None:
        """Return None for a null, which says nothing about the type."""
        key = id(binding)
        if key not in self._held:
            self._held[key] = NOTHING  # what a binding in terms of itself will find
            chain = binding.chain or (binding.type and self.of_type(binding.type, binding.scope))
            if binding.value and chain in (None, NOTHING):
                chain = self.of(binding.value, binding.scope)
            self._held[key] = None if chain and chain[0] in _NULLS else chain or NOTHING
        return self._held[key]

    def _walk(self, node: Node, steps: list[str]) -> None:
        rules, node_type = self._rules, node.type
        if node_type in rules.paths:
            for child in node.named_children:
                self._walk(child, steps)
        elif node_type in rules.arguments and steps:
            steps.append(CALL)
        elif node_type in rules.literals:
            steps[:] = [BUILT_IN]
        elif node_type in rules.asides or node_type in rules.comments:
            return
        elif node.named_child_count:
            steps[:] = [UNKNOWN]
        else:
            steps.append(text_of(node))
