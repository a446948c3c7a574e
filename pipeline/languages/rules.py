"""Each language's rules, as `rules.toml` gives them. docs/languages.md explains every key."""

import os
import tomllib
import zlib
from functools import cache
from typing import Any, NamedTuple

FOLDER = os.path.dirname(__file__)

Words = frozenset[str]
_NONE: Words = frozenset()
_MAX_SHEBANG = 256


class Rules(NamedTuple):
    #: The grammar's name in tree-sitter-language-pack.
    grammar: str
    language: str
    #: Files of one family can refer to each other.
    family: str
    extensions: Words
    queries: list[str]
    interpreters: Words = _NONE

    # Fingerprints
    comments: Words = _NONE
    strings: Words = _NONE
    interpolations: Words = _NONE
    joined_strings: Words = _NONE
    dedented: Words = _NONE
    groups: Words = _NONE
    bare_lists: Words = _NONE
    tuples: Words = _NONE
    bare_blocks: Words = _NONE
    flat: Words = _NONE
    separated: Words = _NONE
    prose: Words = _NONE
    unparsed: Words = _NONE
    bare_keys: Words = _NONE
    numbers: Words = _NONE
    ignored: Words = _NONE
    hidden_tokens: bool = False
    quotes_matter: bool = False

    # Definitions
    blanked: str = ""
    nested_functions: bool = True
    wrappers: Words = _NONE
    attributes: Words = _NONE
    trailers: Words = _NONE
    public: str = ""
    private: str = ""
    constant: str = ""

    # Expressions
    paths: Words = _NONE
    names: Words = _NONE
    lambdas: Words = _NONE
    own_fields: Words = _NONE
    parent_constructs: bool = False
    arguments: Words = _NONE
    asides: Words = _NONE
    literals: Words = _NONE
    own: Words = _NONE
    own_class: Words = _NONE
    parent: Words = _NONE
    boxes: Words = _NONE
    shadowing: bool = False

    # Resolution
    modules: str = "global"
    suffixes: tuple[str, ...] = ()
    implicit_members: bool = False
    open_classes: bool = False
    outer_spaces: bool = False
    common_methods: Words = _NONE
    constructors: Words = _NONE
    passthrough: Words = _NONE
    headers: Words = _NONE
    entry: str = ""


def _rules(grammar: str, table: dict[str, Any]) -> Rules:
    given: dict[str, Any] = {"language": grammar, "family": grammar, "queries": [grammar]} | table
    fields: dict[str, Any] = {
        key: frozenset(value.split()) if Rules.__annotations__[key] is Words else value
        for key, value in given.items()
        if key != "like"
    }
    return Rules(grammar, **fields)


@cache
def grammars() -> dict[str, Rules]:
    with open(os.path.join(FOLDER, "rules.toml"), "rb") as file:
        tables = tomllib.load(file)
    for name, table in tables.items():
        tables[name] = tables.get(table.get("like"), {}) | table
    return {name: _rules(name, table) for name, table in tables.items()}


@cache
def _by_extension() -> dict[str, Rules]:
    return {suffix: rules for rules in grammars().values() for suffix in rules.extensions}


def rules_for(path: str, content: bytes = b"") -> Rules | None:
    """Return the rules for a file, or None if it is known only at file level."""
    if has_extension(path):
        return _by_extension().get(path.rpartition(".")[2].lower())
    if not content.startswith(b"#!"):
        return None
    words = content[2:_MAX_SHEBANG].partition(b"\n")[0].decode(errors="replace").split()
    programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in words)
    return next((r for p in programs for r in grammars().values() if p in r.interpreters), None)


def has_extension(path: str) -> bool:
    """A file without one may be a script, whose first line names its language."""
    return "." in path.rpartition("/")[2]


def version() -> str:
    """Hash the queries and rules, so that editing one parses everything again."""
    checksum = 0
    for name in sorted(os.listdir(FOLDER)):
        if name.endswith((".scm", ".toml")):
            with open(os.path.join(FOLDER, name), "rb") as file:
                checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"
