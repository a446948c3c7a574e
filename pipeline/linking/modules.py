"""Finding the module that an import names, in each of the ways that languages lay modules out."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterator

from omni_memory.pipeline.languages.rules import Rules
from omni_memory.pipeline.linking.code import Code, ancestors
from omni_memory.pipeline.linking.manifests import read_json, read_toml, table_at, text_at
from omni_memory.pipeline.linking.targets import OUTSIDE, Target
from omni_memory.pipeline.mining.roles import role

_GO_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_SCRIPT_SUFFIX = re.compile(r"\.[cm]?jsx?$")
_BUILT = re.compile(r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:cjs|esm|types)/)?")
_CRATE_ROOTS = ("lib.rs", "main.rs")
_CRATE_FOLDERS = ("tests", "examples", "benches", "bin")
_MAX_EXTENDS = 5


def join(*parts: str) -> str:
    path = "/".join(filter(None, parts))
    if "/." in path or path.startswith(".") or path.endswith("/"):
        path = posixpath.normpath(path)
    return "" if path == "." else path


def _file(path: str | None) -> Target | None:
    return Target("file", path) if path else None


def python_module(code: Code, base: str) -> Target | None:
    """Return the module at a path that has no suffix."""
    names = (join(base, "__init__.py"), f"{base}.py", f"{base}.pyi", join(base, "__init__.pyi"))
    found = _file(code.first(names))
    return found or (Target("folder", base) if code.has_folder(base) else None)


def _python(code: Code, rules: Rules, path: str, module: str) -> Target | None:
    relative = module.lstrip(".").replace(".", "/")
    if dots := len(module) - len(module.lstrip(".")):
        return python_module(code, join(path, *[".."] * dots, relative))
    top = relative.partition("/")[0]
    if top in sys.stdlib_module_names:
        return None
    folders = [f for f in ancestors(path) if not f or not code.exists(f"{f}/__init__.py")]
    roots = [join(folder, inner) for folder in folders for inner in ("", "src", "lib")]
    roots = [root for root in roots if not root or code.has_folder(root)]
    found = list(filter(None, (python_module(code, join(root, relative)) for root in roots)))
    if files := [target for target in found if target.form == "file"]:
        return files[0]
    elsewhere = [
        root
        for package in code.files_like(f"{top}/__init__.py")
        if not code.exists(join(root := join(package, "../.."), "__init__.py"))
        and role(package) == "source"
    ]
    if len(elsewhere) == 1:
        return python_module(code, join(elsewhere[0], relative))
    return found[0] if found else None


def script_at(code: Code, rules: Rules, base: str) -> str | None:
    """Return the source that a JavaScript path means, which for `x.js` may be `x.ts`."""
    stem = _SCRIPT_SUFFIX.sub("", base)
    endings = (
        f"{name}{suffix}" for name in (stem, join(base, "index")) for suffix in rules.suffixes
    )
    return base if code.exists(base) else code.first(endings)


def built_from(code: Code, rules: Rules, folder: str, entry: str) -> str | None:
    """Return the source of a file that `package.json` names, which may be a build's output."""
    bases = (entry, _BUILT.sub("src/", entry), _BUILT.sub("", entry))
    return next(filter(None, (script_at(code, rules, join(folder, b)) for b in bases)), None)


def _node(code: Code, rules: Rules, path: str, module: str) -> Target | None:
    if module.startswith("."):
        return _file(script_at(code, rules, join(path, "..", module)))
    for base in _aliases(code, path, module):
        if found := script_at(code, rules, base):
            return _file(found)
    for manifest in code.files_like("package.json"):
        data, folder = read_json(code.text(manifest)), posixpath.dirname(manifest)
        name = text_at(data, "name")
        if name and f"{module}/".startswith(f"{name}/"):
            inner = module[len(name) + 1 :]
            entries = [inner] if inner else [text_at(data, "main") or "index", "index"]
            for entry in (*entries, f"src/{inner}"):
                if found := built_from(code, rules, folder, entry):
                    return _file(found)
    return None


