"""Routes and entry points, with their handlers and the prefixes under which they are mounted."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from omni_memory.pipeline.languages.rules import grammars
from omni_memory.pipeline.linking.code import Code
from omni_memory.pipeline.linking.manifests import read_json, read_toml, table_at, text_at
from omni_memory.pipeline.linking.modules import built_from, go_module, join
from omni_memory.pipeline.linking.resolver import Resolver
from omni_memory.pipeline.linking.targets import Target
from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.parsing.facts import FUNCTIONS, HERE, MODULE, TYPES, VALUES, Route
from omni_memory.workspace.redact import redact

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "package.json")
_CONSOLE_SCRIPTS = re.compile(r"console_scripts(.*?)(?:\]|\n\S|\Z)", re.DOTALL)
_SCRIPT = re.compile(r"([\w.-]{1,100}) *= *([\w.]+:[\w.]+)")
_PLAIN_NAMES = ("", "src", "cmd", "bin", "java", "kotlin", "main")
_ROUTERS = ("mount", "router")
_MAX_PREFIXES, _MAX_NESTING = 4, 5


class Declared(NamedTuple):
    """A row of `declared_routes`."""

    path: str
    line: int
    kind: str
    method: str | None
    prefix: str
    name: str
    to_path: str | None
    to_symbol: str | None
    router: str | None = None


def declared_in(resolver: Resolver, path: str, routes: list[Route]) -> list[Declared]:
    """What tests declare is no part of the product, and is left out."""
    if role(path) == "test":
        return []
    found = [row for route in routes if (row := _declared(resolver, path, route))]
    return list(dict.fromkeys([*found, *_mains(resolver, path)]))


def _declared(resolver: Resolver, path: str, route: Route) -> Declared | None:
    kind, name = route["kind"], route["path"]
    target = _named(resolver, path, route["container"], route["handler"])
    if target.kind in VALUES and kind not in _ROUTERS and resolver.value(target).kind in FUNCTIONS:
        target = resolver.value(target)
    to_path, to_symbol = target.path, target.name or None
    if kind in _ROUTERS:
        if target.form not in ("file", "symbol"):
            return None
    elif route["handler"] == HERE:
        to_path = path
    elif not (target.form == "symbol" and target.kind in FUNCTIONS | TYPES):
        if not route["certain"]:
            return None
        to_path, to_symbol = (to_path, to_symbol) if target.kind in VALUES else ("", None)
    if kind == "script":
        kind, name = "command", f"python {path.removesuffix('/__main__.py')}"
    router = _named(resolver, path, route["container"], route["router"])
    identity = f"{router.path}:{router.name}" if router.form == "symbol" else f"{path}:"
    own = route["line"], kind, route["method"], route["prefix"], name
    return Declared(path, *own, to_path or None, to_symbol, identity)


def _named(resolver: Resolver, path: str, container: str, chain: str) -> Target:
    target = resolver.resolve(path, container, chain)
    if target.form == "file" and resolver.rules.modules == "node":
        return resolver.member(target, "default") or target
    return target


def _mains(resolver: Resolver, path: str) -> Iterator[Declared]:
    code, rules = resolver.code, resolver.rules
    facts = code.facts(path)
    if not rules.entry or f"/{path}".endswith("/build.rs"):
        return
    if rules.modules == "go" and facts["package"] != "main":
        return
    for name, (kind, _) in facts["names"].items():
        bare = name.rpartition(".")[2] if rules.modules == "namespace" else name
        if kind in FUNCTIONS and bare == rules.entry and name[0] != HERE:
            line = code.line_of(path, name)
            yield Declared(path, line, "command", None, "", _program(code, path), path, name)


def _program(code: Code, path: str) -> str:
    """Name a program after its file or, if that says nothing, its crate, folder or module."""
    *folders, stem = posixpath.splitext(path)[0].split("/")
    crate = code.first([join(path, "../../Cargo.toml")]) if path.endswith("src/main.rs") else None
    names = [
        "" if path.endswith(".go") else stem,
        text_at(read_toml(code.text(crate)), "package", "name") if crate else "",
        *reversed(folders),
        go_module(code, "go.mod").rpartition("/")[2] if code.exists("go.mod") else "",
    ]
    return next((name for name in names if name not in _PLAIN_NAMES), "main")


def scripts_in(python: Resolver, path: str) -> list[Declared]:
    """Return the commands that a package's manifest installs."""
    if role(path) == "test":
        return []
    code = python.code
    text, rows = code.text(path), []
    for name, entry in _scripts(posixpath.basename(path), text).items():
        if path.endswith(".json"):
            file = built_from(code, grammars()["javascript"], posixpath.dirname(path), entry)
            target = Target("file", file or "")
        else:
            module, _, function = entry.partition(" [")[0].partition(":")
            steps = [MODULE + module.strip(), *filter(None, function.strip().split("."))]
            target = python.follow(path, "", steps)
        line = text.count("\n", 0, max(text.find(entry), 0)) + 1
        handler = target.path or None, (target.path and target.name) or None
        rows.append(Declared(path, line, "command", None, "", redact(name), *handler))
    return rows


def _scripts(manifest: str, text: str) -> dict[str, str]:
    if manifest == "package.json":
        data = read_json(text)
        single = text_at(data, "bin") and {text_at(data, "name").rpartition("/")[2]: data["bin"]}
        found = single or table_at(data, "bin")
    elif manifest == "pyproject.toml":
        data = read_toml(text)
        found = table_at(data, "tool", "poetry", "scripts") | table_at(data, "project", "scripts")
    else:
        section = _CONSOLE_SCRIPTS.search(text)
        found = dict(_SCRIPT.findall(section[1][:10_000])) if section else {}
    return {name: entry for name, entry in found.items() if isinstance(entry, str)}


def mounted(declared: Sequence[Declared]) -> list[tuple[object, ...]]:
    """Return the rows of `routes`: each route once for every place its router is mounted."""
    mounts: dict[str | None, list[Declared]] = {}
    routers: dict[str | None, Declared] = {}
    for row in sorted((row for row in declared if row.kind in _ROUTERS), key=repr):
        identity = f"{row.to_path}:{row.to_symbol or ''}"
        if row.kind == "mount":
            mounts.setdefault(identity, []).append(row)
        else:
            routers[identity] = row

    def places(row: Declared, seen: frozenset[str | None]) -> list[list[str]]:
        router = routers.get(row.router, row)
        prefix = row.prefix if router.path == row.path else router.prefix + row.prefix
        above = [] if row.router in seen or len(seen) > _MAX_NESTING else mounts.get(row.router)
        found = (
            [*outer, "" if mount.method else prefix, row.name]
            for mount in above or ()
            for outer in places(mount, seen | {row.router})
        )
        return list(islice(found, _MAX_PREFIXES)) or [[prefix, row.name]]

    rows = {
        (row.path, row.line, row.kind, row.method, name, row.to_path, row.to_symbol)
        for row in declared
        if row.kind not in _ROUTERS
        for name in (
            [_url(parts, row.path) for parts in places(row, frozenset())]
            if row.kind == "http"
            else [row.name]
        )
    }
    return sorted(rows, key=repr)


def _url(parts: list[str], path: str) -> str:
    """Python's frameworks tell `/users/` from `/users`; the others join `/users` and `/` to one."""
    bare = [part.removeprefix("^").removesuffix("$") for part in parts if part] or [""]
    url = "/" + "/".join(filter(None, "/".join(bare).split("/")))
    slash = bare[-1].endswith("/") and (bare[-1] != "/" or path.endswith(".py"))
    return url + "/" if slash and url != "/" else url
