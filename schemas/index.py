"""The layout of the published index: what `publish` writes and a `Reader` opens.

Both of its parts, memories and code, are tantivy indexes with the one schema below. A document has
exact `keys` of the form `field:value` to filter and count by, `terms` to rank by, and a JSON
`record`. The header document is committed with the rest, and says what that commit holds.
"""

from __future__ import annotations

import json

from tantivy import Schema, SchemaBuilder

from omni_memory.schemas.analysis import terms
from omni_memory.schemas.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

#: Raise this when the schema, the keys or the text analysis change.
LAYOUT = 6
HEADER = "header"
#: The sections of a memory's `terms`, which tabs set apart.
SECTIONS = ("prose", "symbol", "file", "tag", "evidence")
NEVER = 10**17
_MAX_KEY = 2000
_QUOTES = 3


def schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("keys", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("terms", stored=True, tokenizer_name="whitespace", index_option="freq")
    builder.add_bytes_field("record", stored=True)
    builder.add_integer_field("created", fast=True)
    builder.add_integer_field("expires", fast=True)
    return builder.build()


def key(field: str, value: object) -> str:
    return f"{field}:{value}"[:_MAX_KEY].encode(errors="replace").decode()


def place(path: str, symbol: str | None) -> str:
    return f"{path}::{symbol or ''}"


def moment(stamp: str, *, end: bool = False) -> int:
    """Turn a stamp, or its first part, into a number that sorts as it does."""
    digits = "".join(filter(str.isdigit, stamp))[:17]
    return int(digits.ljust(17, "9" if end else "0"))


def expiry(memory: Memory) -> int:
    """Return when an active memory lapses. A locked one never does."""
    if memory.expires_at and memory.status == "active" and not memory.locked:
        return moment(memory.expires_at)
    return NEVER


#: The values by which a memory can be filtered and counted. None is no value.
FIELDS: dict[str, Callable[[Memory], Sequence[object]]] = {
    "id": lambda m: [m.id],
    "kind": lambda m: [m.kind],
    "status": lambda m: [m.status],
    "origin": lambda m: [m.origin],
    "freshness": lambda m: [m.freshness],
    "scope": lambda m: [m.scope],
    "branch": lambda m: [m.branch],
    "branch_id": lambda m: [m.branch_id],
    "branched": lambda m: [True if m.branch_id else None],
    "superseded_on": lambda m: [m.superseded_on if m.status == "superseded" else None],
    "author": lambda m: [m.author],
    "topic": lambda m: [m.topic],
    "tag": lambda m: m.tags,
    "entity": lambda m: m.entities,
    "locked": lambda m: [m.locked],
    "conflicted": lambda m: [bool(m.conflicts)],
    "used": lambda m: [m.uses > 0],
    "chat": lambda m: [source["ref"] for source in m.sources if source["type"] == "session"],
    "document": lambda m: [source["ref"] for source in m.sources if source["type"] == "document"],
    "name": lambda m: [last_name(a["symbol"]) for a in m.anchors if a["symbol"]],
    "place": lambda m: [held for a in m.anchors for held in _places(a["path"])],
    "anchor": lambda m: [place(a["path"], name) for a in m.anchors for name in owners(a["symbol"])],
    "link": lambda m: [link["id"] for link in m.links if link["relation"] != "similar"],
}


def memory_keys(memory: Memory) -> set[str]:
    return {key(name, v) for name, held in FIELDS.items() for v in held(memory) if v is not None}


def memory_terms(memory: Memory) -> str:
    sections = (
        [memory.text],
        dict.fromkeys(anchor["symbol"] or "" for anchor in memory.anchors),
        dict.fromkeys(anchor["path"] for anchor in memory.anchors),
        [*memory.tags, *memory.entities],
        [q for s in memory.sources[:_QUOTES] if (q := s.get("quote")) and q not in memory.text],
    )
    return "\t".join(" ".join(terms(" ".join(texts))) if texts else "" for texts in sections)


def _places(path: str) -> list[str]:
    """Return a path and the folders above it, each with its closing slash."""
    return [path[: n + 1] for n, char in enumerate(path) if char == "/"] + [path]


def owners(symbol: str | None) -> list[str]:
    """Return a symbol and those that it is a member of."""
    parts = (symbol or "").split(".")
    return [".".join(parts[: n + 1]) for n in range(len(parts))]


def last_name(symbol: str) -> str:
    return symbol.rpartition(".")[2]


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    in_suite = not {"test", "tests", "testing", "__tests__", "spec"}.isdisjoint(folders)
    return in_suite or name.startswith("test_") or stem.endswith(("_test", ".test", ".spec"))


def encode(record: object) -> bytes:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
