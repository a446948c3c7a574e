"""One pass over a file's query matches, which puts each in its scope."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from omni_memory.pipeline.languages.rules import Rules
from omni_memory.pipeline.parsing.facts import FUNCTIONS, HERE, TYPES, VALUES, Chain
from omni_memory.pipeline.parsing.grammar import Match, text_of
from omni_memory.pipeline.parsing.imports import ALL, read_import, read_use
from omni_memory.pipeline.parsing.routes import inline_handler
from omni_memory.pipeline.parsing.scopes import Binding, Scope, clean_name
from omni_memory.pipeline.parsing.symbols import extent

_COLLECTED = ("call", "base", "export", "comment", "docstring", "layout", "route", "mount")
_FILE_LEVEL = ("file", "module", "namespace")
#: Parts of a pattern that bind no name: a default, a key, a type, a constructor.
_NOT_BOUND = ("right", "key", "type")
_MEMBERS = ("attribute", "subscript", "member_expression", "scoped_identifier", "call")


class Reading:
    """What the query found in a file, each thing with its scope."""

    def __init__(self, rules: Rules, matches: Iterable[Match], source: bytes) -> None:
        self._rules = rules
        self.package = ""
        self.scopes = [Scope("file", len(source) + 1)]
        self.defined: list[Scope] = []
        self.opens: list[tuple[Chain, Scope]] = []
        self.imports: list[tuple[Chain, Scope, int]] = []
        self.found: dict[str, list[tuple[Match, Scope]]] = {role: [] for role in _COLLECTED}
        #: The symbols made for routes' anonymous handlers, by node id, and those yet to be met.
        self.handlers: dict[int, str] = {}
        self._handlers: dict[int, str] = {}
        self._last_defined = 0
        scope = self.scopes[0]
        # Where a name means the same throughout a function, one call of it stands for the rest.
        repeating = () if rules.shadowing else FUNCTIONS
        called: set[tuple[Scope, bytes]] = set()
        for match in matches:
            node, role = match.node, match.pattern.role
            while node.start_byte >= scope.end and scope.parent:
                scope = scope.parent
            if role == "call" and scope.kind in repeating and len(match.captures) == 1:
                # The byte before tells a decorator, whose call belongs to what it decorates.
                call = scope, source[node.start_byte - 1 : node.end_byte]
                if call in called and not call[1].startswith(b"@"):
                    continue
                called.add(call)
            if role in self.found:
                self.found[role].append((match, scope))
                if role == "route" and (scope.symbol or not scope.parent):
                    self._handlers.update(inline_handler(match, rules))
            else:
                scope = getattr(self, f"_{role}")(match, scope) or scope

    def _definition(self, match: Match, scope: Scope) -> Scope | None:
        name_node = match.captures["name"][0]
        if name_node.id == self._last_defined or name_node.is_missing:
            return None  # an earlier pattern took it
        if "member" in match.pattern.settings and scope.kind not in VALUES:
            return None  # of an object that is not itself a symbol
        self._last_defined = (match.get("macro") or name_node).id
        kind, name = match.pattern.detail, clean_name(text_of(name_node))
        if scope.match and scope.match.node == match.node and scope.parent:
            scope = scope.parent  # one declaration of several names
        if kind == "function" and not (scope.is_open or self._rules.nested_functions):
            # An `#if` has unbalanced the braces, and what follows is really at the outer level.
            while scope.parent and not scope.is_open:
                scope = scope.parent
        holds = scope.is_open if kind == "constant" else scope.kind in _FILE_LEVEL
        if kind in VALUES and (not holds or name == "_"):
            scope.bind(name, _binding(match, scope))
            return None
        if kind == "variable" and name.isupper():
            kind = "constant"
        owner = match.get("owner")
        prefix, _, name = (f"{clean_name(text_of(owner))}.{name}" if owner else name).rpartition(
            "."
        )
        if prefix:
            scope = self._enter(Scope("extension", match.node.end_byte, scope, prefix))
        if kind == "function" and (scope.kind in TYPES or scope.kind == "extension"):
            kind = "method"
        return self._define(kind, name, match, scope)

    def _define(self, kind: str, name: str, match: Match, scope: Scope) -> Scope:
        inner = self._enter(Scope(kind, match.node.end_byte, scope, name, match))
        inner.nodes = extent(match.node, self._rules)
        scope.bind(name, Binding(scope, 0, (HERE + inner.qualified,), None, match.get("value")))
        self.defined.append(inner)
        self._adopt(inner, match.node.start_byte)
        return inner

    def _adopt(self, inner: Scope, start: int) -> None:
        """Decorators come before their definition, and what they hold belongs to it."""
        begin = inner.nodes[0].start_byte
        if begin == start:
            return
        for role in ("call", "route", "mount"):
            found = self.found[role]
            for index in range(len(found) - 1, -1, -1):
                match, scope = found[index]
                if match.node.start_byte < begin:
                    break
                if scope is inner.parent:
                    decorator = Scope("block", start, scope)
                    decorator.symbol = inner.symbol
                    found[index] = match, decorator

    def _namespace(self, match: Match, scope: Scope) -> Scope:
        name = clean_name(text_of(match.captures["name"][0]))
        if "last" in match.pattern.settings:
            name = name.rpartition(".")[2]
        return self._enter(Scope(match.pattern.role, match.node.end_byte, scope, name, match))

    _extension = _namespace

    def _scope(self, match: Match, scope: Scope) -> Scope | None:
        if name := self._handlers.pop(match.node.id, None):
            body = match.node.child_by_field_name("body") or match.node
            inner = self._define("handler", name, match._replace(captures={"body": [body]}), scope)
            self.handlers[match.node.id] = inner.qualified
            return inner
        if scope.match and scope.is_open and match.node == scope.match.get("body"):
            return None
        return Scope(match.pattern.detail or "block", match.node.end_byte, scope)

    def _enter(self, scope: Scope) -> Scope:
        self.scopes.append(scope)
        return scope

    def _package(self, match: Match, scope: Scope) -> None:
        self.package = self.package or clean_name(text_of(match.node))

    def _import(self, match: Match, scope: Scope) -> None:
        read = read_use if match.pattern.role == "use" else read_import
        if scope.kind in VALUES and scope.parent:
            scope = scope.parent  # `const fs = require("fs")` is an import, not a definition
            if match.get("alias") and self.defined[-1].parent is scope and not match.get("member"):
                self._retract(self.defined.pop(), scope)
        for name, chain, target in read(match):
            self.imports.append((target, scope, match.node.start_point.row + 1))
            if name == ALL:
                self.opens.append((chain, scope))
            elif name:
                scope.bindings.setdefault(name, []).insert(0, Binding(scope, chain=chain))

    _use = _import

    def _retract(self, inner: Scope, scope: Scope) -> None:
        self.scopes.remove(inner)
        scope.bindings[inner.name].pop()
        inner.symbol = scope.symbol

    def _local(self, match: Match, scope: Scope) -> None:
        node = match.node
        if match.pattern.detail == "parameter" and scope.is_open:
            return  # of a prototype or a function type
        if name := match.pattern.settings.get("name"):
            scope.bind(name, _binding(match, scope))
        elif not node.named_child_count or node.type in self._rules.names:
            if scope.name != text_of(node) or scope.kind not in VALUES:
                scope.bind(text_of(node), _binding(match, scope))
        else:
            for name in _bound_names(node):
                scope.bind(name, Binding(scope, (match.get("value") or node).end_byte))

    def _field(self, match: Match, scope: Scope) -> None:
        if scope.owner:
            scope.owner.bind(text_of(match.node).lstrip("$"), _binding(match, scope))


def _binding(match: Match, scope: Scope) -> Binding:
    value = match.get("value")
    return Binding(scope, (value or match.node).end_byte, None, match.get("type"), value)


def _bound_names(pattern: Node) -> Iterator[str]:
    if pattern.type in _MEMBERS:
        return
    for index, child in enumerate(pattern.named_children):
        if pattern.field_name_for_named_child(index) in _NOT_BOUND:
            continue
        if child.named_child_count:
            yield from _bound_names(child)
        else:
            yield text_of(child)
