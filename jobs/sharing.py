"""Writing the user's own shard, and saying who has contributed what."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from omni_memory.jobs.reading import open_reader
from omni_memory.jobs.run import run_job
from omni_memory.pipeline import shards
from omni_memory.pipeline.shards import Line
from omni_memory.pipeline.store import Store
from omni_memory.pipeline.syncing import differences
from omni_memory.query.scope import Scope
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import DELIBERATE, ERASED, ORIGINS, Memory
from omni_memory.schemas.tables.memories import from_arrow
from omni_memory.workspace import clock, git, journals, settings, team
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.redact import redact_all

_PERSONAL = ("summary", "preference")
_ANCHOR = ("path", "symbol", "fingerprint", "body", "blob", "commit", "line", "end_line")


@dataclass
class ShareReport:
    path: str
    written: bool = False
    #: The lines that are new or different, exactly as the shard has them.
    added: list[dict[str, Any]] = field(default_factory=list)
    changed: list[dict[str, Any]] = field(default_factory=list)
    retracted: list[str] = field(default_factory=list)
    unchanged: int = 0
    #: How many active memories stay on this machine, by reason.
    left_out: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def share(checkout: Checkout, *, dry_run: bool = False) -> ShareReport:
    """Bring the shard up to date. It keeps the lines that other branches or machines put there."""
    if (own := shards.own_name(checkout)) is None:
        raise OmniError("git does not know who you are; set user.name and user.email to share")
    run_job(checkout, "sync")
    with Store(checkout) as db:
        writer = _Writer(checkout, own)
        query = "FROM stored WHERE scope = 'project' AND origin <> 'mined' ORDER BY created_at"
        writer.take(from_arrow(db.sql(query)))
        report = writer.report
        if not dry_run and writer.differs():
            shards.write(checkout, own, writer.lines)
            journals.record(checkout, writer.stamps)
            report.written = True
    if report.written:
        run_job(checkout, "sync")
    ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", report.path)
    if git.fields(checkout.root, *ignored):
        report.notes.append(f"git ignores {report.path}; teammates get it only if that is changed")
    return report


class _Writer:
    def __init__(self, checkout: Checkout, own: str) -> None:
        self.checkout, self.own, self.report = checkout, own, ShareReport(shards.path_of(own))
        self.author, self.now = git.author(checkout.root), clock.stamp()
        self.hidden = Scope(checkout, settings.load(checkout) | {"branch_aware": True}).hidden
        self.everyones: dict[str, list[Line]] = defaultdict(list)
        mine: dict[str, list[Line]] = defaultdict(list)
        for name in team.names(checkout):
            lines, faults = shards.read(checkout, name)
            for line in shards.sound(lines, faults):
                self.everyones[line.id].append(line)
                mine[line.id] += [line] if name == own else []
            if name == own and faults:
                raise OmniError(f"{faults[0]}; mend or delete that line, which `share` would lose")
        self.before = {id_: shards.newest(lines) for id_, lines in mine.items() if lines}
        self.count_before = sum(map(len, mine.values()))
        self.lines = {id_: line.raw for id_, line in self.before.items()}
        self.stamps: list[dict[str, Any]] = []
        self.tracked = set(git.fields(checkout.root, "ls-files", "-z"))

    def differs(self) -> bool:
        report = self.report
        repeats = self.count_before > len(self.before)
        return bool(report.added or report.changed or report.retracted or repeats)

    def take(self, memories: list[Memory]) -> None:
        left_out: Counter[str] = Counter()
        for memory in memories:
            if memory.status == "superseded" and memory.superseded_on in self.hidden:
                memory = memory.replace(status="active")
            if memory.external:
                self._amend(memory)
            elif reason := self._withheld(memory):
                left_out[reason] += memory.status == "active"
                self._retract(memory.id, None)
            elif memory.status in ("forgotten", "superseded"):
                self._retract(
                    memory.id, memory.superseded_by if memory.status == "superseded" else None
                )
            elif memory.branch_id in self.hidden:
                left_out["on an unmerged branch"] += memory.status == "active"
            elif memory.status == "active" and (memory.expires_at or "~") > self.now:
                self._put(memory, self.before.get(memory.id))
        for id_ in self.before.keys() - {memory.id for memory in memories}:
            self._retract(id_, None)  # sync has passed over its line, so it was purged here
        self.report.left_out = dict(+left_out)
        touched = len(self.report.added) + len(self.report.changed) + len(self.report.retracted)
        self.report.unchanged = len(self.lines) - touched

    def _withheld(self, memory: Memory) -> str | None:
        if memory.private or memory.status_reason == ERASED:
            return "private"
        if memory.kind in _PERSONAL:
            return "summaries and preferences"
        refs = {source["ref"] for source in memory.sources}
        return "in the repository" if memory.origin == "document" and refs & self.tracked else None

    def _put(self, memory: Memory, before: Line | None, *, amends: bool = False) -> None:
        said = _as_shared(memory, self.author)
        if before and memory.locked and before.version > shards.version(memory):
            return  # a newer line from another machine, which a lock kept out of this one
        last = before.memory if before and not before.retired else None
        if last and not differences(last, said) and last.supersedes == said.supersedes:
            return
        if before and shards.version(said) <= before.version:
            said.updated_at = shards.after(before)
        fields = {name: getattr(said, name) for name in shards.FIELDS} | {"amends": amends}
        raw = shards.encode(redact_all(fields))
        lines, faults = shards.parse(self.own, raw)
        if not shards.sound(lines, faults):
            self.report.notes.append(f"Left out {memory.id}{faults[0].partition('line 1')[2]}")
            return
        if said.updated_at != memory.updated_at:
            self.stamps.append(entries.verdict("shared", memory, updated_at=said.updated_at))
        self.lines[memory.id] = raw
        (self.report.changed if before else self.report.added).append(lines[0].given)

    def _amend(self, memory: Memory) -> None:
        """Pass on an edit or a new pin of a teammate's memory. Forgetting one stays here."""
        lines, mine = self.everyones.get(memory.id), self.before.get(memory.id)
        if not lines or (mine and not mine.amends):
            return
        latest = shards.newest(lines)
        pinned = all(anchor.get("fingerprint") for anchor in latest.memory.anchors)
        changes = differences(latest.memory, memory)
        edited = "text" in changes or (pinned and "anchors" in changes)
        fit = memory.status == "active" and not memory.private and not latest.retired
        if fit and edited and memory.updated_at and shards.version(memory) > latest.version:
            self._put(memory, mine, amends=True)

    def _retract(self, id_: str, superseded_by: str | None) -> None:
        before = self.before.get(id_)
        if before and not before.retired:
            self.lines[id_] = shards.retraction(before, superseded_by)
            self.report.retracted.append(id_)


