"""Import statements as the names that they bind."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from omni_memory.pipeline.parsing.facts import MODULE, Chain
from omni_memory.pipeline.parsing.grammar import Match, text_of
from omni_memory.workspace.redact import redact

ALL = "*"
_MAX_MODULE = 500
_USE_TOKEN = re.compile(r"//[^\n]*|/\*.*?\*/|([\w#]+|[{},*])", re.DOTALL)
_VERSION = re.compile(r"[/.]v\d+$")


class Import(NamedTuple):
    #: The name that is bound, `ALL` for every member, or None.
    name: str | None
    #: What the name stands for, and what the file comes to depend on.
    chain: Chain
    target: Chain


def read_import(match: Match) -> Iterator[Import]:
    """Read an `@import`: a module, given whole, and perhaps a member of it."""
    module = text_of(match.node).strip("\"'`<>")
    module = redact(module) if ":" in module else module  # a URL may hold a password
    chain: Chain = (MODULE + module[:_MAX_MODULE],)
    member, alias = match.get("member"), match.get("alias")
    if name := text_of(member) if member else match.pattern.settings.get("member"):
        chain += (name,)
    detail = match.pattern.detail
    if detail == "root":
        root = module.partition(".")[0]
        yield Import(root, (MODULE + root,), chain)
    elif detail == "last":
        yield Import(_VERSION.sub("", module).rpartition("/")[2], chain, chain)
    else:
        yield Import(ALL if detail == "all" else text_of(alias) if alias else name, chain, chain)


def read_use(match: Match) -> Iterator[Import]:
    """Read a `@use`: a path of names that may branch, as in `a::{b, c as d, e::*}`."""
    words = [word for word in _USE_TOKEN.findall(text_of(match.node)) if word]
    alias = match.get("alias")
    if match.pattern.detail == "all":
        words.append(ALL)
    elif alias:
        words += ["as", text_of(alias)]
    root = () if "relative" in match.pattern.settings else (MODULE,)
    keywords = (match.pattern.settings.get("keywords") or "").split()
    while words and words[0] in keywords:
        del words[0]
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    for word in [*words, ","]:
        if word == "{":
            prefixes.append(prefixes[-1] + path)
        elif word not in (",", "}"):
            path.append(word)
            continue
        elif path:
            yield _leaf(root, prefixes[-1] + path)
        if word == "}" and len(prefixes) > 1:
            prefixes.pop()
        path = []


def _leaf(root: Chain, path: list[str]) -> Import:
    alias = None
    if path[-2:-1] == ["as"] and len(path) > 2:
        path, alias = path[:-2], path[-1]
    if path[-1] in ("self", ALL) and len(path) > 1:
        path, alias = path[:-1], ALL if path[-1] == ALL else alias
    return Import(alias or path[-1], (*root, *path), (*root, *path))
