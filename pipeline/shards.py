"""The team's shards: one file an author under `.omni-memory/team/`, one memory a line.

Shards arrive through git, so nothing in one is trusted: only the fields in `FIELDS` are read.
"""

import json
import os
import re
import time
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, git
from omni_memory.workspace.checkout import FOLDER, Checkout
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import read_bytes, write_atomic
from omni_memory.workspace.team import SUFFIX, TEAM, names
from omni_memory.workspace.text import shorten

MAX_SHARD_BYTES = 100_000_000
MAX_LINE_BYTES = 1_000_000
#: What a line says of its memory, and with that who made it and when, in the order written.
CONTENT = ("kind", "text", "tags", "entities", "anchors", "metadata", "supersedes", "expires_at")
FIELDS = ("id", *CONTENT, "sources", "author", "created_at", "updated_at")
RETRACTED, SUPERSEDED = "retracted", "superseded"
#: With a union merge, two versions of one shard keep both sides' lines and never conflict.
_ATTRIBUTES = f"*{SUFFIX} merge=union text eol=lf\n"
_CLOCK_SKEW = 2 * clock.DAY
_CONFLICT_MARKS = (b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")


@dataclass
class Line:
    shard: str
    number: int
    raw: bytes
    given: dict[str, Any]

    @property
    def id(self) -> str:
        return str(self.given["id"])

    @property
    def retired(self) -> str | None:
        """`retracted` or `superseded`, for a line that only says that its memory has gone."""
        status = str(self.given.get("status") or "active").lower()
        return None if status == "active" else SUPERSEDED if status == SUPERSEDED else RETRACTED

    @property
    def amends(self) -> bool:
        """Whether it is one author's edit of another's memory."""
        return self.given.get("amends") is True

    @cached_property
    def digest(self) -> str:
        return blake2b(self.shard.encode() + self.raw, digest_size=8).hexdigest()

    @cached_property
    def memory(self) -> Memory:
        """Check the line, or raise `OmniError` with its place and fault."""
        from omni_memory.pipeline.records import parse_record

        fields = {name: self.given.get(name) for name in (*FIELDS, "superseded_by")}
        memory = parse_record(fields | ({"text": "-"} if self.retired else {}), self.place)
        if version(memory) > time.time() + _CLOCK_SKEW:  # or no later line could ever replace it
            raise OmniError(f"{self.place}: is dated in the future")
        return memory

    @property
    def version(self) -> float:
        return version(self.memory)

    @property
    def place(self) -> str:
        return f"{path_of(self.shard)} line {self.number}"


def version(memory: Memory) -> float:
    changed = memory.updated_at or memory.created_at
    return clock.seconds(changed) if changed else 0


def newest(lines: list[Line]) -> Line:
    return max(lines, key=lambda line: (line.version, line.digest))


def path_of(shard: str) -> str:
    return f"{FOLDER}/{TEAM}/{shard}"


def own_name(checkout: Checkout) -> str | None:
    """Return the user's shard. Their address tells namesakes apart, and is not written out."""
    author = git.author(checkout.root) or ""
    email = os.environ.get("GIT_AUTHOR_EMAIL") or git.text(
        checkout.root, "config", "user.email", ok=(0, 1)
    )
    if not (who := (email or author).strip().lower()):
        return None
    ending = f"-{blake2b(who.encode(errors='replace'), digest_size=4).hexdigest()}{SUFFIX}"
    slug = "-".join(re.findall(r"[a-z0-9]+", author.lower()))[:40] or "author"
    return next((name for name in names(checkout) if name.endswith(ending)), slug + ending)


def read(checkout: Checkout, shard: str) -> tuple[list[Line], list[str]]:
    """Return a shard's lines, and what is wrong with those that cannot be read."""
    path = checkout.local(TEAM, shard)
    if not path or not os.path.isfile(path):
        return [], []
    if os.path.getsize(path) > MAX_SHARD_BYTES:
        return [], [f"{path_of(shard)} is over the limit of {MAX_SHARD_BYTES // 10**6} MB"]
    return parse(shard, read_bytes(path) or b"")


def parse(shard: str, content: bytes) -> tuple[list[Line], list[str]]:
    lines, faults = [], []
    for number, raw in enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if (raw := raw.strip()) and not raw.startswith(_CONFLICT_MARKS):
            try:
                lines.append(Line(shard, number, raw, _object(raw)))
            except (ValueError, RecursionError) as error:
                faults.append(f"{path_of(shard)} line {number}: {shorten(str(error), 100)}")
    return lines, faults


def sound(lines: list[Line], faults: list[str]) -> list[Line]:
    """Return the lines that are memories, and add what is wrong with the others to `faults`."""
    kept = []
    for line in lines:
        try:
            kept += [line] if line.memory else []
        except OmniError as error:
            faults.append(str(error))
    return kept


def encode(fields: dict[str, Any]) -> bytes:
    return json.dumps({k: v for k, v in fields.items() if v}, ensure_ascii=False).encode()


def after(line: Line) -> str:
    """Return the present or, if another machine's clock is ahead, just after a line's version."""
    return clock.stamp(max(time.time(), line.version + 0.002))


def retraction(line: Line, superseded_by: str | None = None) -> bytes:
    status = SUPERSEDED if superseded_by else RETRACTED
    fields = {"status": status, "superseded_by": superseded_by, "updated_at": after(line)}
    return encode({"id": line.id, **fields})


def write(checkout: Checkout, shard: str, lines: dict[str, bytes]) -> None:
    """Replace a shard with these lines, in the order of their ids."""
    content = b"".join(lines[id_] + b"\n" for id_ in sorted(lines))
    if len(content) > MAX_SHARD_BYTES:
        raise OmniError(f"{path_of(shard)} would pass the limit of {MAX_SHARD_BYTES // 10**6} MB")
    folder = checkout.make_local(TEAM, mode=0o755)
    if not os.path.lexists(attributes := os.path.join(folder, ".gitattributes")):
        write_atomic(attributes, _ATTRIBUTES, mode=0o644)
    write_atomic(os.path.join(folder, shard), content, mode=0o644, sync=True)


def replace(checkout: Checkout, shard: str, lines: dict[bytes, bytes]) -> None:
    """Put other lines in the place of some, and leave the rest of a shard as it is."""
    content = read_bytes(path := _file(checkout, shard)) or b""
    for old, new in lines.items():
        content = content.replace(old, new)
    write_atomic(path, content, mode=0o644, sync=True)


def _file(checkout: Checkout, shard: str) -> str:
    return os.path.join(checkout.root, FOLDER, TEAM, shard)


def _object(raw: bytes) -> dict[str, Any]:
    if len(raw) > MAX_LINE_BYTES:
        raise ValueError(f"is over the limit of {MAX_LINE_BYTES:,} bytes")
    try:
        given = json.loads(raw.decode())
    except UnicodeDecodeError:
        raise ValueError("is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"is not JSON ({error.msg})") from None
    fields = {k.strip().lower(): v for k, v in given.items()} if isinstance(given, dict) else {}
    if not isinstance(fields.get("id"), str) or not fields["id"].isprintable() or not fields["id"]:
        raise ValueError("is not a memory with an `id`")
    return fields
