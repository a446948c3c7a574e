"""HTTP routes, commands and mounted routers, as far as one file shows them."""

import re
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from omni_memory.pipeline.languages.rules import Rules
from omni_memory.pipeline.parsing.chains import Chains
from omni_memory.pipeline.parsing.facts import BUILT_IN, HERE, LINK, MODULE, UNKNOWN, VALUES, Route
from omni_memory.pipeline.parsing.grammar import Match, text_of
from omni_memory.pipeline.parsing.scopes import Scope
from omni_memory.workspace.redact import redact

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "WEBSOCKET")
_LISTED_VERBS = re.compile(r"\bmethods?\s*=\s*([\[({][^\])}]*|[\w.]+)")
_FIRST_ARGUMENT = re.compile(r"""\(\s*[\[{]?\s*[rf]?(["'])(.*?)\1""")
_NAMED_ARGUMENT = re.compile(
    r"""\b(?:value|path|rule|name|prefix|url_prefix)\s*=\s*[\[{]?\s*[rf]?(["'])(.*?)\1"""
)
#: Others name this router by its module.
_DJANGO_ROUTER = "urlpatterns"
_MAX_HOPS, _MAX_PATH = 50, 200


def inline_handler(match: Match, rules: Rules) -> dict[int, str]:
    """Name a route's anonymous handler after the route, so that it can be a symbol."""
    handler, path = _unwrapped(match.get("handler"), rules), _path(match)
    if not handler or handler.type not in rules.lambdas:
        return {}
    if match.pattern.detail == "command":
        word = (path or "").partition(" ")[0]
        return {handler.id: f"command {word}".replace(".", "_")} if word else {}
    if not (path or "").startswith(("/", "*")):
        return {}
    return {handler.id: f"{_methods(match)[0]} {path}".replace(".", "_").replace(LINK, "_")}


