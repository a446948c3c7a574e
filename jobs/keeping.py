"""Turning a chat's findings into journal entries. Meeting a finding again changes nothing."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from omni_memory.jobs import amendments
from omni_memory.jobs.lifetimes import expiry
from omni_memory.jobs.remember import find_rivals
from omni_memory.pipeline.chats.findings import Finding
from omni_memory.pipeline.chats.places import Places
from omni_memory.pipeline.chats.standing import statement_id
from omni_memory.pipeline.drafts import Drafts, is_untouched, place_of
from omni_memory.pipeline.noise import NEVER, rejection
from omni_memory.pipeline.prose import sentences
from omni_memory.query.reader import Reader
from omni_memory.schemas.index import last_name
from omni_memory.schemas.memory import Memory, memory_id
from omni_memory.workspace import clock, git, mentions
from omni_memory.workspace.branches.stamps import named, stamp
from omni_memory.workspace.checkout import Checkout

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Source

_MAX_SOURCES = 20


class Keeper:
    """Keeps the findings of one chat after another. Call `drafts.commit()` to write them."""

    def __init__(self, checkout: Checkout, reader: Reader, *, live: bool) -> None:
        """A `live` chat is going on now, in this worktree."""
        self._live = live
        self.checkout, self.reader = checkout, reader
        self.drafts = Drafts(checkout, reader)
        self.session, self.places = "", Places(checkout, reader)
        self._author, self._entities = git.author(checkout.root), mentions.names(checkout)
        self._branches: dict[str | None, tuple[str | None, str | None]] = {}

    def enter(self, session: str, cwd: str) -> None:
        """Start on a chat that was held in the folder `cwd`."""
        self.session, self.places = session, Places(self.checkout, self.reader, cwd)

    def filed(self, branch: str | None) -> tuple[str | None, str | None]:
        """Return the name and identity of the branch that a chat on `branch` belongs to."""
        if branch not in self._branches:
            here = self._live and branch in (self.checkout.head()[0], "HEAD", None)
            self._branches[branch] = stamp(self.checkout) if here else named(self.checkout, branch)
        return self._branches[branch]

    def identify(self, finding: Finding) -> str:
        if finding.key:
            return memory_id("chat", self.session, finding.key)
        return statement_id(finding.text, self.filed(finding.branch)[1])

    def keep(self, finding: Finding, touched: Collection[str] = ()) -> Memory | None:
        """Store a finding. Anchors in the `touched` files, which its chat has edited, move on."""
        if _is_noise(finding):
            return None
        memory, said = self._memory(finding), finding.text.partition(" Context: ")[0]
        if earlier := self.drafts.get(memory.id):
            self._again(earlier, memory, touched)
        elif finding.by_assistant and self.drafts.is_echo(said, self.session):
            return None
        else:
            self.drafts.put(memory)
        alone = (Finding(text, finding.kind, branch=finding.branch) for text in finding.absorbs)
        self.withdraw(map(self.identify, alone), memory.id)
        kept = self.drafts.get(memory.id)
        if kept and kept.status == "active" and not (kept.compatible or kept.conflicts):
            self._relate(kept, finding)
        return self.drafts.get(memory.id)

    def withdraw(self, ids: Iterable[str], successor: str | None = None) -> None:
        """Retire what only this chat said, now that it has gone on to say otherwise."""
        for memory in filter(None, map(self.drafts.get, ids)):
            if {source["ref"] for source in memory.sources} == {self.session}:
                self.drafts.retire(memory, "revised later in its chat", successor)

    def _memory(self, finding: Finding) -> Memory:
        source: Source = {"type": "session", "ref": self.session}
        if finding.quote:
            source["quote"] = finding.quote
        memory = Memory(id=self.identify(finding), text=finding.text, kind=finding.kind)
        if finding.kind != "summary":
            naming = finding.text if finding.naming is None else finding.naming
            memory.anchors = self.places.anchors(naming, finding.about, finding.edited)
        subject = next((anchor["symbol"] for anchor in memory.anchors), None)
        if finding.key and subject and last_name(subject) not in memory.text:
            memory.text = f"{subject}: {memory.text}"
        memory.origin, memory.sources, memory.metadata = "chat", [source], finding.metadata
        memory.author, memory.entities = self._author, self._entities.within(memory.text)
        memory.branch, memory.branch_id = self.filed(finding.branch)
        memory.created_at = min(finding.at or clock.stamp(), clock.stamp())
        memory.expires_at = expiry(memory.kind, memory.created_at, self.reader.settings)
        return memory

    def _again(self, earlier: Memory, now: Memory, touched: Collection[str]) -> None:
        if self.session not in {source["ref"] for source in earlier.sources}:
            if earlier.status == "active" and len(earlier.sources) < _MAX_SOURCES:
                self.drafts.judge("repeated", earlier, add={"sources": now.sources})
        elif is_untouched(earlier):
            held = {place_of(a): a for a in earlier.anchors if a["path"] not in touched}
            anchors = [
                held.get(place_of(anchor), anchor) for anchor in now.anchors
            ] or earlier.anchors
            metadata = earlier.metadata | now.metadata
            self.drafts.revise(earlier, now.replace(anchors=anchors, metadata=metadata))

    def _relate(self, memory: Memory, finding: Finding) -> None:
        if amendments.link(self.drafts, memory, announced=finding.amends):
            return
        for rival in find_rivals(self.reader, memory):
            if (current := self.drafts.get(rival.id)) and current.status == "active":
                self.drafts.judge("conflicted", current, add={"conflicts": [memory.id]})
                self.drafts.judge("conflicted", memory, add={"conflicts": [rival.id]})


def _is_noise(finding: Finding) -> bool:
    """A discussion was sifted by the sentence, and a rule's reason may be casually put."""
    reason = rejection(finding.text, finding.kind)
    if reason is None or reason in NEVER:
        return reason is not None
    return not finding.key and any(rejection(s, finding.kind) for s in sentences(finding.text)[:1])
