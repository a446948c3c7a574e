"""Names that several files share: Go's packages, declared namespaces, and the global one."""

import posixpath
from collections.abc import Sequence

from omni_memory.pipeline.languages.rules import Rules, rules_for
from omni_memory.pipeline.linking.code import Code, Definition, content_cue
from omni_memory.pipeline.linking.targets import Target
from omni_memory.pipeline.parsing.facts import TYPES, qualify


def family_of(path: str) -> str | None:
    rules = rules_for(path)
    return rules.family if rules else None


def package_of(code: Code, path: str) -> str:
    code.trail.append(content_cue(path))
    return code.facts(path)["package"]


def in_package(code: Code, folder: str, name: str, inside: str | None = None) -> Target | None:
    """Find a name in a Go package, as seen by an importer or by the file `inside` it."""
    found = [
        definition
        for definition in code.definitions(name)
        if definition.symbol == name
        and definition.path.rpartition("/")[0] == folder
        and definition.path.endswith(".go")
    ]
    if inside:
        found = [d for d in found if package_of(code, d.path) == package_of(code, inside)]
    if not (inside and inside.endswith("_test.go")):
        found = [d for d in found if not package_of(code, d.path).endswith("_test")]
    return _choose(found, inside or "")


def enclosing(code: Code, rules: Rules, path: str) -> list[str]:
    """Return the namespaces whose names a file can use unqualified, the nearest first."""
    parts = package_of(code, path).split(".")
    if rules.outer_spaces:
        return [".".join(parts[:count]) for count in range(len(parts), -1, -1)]
    return [".".join(parts), ""]


def in_spaces(
    code: Code, rules: Rules, spaces: Sequence[str], name: str, near: str = ""
) -> Target | None:
    candidates = [d for d in code.definitions(name) if family_of(d.path) == rules.family]
    if rules.modules == "global":
        candidates = [
            d
            for d in candidates
            if d.public or d.path == near or d.path.rpartition(".")[2] in rules.headers
        ]
    for space in spaces:
        full = qualify(space, name)
        found = [
            definition
            for definition in candidates
            if full.endswith(definition.symbol)
            and qualify(package_of(code, definition.path), definition.symbol) == full
        ]
        if found:
            return _choose(found, near, reopened=rules.open_classes and rules.family != "c")
    return None


def same_type(code: Code, rules: Rules, one: Target, other: Target) -> bool:
    """Where a class can be reopened, its full name is its identity."""
    if one.name != other.name or one.form != "symbol":
        return False
    if rules.modules in ("namespace", "global"):
        return package_of(code, one.path) == package_of(code, other.path)
    return one.path == other.path


def _choose(found: list[Definition], near: str, reopened: bool = False) -> Target | None:
    """Of several definitions, as for different platforms, take the nearest and call it a guess."""
    if not found:
        return None
    if reopened and all(d.kind in TYPES or d.kind == "module" for d in found):
        stem = found[0].symbol.rpartition(".")[2].lower()
        found = [min(found, key=lambda d: _stem(d.path) != stem)]
    best = max(found, key=lambda d: (len(posixpath.commonpath([d.path, near])), -len(d.path)))
    return Target("symbol", best.path, best.symbol, best.kind, sure=len(found) == 1)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].replace("_", "").lower()