def _as_shared(memory: Memory, author: str | None) -> Memory:
    """Leave out quoted evidence, the paths of this machine, and whatever an extractor noted."""
    sources = [
        {
            "type": s["type"],
            "ref": os.path.basename(s["ref"]) if os.path.isabs(s["ref"]) else s["ref"],
        }
        for s in memory.sources
        if s["type"] != "team"
    ]
    return memory.replace(
        anchors=[{k: v for k, v in anchor.items() if k in _ANCHOR} for anchor in memory.anchors],
        sources=sources,
        metadata=memory.metadata if memory.origin in DELIBERATE else {},
        author=memory.author or author,
    )


@dataclass
class Contributor:
    author: str
    #: Their active memories that are served here, mined ones aside, and the same by kind.
    memories: int
    kinds: dict[str, int]
    last_at: str
    #: How many of those the shards hold, and in which.
    shared: int
    shard: str | None
    own: bool


def contributors(checkout: Checkout) -> list[Contributor]:
    """Return who has contributed what, the most first."""
    reader, me = open_reader(checkout), git.author(checkout.root)
    origins = [origin for origin in ORIGINS if origin != "mined"]
    shared: dict[str, dict[str, str]] = defaultdict(dict)
    for name in team.names(checkout):
        for line in shards.read(checkout, name)[0]:
            if not line.retired and not line.amends:
                shared[str(line.given.get("author"))][line.id] = shards.path_of(name)
    found = []
    for author, count in reader.counts("author", Where(origins=origins, scope="project")).items():
        where = Where(origins=origins, scope="project", author=author)
        [last] = reader.find(where, 1)
        name, theirs = last.author or author, shared[last.author or author]
        shard = next(iter(theirs.values()), None)
        kinds, own = reader.counts("kind", where), name == me and not last.external
        found.append(Contributor(name, count, kinds, last.created_at, len(theirs), shard, own))
    return found