class Routes:
    def __init__(
        self,
        found: Mapping[str, Sequence[tuple[Match, Scope]]],
        handlers: Mapping[int, str],
        imported: Sequence[str],
        chains: Chains,
    ) -> None:
        self._found, self._handlers, self._imported = found, handlers, imported
        self._chains, self._rules = chains, chains.rules
        #: Expressions that make a router with a prefix, and classes that give one to their routes.
        self._prefixed = {
            (scope.owner if match.pattern.detail == "class" else match.node.id): match
            for match, scope in found["mount"]
            if not (match.get("child") or match.get("module"))
        }

    def read(self) -> list[Route]:
        routes = [route for pair in self._found["route"] for route in self._routes(*pair)]
        return routes + [route for pair in self._found["mount"] for route in self._mounts(*pair)]

    def _routes(self, match: Match, scope: Scope) -> list[Route]:
        style, path, given = match.pattern.detail, _path(match), match.get("handler")
        route = self._route(match, scope, self._handler(given, scope))
        frameworks = tuple((match.pattern.settings.get("frameworks") or "").split())
        route["certain"] = route["handler"] not in (BUILT_IN, UNKNOWN) and any(
            module.startswith(frameworks) for module in self._imported
        )
        if style == "script":
            return [route | {"kind": "script"}]
        if style == "command":
            own = "" if given else (scope.symbol or "").rpartition(".")[2].replace("_", "-")
            name = (path or route["prefix"].rpartition("/")[2] or own).partition(" ")[0]
            return [route | {"kind": "command", "prefix": "", "path": name}] if name else []
        if style == "pattern" and given and text_of(given).startswith("include("):
            return []
        if style == "chained" and not route["prefix"]:
            return []
        if (
            style != "pattern"
            and path
            and path[0] not in "/*"
            and scope.owner not in self._prefixed
        ):
            return []
        return [route | {"method": method} for method in _methods(match)]

    def _mounts(self, match: Match, scope: Scope) -> list[Route]:
        child, module, method = match.get("child"), match.get("module"), match.get("method")
        if match.pattern.detail == "argument" and not self._prefixed:
            return []
        if module:
            handler = MODULE + _unquoted(module)
        elif child:
            handler = LINK.join(self._chains.of(child, scope))
        elif scope.kind in VALUES:  # other files may add routes to this router
            own = self._router(match.node, scope)[0]
            return [
                self._route(match, scope, HERE + scope.qualified)
                | {"kind": "router", "prefix": own}
            ]
        else:
            return []
        mount = self._route(match, scope, handler) | {"kind": "mount"}
        if method and text_of(method) == "register_blueprint" and mount["path"]:
            mount["method"] = "replace"
        return [mount] if match.pattern.detail != "argument" or mount["prefix"] else []

    def _route(self, match: Match, scope: Scope, handler: str) -> Route:
        prefix, router = self._router(match.get("router"), scope)
        if scope.owner and (around := self._prefixed.get(scope.owner)):
            prefix = _path(around) or ""
        return {
            "line": (match.get("method") or match.node).start_point.row + 1,
            "kind": "http",
            "method": None,
            "prefix": prefix,
            "path": _path(match) or "",
            "router": router,
            "handler": handler,
            "container": scope.container,
            "certain": False,
        }

    def _handler(self, given: Node | None, scope: Scope) -> str:
        node = _unwrapped(given, self._rules)
        if node and node.id in self._handlers:
            return HERE + self._handlers[node.id]
        if node is None or node.type in self._rules.lambdas:
            return HERE + (scope.symbol or "")
        steps = self._chains.of(node, scope)
        return LINK.join(steps[:-1] if steps[-1] in ("as_view", "bind") else steps)

    def _router(self, node: Node | None, scope: Scope) -> tuple[str, str]:
        """Trace a router back, and return its prefix and the chain by which others name it."""
        own = scope.symbol if scope.symbol != _DJANGO_ROUTER else None
        prefix, named = "", HERE + own if own else ""
        for hop in range(_MAX_HOPS):
            if node is None:
                break
            if made := self._prefixed.get(node.id):
                prefix, node = f"/{_path(made)}{prefix}", made.get("router")
            elif node.named_child_count:
                node = node.named_children[0] if node.type in self._rules.paths else None
            else:
                name = text_of(node)
                bindings = self._chains.find(name, scope, node.start_byte, everywhere=True)
                node = bindings[0].value if bindings else None
                if bindings and bindings[0].scope.is_open and (node or not hop):
                    named = name
        return prefix, named


def _unwrapped(node: Node | None, rules: Rules) -> Node | None:
    """See through `guard(handler)` to the handler, and through `make()` to `make`."""
    while node and (arguments := node.child_by_field_name("arguments")):
        callee = node.child_by_field_name("function")
        last = arguments.named_children[-1:]
        wraps = last and (
            last[0].type in rules.lambdas | rules.paths or last[0].type == "identifier"
        )
        node = last[0] if wraps and not (callee and text_of(callee).endswith(".bind")) else callee
    return node


def _path(match: Match) -> str | None:
    if node := match.get("path"):
        return _unquoted(node)
    options = match.get("options")
    text = text_of(options)[: 10 * _MAX_PATH] if options else ""
    found = _FIRST_ARGUMENT.match(text) or _NAMED_ARGUMENT.search(text)
    return redact(found[2])[:_MAX_PATH] if found else None


def _unquoted(node: Node) -> str:
    return redact(" ".join(text_of(node).lstrip("rf").strip("\"'`").split()))[:_MAX_PATH]


def _methods(match: Match) -> list[str]:
    method, options = match.get("method"), match.get("options")
    name = text_of(method).upper().removesuffix("MAPPING") if method else ""
    if name in _VERBS:
        return [name]
    listed = _LISTED_VERBS.search(text_of(options)) if options else None
    verbs = [verb for verb in _VERBS if listed and verb in listed[1].upper()]
    return verbs or ["GET" if "ROUTE" in name or "RULE" in name else "ANY"]