def _aliases(code: Code, path: str, module: str) -> Iterator[str]:
    """Yield what `paths` and `baseUrl` in the nearest tsconfig make of a module's name."""
    names = ("tsconfig.json", "jsconfig.json")
    config = code.first(join(folder, name) for folder in ancestors(path) for name in names)
    for _ in range(_MAX_EXTENDS):
        if not config:
            return
        data = read_json(code.text(config))
        base_url = text_at(data, "compilerOptions", "baseUrl")
        base = join(config, "..", base_url)
        for pattern, places in table_at(data, "compilerOptions", "paths").items():
            start, star, end = pattern.partition("*")
            matches = module.startswith(start) and module.endswith(end) if star else module == start
            if matches and isinstance(places, list):
                middle = module[len(start) : len(module) - len(end)]
                yield from (join(base, str(place).replace("*", middle)) for place in places)
        if base_url:
            yield join(base, module)
        extended = join(config, "..", text_at(data, "extends"))
        config = code.first([extended, f"{extended}.json"])


def go_module(code: Code, manifest: str) -> str:
    named = _GO_MODULE.search(code.text(manifest))
    return named[1] if named else ""


def _go(code: Code, rules: Rules, path: str, module: str) -> Target | None:
    places = []
    for manifest in code.files_like("go.mod"):
        name = go_module(code, manifest)
        if name and f"{module}/".startswith(f"{name}/"):
            places.append((len(name), join(manifest, "..", module[len(name) + 1 :])))
    return Target("package", max(places)[1]) if places else None


def _owns_folder(path: str) -> bool:
    folder, name = posixpath.split(path)
    return (
        name in (*_CRATE_ROOTS, "mod.rs", "build.rs")
        or posixpath.basename(folder) in _CRATE_FOLDERS
    )


def _rust(code: Code, rules: Rules, path: str, module: str) -> Target | None:
    """Find the file of `mod name;`."""
    base = join(posixpath.dirname(path) if _owns_folder(path) else path.removesuffix(".rs"), module)
    beside = join(path, "..", module)
    return _file(code.first(f"{b}{end}" for b in (base, beside) for end in (".rs", "/mod.rs")))


def rust_parent(code: Code, path: str) -> str | None:
    """Return the file that declares this one as a module, or None for a crate's root."""
    folder, name = posixpath.split(path)
    if name in _CRATE_ROOTS:
        return None
    if name == "mod.rs":
        folder = posixpath.dirname(folder)
    owners = [*(join(folder, owner) for owner in ("mod.rs", *_CRATE_ROOTS)), f"{folder}.rs"]
    return code.first(owner for owner in owners if owner != path)


def rust_crate(code: Code, name: str) -> Target | None:
    """Return the root of the workspace's library of that name."""
    for manifest in code.files_like("Cargo.toml"):
        data = read_toml(code.text(manifest))
        if (text_at(data, "lib", "name") or text_at(data, "package", "name")).replace(
            "-", "_"
        ) == name:
            root = text_at(data, "lib", "path") or "src/lib.rs"
            return _file(code.first([join(manifest, "..", root)]))
    return None


def _included(code: Code, rules: Rules, path: str, module: str) -> Target | None:
    """Find an included file beside this one, or else by the only path that ends that way."""
    name = re.sub(r"""^.*(\$\w+|[})])["']?/|^/""", "", module)
    for ending in (f"{name}{suffix}" for suffix in ("", *rules.suffixes)):
        if code.exists(beside := join(path, "..", ending)) and beside != path:
            return _file(beside)
        found = code.files_like(re.sub(r"^(\.\.?/)+", "", ending))
        if len(found) == 1:
            return _file(found[0])
    return None


_FINDERS: dict[str, Callable[[Code, Rules, str, str], Target | None]] = {
    "python": _python,
    "node": _node,
    "go": _go,
    "rust": _rust,
}


def find_module(code: Code, rules: Rules, path: str, module: str) -> Target:
    if not module:
        return Target("space")
    return _FINDERS.get(rules.modules, _included)(code, rules, path, module) or OUTSIDE
