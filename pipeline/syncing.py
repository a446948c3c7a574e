"""What the lines of the shards do to the memories here.

A line may change only its own author's memory or, as an amendment, one that is shared. It never
changes a locked or private memory, and never undoes what was decided here.
"""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from omni_memory.pipeline import shards
from omni_memory.pipeline.shards import Line
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, team
from omni_memory.workspace.redact import redact_all

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

#: The `status_reason` of a memory that its author's shard retired, and so may bring back.
BY_AUTHOR = "withdrawn by its author"
_PINS = ("path", "symbol", "fingerprint")


def shard_of(memory: Memory) -> str | None:
    return next((source["ref"] for source in memory.sources if source["type"] == "team"), None)


def differences(held: Memory, said: Memory) -> dict[str, Any]:
    """Return the content that `said` has otherwise. Of anchors, only what is pinned counts."""

    def pins(memory: Memory) -> list[object]:
        return [[anchor.get(part) for part in _PINS] for anchor in memory.anchors]

    names = [name for name in shards.CONTENT if name not in ("anchors", "supersedes")]
    found = {n: getattr(said, n) for n in names if getattr(said, n) != getattr(held, n)}
    return found | ({"anchors": said.anchors} if pins(held) != pins(said) else {})


class Merger:
    """Gathers the entries that bring `held`, the stored memories by id, up to the shards."""

    def __init__(self, held: dict[str, Memory], own: str | None) -> None:
        self.held, self.own = held, own
        self.writes: list[Entry] = []
        self.counts: Counter[str] = Counter()
        self.clashes: list[str] = []
        self._replacing: list[tuple[str, str]] = []

    def speakers(self, lines: list[Line]) -> list[Line]:
        """Return those of one id's lines that have a say in its memory."""
        held, originals = self.held.get(lines[0].id), [line for line in lines if not line.amends]
        if held:
            owner = shard_of(held) if held.external else self.own
        else:
            first = (line for line in originals if line.shard == self.own or not line.retired)
            owner = min(first, key=self._precedence, default=lines[0]).shard
        owned = [line for line in originals if line.shard == owner]
        texts = {held.text} if held else {line.memory.text for line in owned}
        others = [line for line in originals if line.shard != owner and not line.retired]
        self.clashes += [line.place for line in others if line.memory.text not in texts]
        if not owned:
            return []
        if shards.newest(owned).retired:  # unless another author has said the same
            echoed = held and held.external and any(o.memory.text in texts for o in others)
            return [] if echoed else owned
        return owned + [line for line in lines if line.amends and not line.retired]

    def add(self, line: Line, owner: str, where: tuple[str | None, str | None]) -> None:
        said, now = line.memory, clock.stamp()
        sources = [source for source in said.sources if source["type"] != "team"]
        memory = said.replace(
            origin="team",
            external=owner != self.own,
            author=said.author or owner.removesuffix(team.SUFFIX),
            sources=[*sources, {"type": "team", "ref": owner}],
            created_at=min(said.created_at or now, now),
            superseded_by=None,
        )
        memory.branch, memory.branch_id = where
        self._write("added", entries.put(memory))
        self._replacing += [(id_, memory.id) for id_ in memory.supersedes]

    def update(self, line: Line) -> None:
        held = self.held[line.id]
        if held.locked or held.private or held.scope != "project" or held.origin == "mined":
            return
        current = line.version >= shards.version(held) or not line.memory.created_at
        if line.retired:
            if held.status == "active" and (held.external or line.version > shards.version(held)):
                self._retire(held, line)
            return
        said = Memory(**redact_all(line.memory.compact()))
        if held.origin not in ("team", "remembered", "imported"):
            said.metadata = held.metadata  # which was not shared
        fields = differences(held, said) if current else {}
        add: dict[str, Any] = {}
        if "text" in fields:
            add["revisions"] = [{"text": held.text, "at": held.updated_at or held.created_at}]
        if newly := [id_ for id_ in said.supersedes if id_ not in held.supersedes]:
            add["supersedes"] = newly
            self._replacing += [(id_, held.id) for id_ in newly]
        renewed = not held.external and not line.amends and line.version > shards.version(held)
        if held.status != "active" and (held.status_reason == BY_AUTHOR or renewed):
            fields |= {"status": "active", "status_reason": None, "superseded_by": None}
        if fields or add:
            fields["updated_at"] = said.updated_at or held.updated_at
            self._write("updated", entries.verdict("synced", held, add=add, **fields))

    def replace(self, shared: Mapping[str, object]) -> None:
        """Retire the shared memories that the lines just read say they supersede."""
        for old_id, new_id in self._replacing:
            old, new = self.held.get(old_id), self.held[new_id]
            if old and old is not new and old_id in shared and old.status == "active":
                is_shared = old.origin == "team" or shared[old_id]
                if is_shared and not old.locked and not old.private and old.scope == "project":
                    self._write("retired", entries.superseded(old, new))

    def _retire(self, held: Memory, line: Line) -> None:
        successor = self.held.get(line.memory.superseded_by or "")
        entry = entries.verdict(
            "synced",
            held,
            status="superseded" if line.retired == shards.SUPERSEDED else "forgotten",
            status_reason=BY_AUTHOR,
            superseded_by=line.memory.superseded_by,
            superseded_on=successor and successor.branch_id,
            updated_at=line.memory.updated_at,
        )
        self._write("retired", entry)

    def _write(self, outcome: str, entry: "Entry") -> None:
        self.writes.append(entry)
        self.counts[outcome] += 1
        if after := entries.apply(entry | {"at": clock.stamp()}, self.held.get(entry["id"])):
            self.held[after.id] = after

    def _precedence(self, line: Line) -> tuple[bool, str, str]:
        return line.shard != self.own, line.memory.created_at or "~", line.shard
