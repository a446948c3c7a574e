"""Storing the passages of documents. A document's new passages replace its earlier ones."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from omni_memory.jobs.entities import canonical, mentioned
from omni_memory.jobs.reading import open_reader, refresh
from omni_memory.pipeline.anchors import pin
from omni_memory.pipeline.documents.passages import Passage, passages
from omni_memory.pipeline.documents.readers import Unreadable, is_document, read_document
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory, memory_id
from omni_memory.workspace import clock, git, journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, OmniError, UsageError, describe
from omni_memory.workspace.redact import redact

if TYPE_CHECKING:
    from omni_memory.schemas.entries import Entry
    from omni_memory.schemas.memory import Anchor

REPLACED = "its document changed"
_EVERY = Where(statuses=(), origins=("document",), any_branch=True)


@dataclass
class Document:
    path: str
    added: int = 0
    unchanged: int = 0
    replaced: int = 0


@dataclass
class Ingested:
    documents: list[Document] = field(default_factory=list)
    #: What was skipped, and why.
    notes: list[str] = field(default_factory=list)


def ingest(
    checkout: Checkout, paths: Sequence[str], entities: Sequence[str], tags: Sequence[str]
) -> Ingested:
    """A named file that cannot be read stops everything; one found in a folder is skipped."""
    done = Ingested()
    common = Memory(origin="document", entities=canonical(checkout, entities))
    common.tags = list(dict.fromkeys(map(redact, tags)))
    common.author, common.created_at = git.author(checkout.root), clock.stamp()
    read = dict(found for path in paths for found in _read(checkout, path, done.notes))
    inside = [ref for ref in read if not os.path.isabs(ref)]
    if inside:
        refresh(checkout)  # so that the passages of a renamed file have followed it
    reader = open_reader(checkout)
    pinned = pin(checkout, [{"path": ref, "symbol": None} for ref in inside])
    anchors = {anchor["path"]: [anchor] for anchor in pinned if anchor.get("fingerprint")}
    writes: list[Entry] = []
    for ref, found in read.items():
        document = Document(redact(ref))
        new = _memories(checkout, document.path, found, common, anchors.get(ref, []))
        writes += _replace(reader, document, new)
        done.documents.append(document)
    journals.record(checkout, writes)
    open_reader(checkout)  # publishes, if so many entries would slow every hook
    return done


def _read(checkout: Checkout, typed: str, notes: list[str]) -> Iterator[tuple[str, list[Passage]]]:
    given = os.path.realpath(os.path.join(checkout.start, os.path.expanduser(typed)))
    if not os.path.exists(given):
        raise NotFound(f"there is no file or folder {typed}")
    folder = os.path.isdir(given)
    if not folder and not os.path.isfile(given):
        raise UsageError(f"{typed} is not a regular file")
    paths = _documents_in(checkout, given) if folder else [given]
    if not paths:
        raise NotFound(f"{typed} holds no Markdown, text, HTML, PDF or DOCX file")
    for path in paths:
        ref = _reference(checkout, path)
        try:
            found = list(passages(read_document(path)))
        except (Unreadable, OSError) as error:
            fault = f"{ref} {error}" if isinstance(error, Unreadable) else describe(error)
            if not folder:
                raise OmniError(fault) from None
            notes.append(f"Skipped: {fault}")
            continue
        if not found:
            scan = "; scanned pages need OCR first" if ref.lower().endswith(".pdf") else ""
            notes.append(f"{ref} has no text{scan}")
        yield ref, found


def _reference(checkout: Checkout, path: str) -> str:
    """Name a document by its path in the repository or, outside, by its full path."""
    inside = (path + os.sep).startswith(os.path.join(checkout.root, ""))
    name = checkout.relative(path) if inside else path
    return name.encode(errors="replace").decode()


def _documents_in(checkout: Checkout, folder: str) -> list[str]:
    """In the repository the file set is git's, unless git ignores the very folder named."""
    names: list[str] = []
    if not os.path.isabs(_reference(checkout, folder)):
        names = git.fields(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if not names:
        for parent, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            names += [os.path.join(parent, name) for name in files if not name.startswith(".")]
    paths = (os.path.normpath(os.path.join(folder, name)) for name in sorted(set(names)))
    return [p for p in paths if is_document(p) and os.path.isfile(p) and not os.path.islink(p)]


def _memories(
    checkout: Checkout, ref: str, found: list[Passage], common: Memory, anchors: "list[Anchor]"
) -> dict[str, Memory]:
    memories: dict[str, Memory] = {}
    for text, where in found:
        id_ = memory_id("document", ref, " ".join(text.split()))
        if id_ not in memories:
            memories[id_] = common.replace(
                id=id_,
                text=text,
                anchors=anchors,
                sources=[{"type": "document", "ref": ref, **({"detail": where} if where else {})}],
                entities=list(dict.fromkeys([*common.entities, *mentioned(checkout, text)])),
            )
    return memories


def _replace(reader: Reader, document: Document, new: dict[str, Memory]) -> "Iterator[Entry]":
    """A passage that stays keeps its id and verdicts; one that goes is retired unless locked."""
    earlier = {
        memory.id: memory
        for field in ("document", "place")
        for memory in reader.keyed(field, [document.path], _EVERY)
        if _is_from(memory, document.path)
    }
    # An id is made from the document's path, so after a rename a passage is known by its text.
    moved = {memory.text: memory.id for memory in earlier.values()}
    new = {id_ if id_ in earlier else moved.get(m.text, id_): m for id_, m in new.items()}
    for id_, memory in new.items():
        old = earlier.get(id_)
        returning = old is not None and old.status_reason == REPLACED
        if old is None or returning:
            document.added += 1
        else:
            document.unchanged += 1
        if old is None:
            yield entries.put(memory)
        elif returning or _differs(old, memory):
            state = {"status": "active", "status_reason": None} if returning else {}
            more = {"tags": memory.tags, "entities": memory.entities}
            fields: dict[str, Any] = {"anchors": memory.anchors, "sources": memory.sources, **state}
            yield entries.verdict("ingested", old, add=more, **fields)
    for old in earlier.values():
        live = old.status == "active" or old.status_reason == "duplicate"
        if live and old.id not in new and not old.locked:
            document.replaced += 1
            yield entries.verdict("replaced", old, status="superseded", status_reason=REPLACED)


def _is_from(memory: Memory, ref: str) -> bool:
    """Only the first source and anchor are a passage's own; any others came with a duplicate."""
    own = [*(s["ref"] for s in memory.sources[:1]), *(a["path"] for a in memory.anchors[:1])]
    return ref in own


def _differs(old: Memory, new: Memory) -> bool:
    blobs = [[anchor.get("blob") for anchor in memory.anchors[:1]] for memory in (old, new)]
    labels = set(new.tags) - set(old.tags) or set(new.entities) - set(old.entities)
    return bool(labels) or blobs[0] != blobs[1] or old.sources[:1] != new.sources
