"""The kinds of thing that we put into other programs' files. Each can be taken out again.

A part turns a file's text into its new text; a missing file is empty text. `empty` collects the
containers that the user had left empty, so that taking a part out does not tidy those away.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from omni_memory.clients import jsonc
from omni_memory.clients.jsonc import newline_of

#: Recognises our hook, however the program was named on the machine that wrote it.
HOOK_COMMAND = re.compile(r"""omni[-_]memory(?:\.exe)?['"]? hook [\w-]+""")
MARKDOWN_MARKS = ("<!-- omni-memory:begin -->", "<!-- omni-memory:end -->")
SHELL_MARKS = ("# omni-memory:begin", "# omni-memory:end")
SIGNATURE = "Written by omni-memory"
#: Codex reads only the first 32 KB of its rules, so in a longer file the block goes first.
_LONG_RULES = 24_000


class Part(Protocol):
    @property
    def path(self) -> str: ...

    def add(self, text: str, empty: set[str]) -> str: ...

    def remove(self, text: str, empty: set[str]) -> str: ...


@dataclass(frozen=True)
class Entry:
    """An object of ours in a JSON file. Keys that the user added to it stay."""

    path: str
    keys: tuple[str, ...]
    value: dict[str, Any]

    def add(self, text: str, empty: set[str]) -> str:
        text = _opened(text, self.keys, empty)
        found = jsonc.get(text, self.keys)
        if not isinstance(found, dict):
            return jsonc.put(text, self.keys, self.value)
        for key, value in self.value.items():
            text = jsonc.put(text, (*self.keys, key), value)
        return text

    def remove(self, text: str, empty: set[str]) -> str:
        if not _has_json(text) or jsonc.get(text, self.keys) is None:
            return text
        return _pruned(jsonc.delete(text, self.keys), self.keys[:-1], empty)


@dataclass(frozen=True)
class Item:
    """One item in a JSON list that others share: a hook, or a name."""

    path: str
    keys: tuple[str, ...]
    value: dict[str, Any] | str

    def add(self, text: str, empty: set[str]) -> str:
        text = _opened(text, self.keys, empty)
        items = jsonc.get(text, self.keys)
        places = list(self._places(items, self.keys))
        if len(places) == 1 and jsonc.get(text, places[0]) == self.value:
            return text
        for place in reversed(places):
            text = jsonc.delete(text, place)
        return jsonc.put(
            text, (*self.keys, len(items) if isinstance(items, list) else 0), self.value
        )

    def remove(self, text: str, empty: set[str]) -> str:
        places = (
            list(self._places(jsonc.get(text, self.keys), self.keys)) if _has_json(text) else []
        )
        for place in reversed(places):
            text = jsonc.delete(text, place)
        return _pruned(text, self.keys, empty) if places else text

    def _places(self, items: object, keys: jsonc.Keys) -> Iterator[jsonc.Keys]:
        """Find our items. Of a group that the user added a hook to, only our hook is ours."""
        for index, item in enumerate(items if isinstance(items, list) else ()):
            if isinstance(self.value, str):
                if item == self.value:
                    yield (*keys, index)
            elif isinstance(item, dict):
                inner = list(self._places(item.get("hooks"), (*keys, index, "hooks")))
                whole = inner and len(inner) == len(item["hooks"])
                ours = whole or HOOK_COMMAND.search(str(item.get("command")))
                yield from [(*keys, index)] if ours else inner


@dataclass(frozen=True)
class Version:
    """The `version` key that a JSON file must have. It goes when nothing else is left."""

    path: str

    def add(self, text: str, empty: set[str]) -> str:
        text = _opened(text, (), empty)
        if jsonc.get(text) == {"version": 1}:
            empty.add("version")
        return text if jsonc.get(text, ["version"]) else jsonc.put(text, ["version"], 1)

    def remove(self, text: str, empty: set[str]) -> str:
        if _has_json(text) and jsonc.get(text) == {"version": 1} and "version" not in empty:
            return _pruned(jsonc.delete(text, ["version"]), (), empty)
        return text


@dataclass(frozen=True)
class TomlEntry:
    """A table of ours in a TOML file."""

    path: str
    keys: tuple[str, str]
    value: dict[str, Any]

    def add(self, text: str, empty: set[str]) -> str:
        import tomlkit

        document, (outer, name) = tomlkit.parse(text), self.keys
        servers = document.get(outer, {})
        if not isinstance(servers, dict):
            raise ValueError(f"{outer} must be a table")
        if name not in servers and not isinstance(servers, tomlkit.items.InlineTable):
            table = tomlkit.dumps({outer: {name: self.value}})
            return _joined(text, table.replace("\n", newline_of(text)))
        if not isinstance(servers.get(name), dict):
            servers[name] = self.value
        servers[name].update({k: v for k, v in self.value.items() if servers[name].get(k) != v})
        return tomlkit.dumps(document)

    def remove(self, text: str, empty: set[str]) -> str:
        import tomlkit

        document, (outer, name) = tomlkit.parse(text), self.keys
        servers = document.get(outer)
        if not isinstance(servers, dict) or name not in servers:
            return text
        # tomlkit counts the comments after a table as part of it, and those are the user's.
        own = tomlkit.dumps({outer: {name: servers[name].unwrap()}}).replace("\n", newline_of(text))
        del servers[name]
        at = text.find(own)
        return _cut(text, at, at + len(own)) if at >= 0 else tomlkit.dumps(document)


@dataclass(frozen=True)
class Block:
    """Lines between two marks in a text file."""

    path: str
    body: str
    marks: tuple[str, str] = MARKDOWN_MARKS

    def add(self, text: str, empty: set[str]) -> str:
        block = "\n".join([self.marks[0], self.body, self.marks[1], ""])
        block = block.replace("\n", newline_of(text))
        if span := self._span(text):
            return text[: span[0]] + block + text[span[1] :]
        return self._place(text, block)

    def remove(self, text: str, empty: set[str]) -> str:
        span = self._span(text)
        return _cut(text, *span) if span else text

    def _place(self, text: str, block: str) -> str:
        long = len(text.encode(errors="replace")) > _LONG_RULES
        return block + newline_of(text) + text if long else _joined(text, block)

    def _span(self, text: str) -> tuple[int, int] | None:
        begin, end = (re.search(rf"(?m)^{mark}[ \t]*(\r?\n|\Z)", text) for mark in self.marks)
        if not begin and not end:
            return None
        if not begin or not end or end.start() < begin.start():
            raise ValueError(f"it has half of our block; remove the {self.marks[not begin]} line")
        return begin.start(), end.end()


@dataclass(frozen=True)
class Script(Block):
    """A block at the top of a shell script, where it runs whatever the rest does."""

    marks: tuple[str, str] = SHELL_MARKS
    #: Whether it needs the script's input and output, and so cannot share the file.
    alone: bool = False

    def remove(self, text: str, empty: set[str]) -> str:
        if not (span := self._span(text)):
            return text
        rest = text[: span[0]] + text[span[1] :]
        return "" if rest == "#!/bin/sh\n" and "script" not in empty else rest

    def add(self, text: str, empty: set[str]) -> str:
        if self.alone and text and not self._span(text):
            raise ValueError("it is your own hook; only one can answer this event")
        if text == "#!/bin/sh\n":
            empty.add("script")
        return super().add(text or "#!/bin/sh\n", empty)

    def _place(self, text: str, block: str) -> str:
        if not text.startswith("#!"):
            return block + text
        first, _, rest = text.partition("\n")
        return f"{first}\n{block}{rest}"


@dataclass(frozen=True)
class Whole:
    """A file that is all ours. Its text holds `SIGNATURE`."""

    path: str
    text: str

    def add(self, text: str, empty: set[str]) -> str:
        if text and SIGNATURE not in text:
            raise ValueError("it is not ours; move it away first")
        return self.text

    def remove(self, text: str, empty: set[str]) -> str:
        return "" if SIGNATURE in text else text


def _has_json(text: str) -> bool:
    return bool(re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", text).strip())


def _opened(text: str, keys: tuple[str, ...], empty: set[str]) -> str:
    """Return text that holds an object, after noting what is empty on the way to `keys`."""
    if not _has_json(text):
        return _joined(text.strip() and text, "{}\n")
    for depth in range(len(keys) + 1):
        if jsonc.get(text, keys[:depth]) in ({}, []):
            empty.add("/" + "/".join(keys[:depth]))
    return text


def _pruned(text: str, keys: tuple[str, ...], empty: set[str]) -> str:
    """Remove the containers that were only there for us. One with a comment in it stays."""
    for depth in range(len(keys), -1, -1):
        place = keys[:depth]
        if "/" + "/".join(place) in empty or jsonc.get(text, place) not in ({}, []):
            break
        if not place:
            return "" if text.strip() == "{}" else text
        shorter = jsonc.delete(text, place)
        if shorter.count("/") < text.count("/"):
            break
        text = shorter
    return text


def _joined(text: str, more: str) -> str:
    """Add lines after one more line break, which `_cut` takes away again."""
    return text + newline_of(text) + more if text else more


def _cut(text: str, start: int, end: int) -> str:
    before, after, newline = text[:start], text[end:], newline_of(text)
    if not before:
        return after.removeprefix(newline)
    last = not after or before.endswith(newline * 2)
    return (before.removesuffix(newline) if last else before) + after
