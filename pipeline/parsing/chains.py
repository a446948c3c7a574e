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
_NAME = re.compile(r"#?[\w$][^|]{0,200}\Z")
_SEPARATOR = re.compile(r"\.|::|\\")
_ANY_TYPE = frozenset({"Any", "any", "object", "unknown", "var", "auto", "dynamic", "mixed", "_"})


class Chains:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._special = rules.own | rules.own_class | rules.parent
        self._held: dict[int, Chain | None] = {}

    def of(self, node: Node, scope: Scope, receiver: Node | None = None) -> Chain:
        """Return the chain of an expression, or of the member `node` of `receiver`."""
        steps: list[str] = []
        if receiver:
            self._walk(receiver, steps)
        self._walk(node, steps)
        return self.localise(steps, scope, node.start_byte)

    def of_tokens(self, name: Node, scope: Scope) -> Chain:
        """Return the chain of a call among a macro's unparsed arguments, ending at `name`."""
        holder, after = name.parent, name.next_sibling
        while holder and holder.type == "token_tree":
            holder = holder.parent
        if not (holder and holder.type == "macro_invocation" and _is_arguments(after)):
            return (BUILT_IN,)
        steps, before = [text_of(name)], name.prev_sibling
        while before and before.type in (".", "::") and len(steps) < _MAX_STEPS:
            before = before.prev_sibling
            if before and _is_arguments(before):
                steps.insert(0, CALL)
                before = before.prev_sibling
            if not before or before.type not in ("identifier", "self", "super", "crate"):
                return UNKNOWN, steps[-1]
            steps.insert(0, text_of(before))
            before = before.prev_sibling
        if before and before.type in ("fn", "struct", "$"):
            return (BUILT_IN,)
        return self.localise(steps, scope, name.start_byte)

    def of_type(self, node: Node, scope: Scope) -> Chain:
        """Return the chain of a value of the written type."""
        steps = self.type_steps(text_of(node))
        if steps[0] in (UNKNOWN, BUILT_IN):
            return (steps[0],)
        if steps == ["Self"] or steps[0] in self.rules.own | self.rules.own_class:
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
            if not (found[2] and steps[-1] in self.rules.boxes):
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
            if head in self.rules.parent:
                if not (rest or self.rules.parent_constructs):
                    return (BUILT_IN,)
                return (*self._owner(scope, BASES), *rest[rest[:1] == [CALL] :])
            own = (INSTANCE,) if head in self.rules.own else ()
            return (*self._owner(scope, *own), *rest)
        bindings = self.find(head, scope, position)
        if bindings and not (types and not bindings[0].chain):
            steps = [*self.held(bindings), *rest]
        return tuple(steps) if len(steps) <= _MAX_STEPS else (UNKNOWN, steps[-1])

    def find(
        self, name: str, scope: Scope | None, position: int, everywhere: bool = False
    ) -> list[Binding] | None:
        """Return the bindings of a local name or, with `everywhere`, of any in this file."""
        while scope:
            bindings = scope.bindings.get(name)
            if bindings and (everywhere or not scope.is_open):
                if not self.rules.shadowing:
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
        rules, node_type = self.rules, node.type
        if node_type == "identifier" and (name := text_of(node)).isidentifier():  # the usual case
            steps.append(name)
        elif node_type in rules.paths:
            if rules.hidden_tokens and node.children[0].type in self._special:
                steps += [] if node.children[0].is_named else [node.children[0].type]
            for child in node.named_children:
                self._walk(child, steps)
        elif node_type in rules.arguments and steps:
            steps.append(CALL)
        elif node_type in rules.literals:
            steps[:] = [BUILT_IN]
        elif node_type in rules.asides or node_type in rules.comments:
            return
        elif node_type in rules.names:
            steps += self.type_steps(text_of(node))
        elif node_type in rules.own_fields:
            steps += [*rules.own, text_of(node)]
        elif node.named_child_count or not _NAME.match(name := text_of(node)):
            steps[:] = [UNKNOWN]
        else:
            steps.append(name if steps else name.lstrip(HERE))


def _is_arguments(node: Node | None) -> bool:
    return bool(node and node.type == "token_tree" and node.children[0].type == "(")
