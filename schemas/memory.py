"""The `Memory` record, which every layer passes and every interface shows.

Hooks import this module, so it does without `dataclasses` and `typing`, which cost 20 ms to load.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, NotRequired, TypedDict

    class Anchor(TypedDict):
        """The code that a memory is about, and that code as it stood when pinned."""

        path: str
        symbol: str | None
        fingerprint: NotRequired[str | None]
        #: The fingerprint less the symbol's name, by which a rename is recognised.
        body: NotRequired[str | None]
        blob: NotRequired[str | None]
        #: Where the symbol stands in `blob`.
        line: NotRequired[int | None]
        end_line: NotRequired[int | None]
        commit: NotRequired[str | None]
        callers: NotRequired[list[Caller] | None]

    class Caller(TypedDict):
        path: str
        symbol: str
        fingerprint: str

    class Source(TypedDict):
        """Where a memory came from. `detail` is a page, heading or line; `quote` the evidence."""

        type: str
        ref: str
        detail: NotRequired[str | None]
        quote: NotRequired[str | None]

    class Link(TypedDict):
        id: str
        relation: str

    class Revision(TypedDict):
        text: str
        at: str

    class Change(TypedDict):
        """What made a memory stale. It has no `commit` if `uncommitted`, or if none is known."""

        path: str
        symbol: str | None
        commit: str | None
        diff: str | None
        uncommitted: NotRequired[bool]


KINDS = (
    "decision",
    "constraint",
    "gotcha",
    "flow",
    "fact",
    "lesson",
    "error_pattern",
    "preference",
    "task_completion",
    "summary",
    "checkpoint",
    "reminder",
)
#: Kinds that record a moment, so that two of them never repeat or contradict each other.
EPISODES = ("task_completion", "summary", "checkpoint", "reminder")
STATUSES = ("active", "superseded", "quarantined", "expired", "forgotten")
FRESHNESS = ("fresh", "stale", "unverified", "unanchored")
STALE_REASONS = ("changed", "renamed", "removed", "caller_changed")
ORIGINS = ("remembered", "imported", "team", "chat", "llm", "document", "mined")
#: Origins that somebody chose to store: no filter or similarity ever drops these.
DELIBERATE = ("remembered", "imported", "team")

#: The `status_reason` of the blank that keeps an erased memory from being found again.
ERASED = "erased"

MAX_TEXT = 100_000

LIST_FIELDS = (
    "anchors",
    "sources",
    "tags",
    "entities",
    "conflicts",
    "compatible",
    "links",
    "supersedes",
    "revisions",
)


class Memory:
    """One statement about a project. Times are UTC, in ISO 8601: `2027-01-02T10:00:00Z`."""

    id: str = ""
    text: str = ""
    kind: str = "fact"
    status: str = "active"
    status_reason: str | None = None
    freshness: str = "unanchored"
    stale_reason: str | None = None
    change: Change | None = None
    anchors: list[Anchor]
    sources: list[Source]
    tags: list[str]
    entities: list[str]
    metadata: dict[str, Any]
    origin: str = "remembered"
    #: `project`, or `global` for a memory that is served in every project.
    scope: str = "project"
    branch: str | None = None
    #: The branch's own identity, since names are reused. None means every branch.
    branch_id: str | None = None
    author: str | None = None
    created_at: str = ""
    #: When its text, anchors or status last changed.
    updated_at: str | None = None
    expires_at: str | None = None
    locked: bool = False
    external: bool = False
    private: bool = False
    conflicts: list[str]
    #: Memories that were judged not to conflict with this one, however they read.
    compatible: list[str]
    links: list[Link]
    supersedes: list[str]
    superseded_by: str | None = None
    #: The `branch_id` of its replacement. Where that is not served, this one still is.
    superseded_on: str | None = None
    revisions: list[Revision]
    uses: int = 0
    last_used_at: str | None = None
    topic: str | None = None

    def __init__(self, **fields: Any) -> None:
        if unknown := fields.keys() - FIELDS.keys():
            raise TypeError(f"a memory has no field {min(unknown)!r}")
        for name in LIST_FIELDS:
            setattr(self, name, [])
        self.metadata = {}
        vars(self).update(fields)

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Memory:
        """Read a trusted record. Absent and null fields take their defaults."""
        return cls(**{k: v for k, v in record.items() if v is not None and k in FIELDS})

    def to_dict(self) -> dict[str, Any]:
        """Return every field, as `--json` shows them."""
        return {name: getattr(self, name) for name in FIELDS}

    def compact(self) -> dict[str, Any]:
        """Return only the fields that differ from their defaults, for storage."""
        return {name: value for name, value in vars(self).items() if value != _BLANK[name]}

    def replace(self, **fields: Any) -> Memory:
        return Memory(**vars(self) | fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Memory) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Memory({', '.join(f'{k}={v!r}' for k, v in self.compact().items())})"


FIELDS = dict.fromkeys(Memory.__annotations__)
_BLANK = Memory().to_dict()


def branch_of(memory: Memory) -> str:
    """Return the part of `branch_id` that names the branch, and not the point on it."""
    return (memory.branch_id or "").partition(".")[0]


def memory_id(*parts: str) -> str:
    """Derive an id from what identifies a memory: 50 bits, as ten letters and digits."""
    # It is the one that `hashlib` offers, without the 3 ms that a hook would wait for OpenSSL.
    from _blake2 import blake2b

    number = int.from_bytes(blake2b("\0".join(parts).encode(), digest_size=8).digest())
    return "".join("0123456789abcdefghjkmnpqrstvwxyz"[number >> 5 * n & 31] for n in range(10))
