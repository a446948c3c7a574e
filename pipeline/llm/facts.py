"""Checked facts as memories. A fact is keyed by its source and quote, so rewording replaces it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from omni_memory.pipeline.chats.places import Places
from omni_memory.pipeline.drafts import Drafts, is_untouched
from omni_memory.pipeline.llm import answers, ledger
from omni_memory.pipeline.llm.answers import Fact
from omni_memory.pipeline.llm.backlog import Backlog
from omni_memory.pipeline.llm.passages import Passage
from omni_memory.query.reader import Reader
from omni_memory.schemas.memory import Memory, memory_id
from omni_memory.workspace import clock, git, mentions
from omni_memory.workspace.branches.stamps import stamp
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.text import shorten

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Source


class Intake:
    """Takes answers in. Make one while holding the ledger's lock, and end with `close`."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout, self.ledger = checkout, ledger.load(checkout)
        self.backlog = Backlog(checkout, self.ledger)
        #: Why each fact that was not kept was refused.
        self.refused: list[str] = []

    @cached_property
    def drafts(self) -> Drafts:
        return Drafts(self.checkout, Reader(self.checkout))

    def take(
        self, facts: Sequence[Fact], read: Sequence[Passage], others: Sequence[Passage] = ()
    ) -> None:
        """Keep the facts that hold up, and note the passages as `read`. `others` may be quoted."""
        given: dict[str, list[str]] = {passage.id: [] for passage in read}
        seen = Counter[str]()
        for fact in facts:
            source = answers.source_of(fact, [*read, *others])
            fault = self._fault(fact, source) if source else "its quote is not in its source"
            if fault or not source:
                self.refused.append(f'"{shorten(fact.text, 60)}": {fault}')
                continue
            evidence = re.sub(r"\W+", "", fact.quote.casefold())
            seen[evidence] += 1
            id_ = memory_id("llm", source.ref, evidence, str(seen[evidence]))
            self._store(self._memory(id_, fact, source))
            given.get(source.id, []).append(id_)
        self.drafts.commit()
        for id_, ids in given.items():
            self.ledger.read[id_] = list(dict.fromkeys([*self.ledger.read.get(id_, ()), *ids]))
            self.ledger.broken.pop(id_, None)
        self.ledger.promising = [id_ for id_ in self.ledger.promising if id_ not in given]
        ledger.save(self.checkout, self.ledger)

    def close(self) -> None:
        """Retire the facts of passages that their file has lost, and bring back those regained."""
        gone, given = self.backlog.settle()
        for id_ in sorted(gone | given):
            memory = self.drafts.get(id_)
            if memory and id_ in gone:
                self.drafts.retire(memory, "its passage has changed", on=self._branch[1])
            elif memory and is_untouched(memory):
                self.drafts.revise(memory, memory)
        self.drafts.commit()
        ledger.save(self.checkout, self.ledger)

    def details(self) -> dict[str, Any]:
        return self.drafts.details() | {"refused": self.refused}

    @cached_property
    def _branch(self) -> tuple[str | None, str | None]:
        return stamp(self.checkout)

    def _fault(self, fact: Fact, source: Passage) -> str | None:
        by_assistant = source.cursor and not answers.quoted_by_user(fact, source)
        if by_assistant and self.drafts.is_echo(fact.quote, source.ref):
            return "it repeats a memory"
        return answers.fault(fact, source)

    def _memory(self, id_: str, fact: Fact, passage: Passage) -> Memory:
        cursor, checkout = passage.cursor, self.checkout
        source: Source = {"type": passage.type, "ref": passage.ref, "quote": fact.quote}
        memory = Memory(id=id_, text=fact.text, kind=fact.kind.lower(), sources=[source])
        places = Places(checkout, self.drafts.reader, cursor.cwd if cursor else "")
        named = " ".join([*(f"`{symbol}`" for symbol in fact.symbols), *fact.files, fact.text])
        memory.anchors = places.anchors(named, " ".join(passage.files), passage.files)
        memory.branch, memory.branch_id = cursor.filed if cursor else self._branch
        memory.origin, memory.author = "llm", passage.author or git.author(checkout.root)
        memory.entities = mentions.names(checkout).within(fact.text)
        memory.created_at = min(passage.at or clock.stamp(), clock.stamp())
        return memory

    def _store(self, memory: Memory) -> None:
        if not (earlier := self.drafts.get(memory.id)):
            self.drafts.put(memory)
        elif is_untouched(earlier):
            self.drafts.revise(earlier, memory)
