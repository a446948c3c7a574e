"""A file's references as edges."""

import re
from collections.abc import Iterator

from omni_memory.pipeline.linking.resolver import Resolver
from omni_memory.pipeline.linking.spaces import family_of
from omni_memory.pipeline.linking.targets import OUTSIDE, UNRESOLVED, Target
from omni_memory.pipeline.parsing.facts import FUNCTIONS, LINK, TYPES, VALUES, Uses

#: As the columns of `edges`.
Edge = tuple[str, str | None, str, str | None, str, bool, int]

#: A one-word method name, such as `get`, is too likely to be some library's as well.
_SEVERAL_WORDS = re.compile(r"[a-z0-9]_[a-z]|[a-z][A-Z]")


def edges_of(resolver: Resolver, path: str, uses: Uses) -> list[Edge]:
    found: dict[tuple[str, str, str, str], tuple[bool, int]] = {}
    for kind, target, users in _resolved(resolver, path, uses):
        for symbol, line in users.items():
            key, use = (symbol, target.path, target.name, kind), (not target.sure, line)
            if key not in found or use < found[key]:
                found[key] = use
    named = {to_path for _, to_path, name, kind in found if name and kind == "import"}
    return [
        (path, symbol or None, to_path, name or None, kind, guess, line)
        for (symbol, to_path, name, kind), (guess, line) in found.items()
        if name or to_path not in named
    ]


def _resolved(
    resolver: Resolver, path: str, uses: Uses
) -> Iterator[tuple[str, Target, dict[str, int]]]:
    for kind, containers in uses["references"].items():
        for container, chains in containers.items():
            for chain, users in chains.items():
                for target in _TARGETS[kind](resolver, path, container, chain.split(LINK)):
                    is_place = target.form in ("file", "symbol")
                    if is_place and (kind != "import" or target.path != path):
                        yield "call" if kind == "macro" else kind, target, users


def callees(resolver: Resolver, path: str, container: str, steps: list[str]) -> list[Target]:
    """Return what a call runs: a function, or a class and its constructor.

    A call that is no edge gives `OUTSIDE` or `UNRESOLVED`.
    """
    target, rules = resolver.follow(path, container, steps), resolver.rules
    if target.form == "file":
        target = resolver.member(target, "default") or UNRESOLVED
    if target.kind in VALUES:
        held = resolver.value(target)
        if held.form == "symbol" and held.kind not in VALUES:
            target = held
    if target.form == "instance" and steps[-1] == "new" and rules.language == "ruby":
        target = target._replace(form="symbol")
    if target.form in ("symbol", "bases") and target.kind in TYPES:
        return _constructed(resolver, target)
    if target.form == "symbol" and (target.kind in FUNCTIONS or target.kind in VALUES):
        return [target]
    if target.form in ("outside", "space"):
        return [OUTSIDE]
    return [_guess(resolver, path, container, steps)]


def _constructed(resolver: Resolver, target: Target) -> list[Target]:
    if resolver.rules.modules == "go":
        return [OUTSIDE]  # a conversion
    names = resolver.rules.constructors or [target.name.rpartition(".")[2]]
    members = (resolver.member(target, name) for name in sorted(names))
    found = [m._replace(sure=target.sure) for m in members if m and m.kind == "method"]
    return [target, *found] if target.form == "symbol" else found or [OUTSIDE]


def _guess(resolver: Resolver, path: str, container: str, steps: list[str]) -> Target:
    """For a value of unknown type, take the repository's only method of that name."""
    name, rules = steps[-1], resolver.rules
    if len(steps) < 2 or not _SEVERAL_WORDS.search(name) or name in rules.common_methods:
        return UNRESOLVED
    if resolver.follow(path, container, steps[:-1]).form in ("file", "folder", "package"):
        return UNRESOLVED
    found = [d for d in resolver.code.definitions(name) if family_of(d.path) == rules.family]
    if len(found) != 1 or found[0].kind != "method":
        return UNRESOLVED
    return Target("symbol", found[0].path, found[0].symbol, "method", sure=False)


def _imported(resolver: Resolver, path: str, container: str, steps: list[str]) -> list[Target]:
    """Return the symbol that an import names or, failing that, the module it comes from."""
    for end in range(len(steps), 0, -1):
        target = resolver.follow(path, container, steps[:end])
        if target.form == "package":
            files = resolver.code.files_in(target.path)
            sources = [f for f in files if f.endswith(".go") and not f.endswith("_test.go")]
            namesake = f"/{target.path.rpartition('/')[2]}.go"
            sources.sort(key=lambda file: not file.endswith(namesake))
            return [Target("file", file) for file in sources[:1]]
        if target.form in ("file", "symbol"):
            return [Target("file", target.path) if target.kind == "namespace" else target]
    return []


def _inherited(resolver: Resolver, path: str, container: str, steps: list[str]) -> list[Target]:
    target = resolver.follow(path, container, steps)
    return [target] if target.form == "symbol" and target.kind != "namespace" else []


def _expanded(resolver: Resolver, path: str, container: str, steps: list[str]) -> list[Target]:
    """Macros have names of their own, which `#[macro_use]` spreads through a crate unimported."""
    target = resolver.follow(path, container, steps)
    if target.kind == "macro":
        return [target]
    root = resolver.follow(path, "", ["crate"]).path
    found = [
        Target("symbol", d.path, d.symbol, d.kind)
        for d in resolver.code.definitions(steps[-1])
        if d.kind == "macro"
        and d.path.endswith(".rs")
        and resolver.follow(d.path, "", ["crate"]).path == root
    ]
    return found if len(found) == 1 and steps[0] in (steps[-1], "crate") else []


_TARGETS = {"call": callees, "macro": _expanded, "import": _imported, "inherit": _inherited}
