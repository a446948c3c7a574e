"""Resolving chains through scope, imports, declared types and inheritance."""

import posixpath
from collections.abc import Iterator, Sequence

from omni_memory.pipeline.languages.rules import Rules
from omni_memory.pipeline.linking import modules, spaces
from omni_memory.pipeline.linking.code import Code, content_cue, name_cue
from omni_memory.pipeline.linking.memo import Memo
from omni_memory.pipeline.linking.targets import OUTSIDE, UNRESOLVED, Target
from omni_memory.pipeline.parsing.facts import (
    BASES,
    BUILT_IN,
    CALL,
    FUNCTIONS,
    HERE,
    INSTANCE,
    LINK,
    MODULE,
    TYPES,
    UNKNOWN,
    VALUES,
    qualify,
)

_MODULES = ("module", "namespace")
_SPACED = ("namespace", "global")
_DEAD_ENDS = ("outside", "unknown")
_BY_FOLDER = ("python", "node", "go")
_MAX_LINEAGE = 100


class Resolver:
    """Resolves the references of the files that one grammar reads."""

    def __init__(self, code: Code, rules: Rules) -> None:
        self.code, self.rules = code, rules
        self.memo = Memo(code)
        self._ask = self.memo.ask
        self._flat = rules.modules in ("python", "go")  # a class is no scope for what is in it

    def resolve(self, path: str, container: str, chain: str) -> Target:
        """Return what a chain means in a file, inside the class or namespace `container`."""
        return self.follow(path, container, chain.split(LINK))

    def follow(self, path: str, container: str, steps: Sequence[str]) -> Target:
        if steps[0].startswith(MODULE):
            # Where only the folder matters, its files share one answer.
            place = f"{path[: path.rfind('/') + 1]}_" if self.rules.modules in _BY_FOLDER else path
            target = self._ask(self._module, place, steps[0][1:]) or UNRESOLVED
        else:
            container = "" if self._flat else container
            head = self._ask(self._head, path, container, steps[0])
            target = head or UNRESOLVED
        passing = False
        for step in steps[1:]:
            if target.form in _DEAD_ENDS:
                break
            if passing and step == CALL:
                passing = False
                continue
            found = self._ask(self._step, target, step)
            passing = found is None and step in self.rules.passthrough
            if found:
                target = found if target.sure else found._replace(sure=False)
            elif not passing:
                return UNRESOLVED
        return OUTSIDE if passing else target

    def member(self, target: Target, name: str) -> Target | None:
        return self._ask(self._step, target, name)

    def value(self, target: Target) -> Target:
        """Return what a variable holds, a function returns or an alias stands for."""
        _, chain = self._entry(target.path, target.name, hidden=True) or ("", "")
        return self._ask(self._bound, target.path, target.name, chain) or UNRESOLVED

    def _bound(self, path: str, name: str, chain: str) -> Target:
        return self.resolve(path, name.rpartition(".")[0], chain)

    def _entry(self, path: str, name: str, hidden: bool = False) -> tuple[str, str] | None:
        self.code.trail.append(name_cue(name))
        names = self.code.facts(path)["names"]
        return names.get(name) or (names.get(HERE + name) if hidden else None)

    def _defined(self, path: str, name: str, hidden: bool = False) -> Target | None:
        """Return what a file binds to a qualified name."""
        entry = self._entry(path, name, hidden)
        if entry is None:
            return None
        if entry[0] in ("import", "field"):
            return self._ask(self._bound, path, name, entry[1])
        if entry[0] == "namespace" and self.rules.modules in _SPACED:
            return Target("space", name=name)
        return Target("symbol", path, name, entry[0])

    def _module(self, path: str, name: str) -> Target:
        return modules.find_module(self.code, self.rules, path, name)

    def _head(self, path: str, container: str, name: str) -> Target | None:
        if name in (UNKNOWN, BUILT_IN, ""):
            return OUTSIDE if name == BUILT_IN else UNRESOLVED
        if name[0] == HERE:
            return self._defined(path, name[1:], hidden=True)
        if self.rules.modules == "rust" and name in ("crate", "self", "super"):
            return self._rust_relative(path, container, name)
        for prefix in _outwards(container):
            if found := self._in_container(path, prefix, name):
                return found
        found = self._ask(self._in_file, path, name) if container else self._in_file(path, name)
        return found or self._elsewhere(path, container, name)

    def _in_container(self, path: str, prefix: str, name: str) -> Target | None:
        entry = self._entry(path, prefix, hidden=True)
        if entry and entry[0] in _MODULES and self.rules.modules not in _SPACED:
            return self._in_module(path, prefix, name)
        if not self.rules.implicit_members or (entry and entry[0] in FUNCTIONS):
            return None
        outer, _, own = prefix.rpartition(".")
        owner = self._defined(path, prefix, hidden=True) or self._ask(self._head, path, outer, own)
        found = self._defined(path, qualify(prefix, name), hidden=True)
        if not found and owner and owner.form in ("symbol", "space"):
            found = self.member(owner, name)
        if found and found.form not in ("space", "outside") and not _is_constructor(found):
            return found
        return self._opened(path, prefix, name)

    def _in_file(self, path: str, name: str) -> Target | None:
        found = self._defined(path, name)
        if found is None and self.rules.modules == "go":
            found = spaces.in_package(self.code, posixpath.dirname(path), name, path)
        elif found is None and self.rules.modules in _SPACED:
            enclosing = spaces.enclosing(self.code, self.rules, path)
            found = spaces.in_spaces(self.code, self.rules, enclosing, name, near=path)
        return found or self._opened(path, "", name)

    def _elsewhere(self, path: str, container: str, name: str) -> Target:
        """A name that is not in scope may still begin a full name."""
        if self.rules.modules == "rust":
            return modules.rust_crate(self.code, name) or OUTSIDE
        if self.rules.modules not in _SPACED:
            return OUTSIDE
        around = [*_outwards(container), *spaces.enclosing(self.code, self.rules, path), ""]
        return Target("space", name=",".join(qualify(space, name) for space in around))

    def _in_module(self, path: str, prefix: str, name: str) -> Target | None:
        return self._defined(path, qualify(prefix, name)) or self._opened(path, prefix, name)

    def _opened(self, path: str, prefix: str, name: str) -> Target | None:
        """Look through wildcard imports. As in Python, the last one wins."""
        for source in self._ask(self._opens, path, prefix) or ():
            found = self.member(source, name)
            if found and found.form != "space" and not _is_constructor(found):
                return found
        return None

    def _opens(self, path: str, prefix: str) -> list[Target]:
        self.code.trail.append(content_cue(path))
        chains = reversed(self.code.facts(path)["opens"].get(prefix, ()))
        sources = (self.resolve(path, prefix, chain) for chain in chains)
        return [source for source in sources if source.form not in _DEAD_ENDS]

    def _step(self, target: Target, step: str) -> Target | None:
        if target.kind in VALUES:
            own = self._defined(target.path, qualify(target.name, step), hidden=True)
            return own if own and own.kind == "method" else self._through(target, step)
        if step in (CALL, INSTANCE, BASES):
            return self._applied(target, step)
        if target.kind in FUNCTIONS:  # a property, or a call without parentheses
            return self._through(target, step)
        if step == "super" and self.rules.modules == "rust":
            return self._rust_relative(target.path, target.name, step)
        if target.kind in TYPES or (target.kind == "module" and self.rules.modules in _SPACED):
            return self._in_type(target, step)
        if target.form == "package":
            return spaces.in_package(self.code, target.path, step)
        if target.form == "space":
            names = target.name.split(",")
            deeper = Target("space", name=",".join(qualify(name, step) for name in names))
            return spaces.in_spaces(self.code, self.rules, names, step) or deeper
        return self._exported(target, step)

    def _through(self, target: Target, step: str) -> Target | None:
        held = self.value(target)
        return held if held.form in _DEAD_ENDS else self.member(held, step)

    def _applied(self, target: Target, step: str) -> Target:
        if target.form == "space":
            return OUTSIDE
        if target.form == "file" and (default := self._defined(target.path, "default")):
            return self.member(default, step) or UNRESOLVED
        if target.kind in FUNCTIONS and step == CALL:
            return self.value(target)
        if target.kind in TYPES or target.kind == "module":
            if step == CALL and target.form == "instance":
                return UNRESOLVED
            return target._replace(form="bases" if step == BASES else "instance")
        return UNRESOLVED

    def _exported(self, module: Target, name: str) -> Target | None:
        found = None if module.form == "folder" else self._in_module(module.path, module.name, name)
        if self.rules.modules == "python" and found in (None, UNRESOLVED):
            folder, _, file = module.path.rpartition("/")
            if module.form == "folder" or file.startswith("__init__."):
                base = modules.join(module.path if module.form == "folder" else folder, name)
                return modules.python_module(self.code, base) or found
        if self.rules.modules == "node" and found is None and module.form == "file":
            if name == "default":
                return module
            default = self._defined(module.path, "default")
            return self.member(default, name) if default and default.form == "symbol" else None
        return found

    def _in_type(self, target: Target, name: str) -> Target | None:
        own = target._replace(form="symbol", sure=True)
        if name == "new" and self.rules.language == "ruby" and target.form == "symbol":
            return target._replace(form="instance")
        lineage = self._ask(self._lineage, own) or [own]
        for owner in lineage[target.form == "bases" :]:
            if owner == OUTSIDE:
                continue
            found = self._defined(owner.path, qualify(owner.name, name), hidden=True)
            if found := found or (self.rules.open_classes and self._added(owner, name)) or None:
                return found
        return OUTSIDE if OUTSIDE in lineage and name not in self.rules.passthrough else None

    def _added(self, owner: Target, name: str) -> Target | None:
        """Find a member that another file gives to a type."""
        for found in self.code.definitions(f"{name_cue(owner.name)}.{name}"):
            if spaces.family_of(found.path) != self.rules.family:
                continue
            outer, _, written = found.symbol.rpartition(".")[0].rpartition(".")
            meant = self._ask(self._head, found.path, outer, written)
            if meant and spaces.same_type(self.code, self.rules, meant, owner):
                return Target("symbol", found.path, found.symbol, found.kind)
        return None

    def _lineage(self, own: Target) -> list[Target]:
        """Return a type and its ancestors, each after everything that derives from it."""
        self.code.trail.append(name_cue(own.name))
        container = own.name.rpartition(".")[0]
        chains = self.code.facts(own.path)["bases"].get(own.name, ())
        bases = [self.resolve(own.path, container, chain) for chain in chains]
        if own.kind == "type":
            bases.append(self.value(own))
        order = [own]
        for base in bases:
            if base.kind in VALUES:
                base = self.value(base)
            if base.kind in TYPES or base.kind == "module":
                order += self._ask(self._lineage, base._replace(form="symbol", sure=True)) or ()
            elif base.form != "unknown":
                order.append(OUTSIDE)
        return list(dict.fromkeys(reversed(order)))[::-1][:_MAX_LINEAGE]

    def _rust_relative(self, path: str, container: str, word: str) -> Target | None:
        inline = [p for p in _outwards(container) if (self._entry(path, p) or "-")[0] in _MODULES]
        if word != "crate" and (inline or word == "self"):
            name = [*inline, "", ""][word == "super"]
            return Target("symbol", path, name, "namespace") if name else Target("file", path)
        while parent := modules.rust_parent(self.code, path):
            path = parent
            if word == "super":
                break
        return Target("file", path)


def _outwards(container: str) -> Iterator[str]:
    while container:
        yield container
        container = container.rpartition(".")[0]


def _is_constructor(target: Target) -> bool:
    """A bare class name means the class, not its constructor of the same name."""
    *owner, name = target.name.split(".")
    return target.kind == "method" and owner[-1:] == [name]
