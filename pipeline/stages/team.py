"""Teammates' shards, read into the journal. A line is read once, so a repeat changes nothing."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from omni_memory.pipeline import shards
from omni_memory.pipeline.shards import Line
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.pipeline.syncing import Merger
from omni_memory.query.scope import Scope
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import from_arrow
from omni_memory.schemas.tables.table import TEXT
from omni_memory.schemas.tables.upkeep import SYNCED
from omni_memory.workspace import git, journals, team
from omni_memory.workspace.branches import refs, stamps
from omni_memory.workspace.branches.fates import ABANDONED, DORMANT
from omni_memory.workspace.checkout import Checkout

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry

_SHOWN_FAULTS = 3


class _Placer:
    """A shared memory is the base's once the base has its line. Until then it is this branch's."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.base, self.tips = stamps.base(checkout)
        self._on_base: dict[str, set[str]] = {}

    def on_base(self, line: Line) -> bool:
        if line.shard not in self._on_base:
            root, path = self.checkout.root, shards.path_of(line.shard)
            listed = (git.text(root, "ls-tree", tip, "--", path).split() for tip in self.tips)
            blobs = git.read_blobs(root, (row[2] for row in listed if row[1:2] == ["blob"]))
            found = (shards.parse(line.shard, content)[0] for content in blobs.values())
            self._on_base[line.shard] = {each.id for lines in found for each in lines}
        return line.id in self._on_base[line.shard]

    def place(self, line: Line) -> tuple[str | None, str | None]:
        here = refs.in_hand(self.checkout)[0] == self.base
        return (self.base, None) if here or self.on_base(line) else self._here

    @cached_property
    def _here(self) -> tuple[str | None, str | None]:
        return stamps.stamp(self.checkout)


def sync(ctx: Context) -> Outputs:
    state = team.state(ctx.checkout)
    by_id: dict[str, list[Line]] = defaultdict(list)
    faults: list[str] = []
    for name in team.names(ctx.checkout):
        lines, more = shards.read(ctx.checkout, name)
        faults += more
        for line in lines:
            by_id[line.id].append(line)
    read = _merge(ctx, by_id, faults) if by_id else []
    ctx.notes += [f"skipped {fault}" for fault in faults[:_SHOWN_FAULTS]]
    if len(faults) > _SHOWN_FAULTS:
        ctx.notes.append(f"and {len(faults) - _SHOWN_FAULTS:,} more; `validate` lists them")
    if state:
        team.mark_read(ctx.checkout, state)
    rows = ({"line": line.digest, "id": line.id, "version": line.version} for line in read)
    return {SYNCED: Delta(SYNCED.of(rows))}


def _merge(ctx: Context, by_id: dict[str, list[Line]], faults: list[str]) -> list[Line]:
    """Apply the lines that are new, and return those that have now been read."""
    seen = {line for (line,) in ctx.db.rows("SELECT line FROM synced")}
    latest = dict(ctx.db.rows("SELECT id, max(version) FROM synced GROUP BY id"))
    purged = {id_ for (id_,) in ctx.db.rows("SELECT id FROM verdicts WHERE op = 'purge'")}
    fresh = (lines for lines in by_id.values() if any(line.digest not in seen for line in lines))
    groups = [lines for lines in (shards.sound(lines, faults) for lines in fresh) if lines]
    memories = [line.memory for lines in groups for line in lines]
    wanted = {id_ for m in memories for id_ in (m.id, m.superseded_by, *m.supersedes) if id_}
    own, placer = shards.own_name(ctx.checkout), _Placer(ctx.checkout)
    merger = Merger({memory.id: memory for memory in _stored(ctx, wanted)}, own)
    read, updates = [], []
    for lines in groups:
        speakers = merger.speakers(lines)
        read += speakers
        line = shards.newest(speakers) if speakers else None
        if line is None or line.version < latest.get(line.id, 0):
            continue
        if line.id in merger.held:
            updates += [] if line.digest in seen else [line]
        elif not line.retired and line.id not in purged:
            merger.add(line, speakers[0].shard, placer.place(speakers[0]))
    for line in updates:
        merger.update(line)
    merger.replace({id_: any(line.shard == own for line in by_id[id_]) for id_ in by_id})
    _pin(ctx, merger.writes)
    journals.record(ctx.checkout, [*merger.writes, *_followed(ctx, by_id, placer)])
    faults += [f"{place}: another author's memory has that id" for place in merger.clashes]
    if merger.counts:
        ctx.notes.append(", ".join(f"{n:,} {what}" for what, n in merger.counts.items()))
    return read


def _stored(ctx: Context, ids: Collection[str]) -> list[Memory]:
    wanted = pa.table({"id": pa.array(list(ids), TEXT)})
    return from_arrow(ctx.db.sql("FROM stored SEMI JOIN wanted USING (id)", wanted=wanted))


def _pin(ctx: Context, writes: "list[Entry]") -> None:
    """Pin the anchors of lines that were written by hand, without fingerprints."""
    parts = (entry.get("memory") or entry.get("set", {}) for entry in writes)
    loose = [a for part in parts for a in part.get("anchors", ()) if not a.get("fingerprint")]
    if loose:
        from omni_memory.pipeline.anchors import pin

        for anchor, pinned in zip(loose, pin(ctx.checkout, loose), strict=True):
            anchor.update(pinned)


def _followed(ctx: Context, by_id: dict[str, list[Line]], placer: _Placer) -> "list[Entry]":
    """Move memories that were first read on a branch to where their lines have since gone."""
    query = "FROM stored WHERE origin = 'team' AND branch_id IS NOT NULL"
    held = [memory for memory in from_arrow(ctx.db.sql(query)) if memory.id in by_id]
    hidden = Scope(ctx.checkout, ctx.settings).hidden if held else set()
    writes = []
    for memory in (memory for memory in held if memory.branch_id in hidden):
        line = by_id[memory.id][0]
        name, branch_id = placer.place(line)
        if branch_id is None and not placer.on_base(line):
            continue  # an uncommitted shard, which a switch has carried to the base
        fields = {"branch": name, "branch_id": branch_id}
        if (memory.status_reason or "").startswith((ABANDONED, DORMANT)):
            fields |= {"status": "active", "status_reason": None}
        writes.append(entries.verdict("followed", memory, **fields))  # type: ignore[arg-type]
        replaced = (m for m in _stored(ctx, memory.supersedes) if m.superseded_by == memory.id)
        writes += [entries.verdict("followed", m, superseded_on=branch_id) for m in replaced]
    return writes


def _shards(checkout: Checkout) -> str:
    found = team.state(checkout)
    return repr([found, refs.in_hand(checkout)[0]]) if found else ""


STAGE = Stage(
    "team",
    "Read the team's shards into the journal.",
    "1",
    sync,
    outputs=(SYNCED,),
    probe=_shards,
)
