"""The queue for a model: whatever chats, commits and files the ledger does not show as read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from omni_memory.pipeline.llm import passages
from omni_memory.pipeline.llm.ledger import Ledger
from omni_memory.pipeline.llm.passages import Passage
from omni_memory.pipeline.mining import gitlog
from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.stage import Tables
from omni_memory.pipeline.transcripts import cursors, reading
from omni_memory.pipeline.transcripts.cursors import Cursor
from omni_memory.workspace import git
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError, describe

#: Characters in one request.
MAX_BATCH = 8000
_PAGE = 200
_SHORT = 12


def readable_files(db: Tables) -> dict[str, str]:
    """Return the blob of each committed file that may be sent: guides first, then shallow ones."""
    rows = db.rows("SELECT path, blob FROM files WHERE skipped IS NULL AND NOT dirty")
    rows.sort(key=lambda row: (role(row[0]) == "source", row[0].count("/"), row[0]))
    return {path: blob for path, blob in rows if passages.is_worth_reading(path)}


def batches(waiting: Iterable[Passage], limit: int = MAX_BATCH) -> Iterator[list[Passage]]:
    """Fill requests. A chat shares one with nothing else."""
    batch: list[Passage] = []
    for passage in waiting:
        size = sum(len(held.text) for held in (*batch, passage))
        if batch and (size > limit or batch[0].cursor is not passage.cursor):
            yield batch
            batch = []
        batch.append(passage)
    if batch:
        yield batch


class Backlog:
    """Lists passages lazily. Afterwards `settle` notes the sources that are now wholly read."""

    def __init__(self, checkout: Checkout, ledger: Ledger) -> None:
        self.checkout, self.ledger = checkout, ledger
        self.notes: list[str] = []
        #: For each passage that was listed, the arguments by which `reread` finds it.
        self.places: dict[str, list[Any]] = {}
        self._chats: dict[str, list[tuple[str, int, int]]] = {}
        self._commits: dict[str, list[str]] = {}
        self._files: dict[str, tuple[str, list[str]]] = {}

    def waiting(self, files: Mapping[str, str] | None, commits: int) -> Iterator[Passage]:
        """Yield the unread: chats first, then commits and files in turn. No `files`, chats only."""
        found: Iterable[Passage | None] = chain.from_iterable(
            self._chat(cursor, *self.ledger.chats.get(cursor.key, (0, 0)), cursor.end)
            for cursor in cursors.every(self.checkout)
        )
        if files is not None:
            both = zip_longest(self._new_commits(commits), self._new_files(files))
            found = chain(found, chain.from_iterable(both))
        listed = set[str]()
        for passage in found:
            if passage and passage.id not in self.ledger.read and passage.id not in listed:
                listed.add(passage.id)
                yield passage

    def reread(self, kind: str, name: str, *where: Any) -> list[Passage]:
        if kind == "session":
            own = (cursor for cursor in cursors.every(self.checkout) if cursor.key == name)
            return [passage for cursor in own for passage in self._chat(cursor, *where)]
        return list(
            self._read_commits([name]) if kind == "commit" else self._read_files({name: where[0]})
        )

    def settle(self) -> tuple[set[str], set[str]]:
        """Return the ids of the memories that re-read files no longer give, and do give."""
        ledger, gone, given = self.ledger, set[str](), set[str]()
        for key, parts in self._chats.items():
            for id_, last, end in parts:
                if id_ not in ledger.read:
                    break
                if end > ledger.chats.get(key, (0, 0))[1]:
                    ledger.chats[key] = last, end
        ledger.commits += [sha for sha, ids in self._commits.items() if self._are_read(ids)]
        for path, (blob, ids) in self._files.items():
            if self._are_read(ids):
                before = ledger.files.get(path, ("", []))[1]
                gone.update(m for id_ in before for m in ledger.read.get(id_, ()))
                given.update(m for id_ in ids for m in ledger.read[id_])
                ledger.files[path] = blob, ids
        return gone - given, given

    def _are_read(self, ids: list[str]) -> bool:
        return all(id_ in self.ledger.read for id_ in ids)

    def _chat(self, cursor: Cursor, start: int, sent: int, end: int) -> Iterator[Passage]:
        if sent == end:
            return
        if sent > end:  # a shorter file has taken its place
            del self.ledger.chats[cursor.key]
            start = sent = 0
        parts = self._chats[cursor.key] = []
        try:
            for passage in passages.of_chat(cursor, reading.read(cursor.chat(), start), sent, end):
                parts.append((passage.id, passage.last, passage.end))
                self.places[passage.id] = ["session", cursor.key, start, sent, end]
                yield passage
        except FileNotFoundError:
            self.ledger.chats[cursor.key] = end, end  # clients delete old transcripts
        except (OmniError, OSError) as error:
            self.notes.append(describe(error))

    def _new_commits(self, limit: int) -> Iterator[Passage]:
        tip, done = self.checkout.head()[1], set(self.ledger.commits)
        listed = gitlog.newest(self.checkout.root, tip, limit) if tip else []
        new = [sha for sha, *parents in listed if sha[:_SHORT] not in done and len(parents) < 2]
        for start in range(0, len(new), _PAGE):
            yield from self._read_commits(new[start : start + _PAGE])

    def _read_commits(self, ids: Sequence[str]) -> Iterator[Passage]:
        for commit in gitlog.read_commits(self.checkout.root, ids):
            found = passages.of_commit(commit)
            self._commits[commit.id[:_SHORT]] = [passage.id for passage in found]
            self.places |= {passage.id: ["commit", commit.id] for passage in found}
            yield from found

    def _new_files(self, files: Mapping[str, str]) -> Iterator[Passage]:
        held = self.ledger.files
        new = [(path, blob) for path, blob in files.items() if held.get(path, ("",))[0] != blob]
        for start in range(0, len(new), _PAGE):
            yield from self._read_files(dict(new[start : start + _PAGE]))

    def _read_files(self, files: Mapping[str, str]) -> Iterator[Passage]:
        contents = git.read_blobs(self.checkout.root, files.values())
        for path, blob in files.items():
            if blob in contents:
                found = passages.of_file(path, contents[blob])
                self._files[path] = blob, [passage.id for passage in found]
                self.places |= {passage.id: ["file", path, blob] for passage in found}
                yield from found
