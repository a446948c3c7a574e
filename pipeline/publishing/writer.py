"""Bringing one part of the index up to date, in one commit."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from tantivy import Document, Index

from omni_memory.pipeline.stage import Context, Delta
from omni_memory.query.published import MANIFEST, Publication, fingerprints
from omni_memory.schemas.index import HEADER, encode, key, schema
from omni_memory.schemas.tables.table import Table
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import remove

_HEAP = 60_000_000


@dataclass(frozen=True)
class Source:
    """What a part is made of. `digests` is SQL for each key, with a hash of what it stands for."""

    name: str
    inputs: tuple[Table, ...]
    table: Table
    #: The field of the documents' keys by which they are replaced.
    field: str
    digests: str
    documents: Callable[[Context, pa.Table], Iterable[Document]]


@dataclass(frozen=True)
class Written:
    listing: dict[str, Any]
    #: The part's row of `generations`.
    row: dict[str, Any]
    digests: pa.Table | Delta


def update(
    ctx: Context,
    before: Publication,
    source: Source,
    known: Mapping[str, Any],
    header: Mapping[str, Any],
) -> Written:
    """Write what differs or, unless the part is as `known` has it, all of it to a new folder."""
    part, folder = before.part(source.name), before.folder(source.name)
    generation, digests = known.get("generation"), Delta(source.table.of())
    row = {"part": source.name, "inputs": " ".join(str(ctx.db.revision(t)) for t in source.inputs)}
    if part is None or folder is None or part.header["generation"] != generation:
        folder, every = new_folder(ctx, source.name), ctx.db.sql(source.digests)
        generation = _commit(folder, [], source.documents(ctx, every), header)
        return Written(listing(folder), row | {"generation": generation}, every)
    if row["inputs"] != known["inputs"]:
        digests = _differences(ctx, source)
    if len(digests.rows) or digests.drop or part.header != {**header, "generation": generation}:
        keys = [key(source.field, name) for name in digests.drop]
        documents = source.documents(ctx, digests.rows) if len(digests.rows) else ()
        generation = _commit(folder, keys, documents, header)
    return Written(listing(folder), row | {"generation": generation}, digests)


def _differences(ctx: Context, source: Source) -> Delta:
    """Return the digests to write, and the keys whose documents have to go first."""
    changed = ctx.db.sql(
        f"""SELECT key, wanted.digest, held.digest AS earlier
        FROM ({source.digests}) wanted FULL JOIN {source.table.name} held USING (key)
        WHERE wanted.digest IS DISTINCT FROM held.digest"""
    )
    rows = ctx.db.sql("SELECT key, digest FROM changed WHERE digest NOTNULL", changed=changed)
    old = ctx.db.rows("SELECT key FROM changed WHERE earlier NOTNULL", changed=changed)
    return Delta(rows, drop=[name for (name,) in old])


def new_folder(ctx: Context, name: str) -> str:
    folder = os.path.join(ctx.checkout.own("cache"), f"{name}-{os.urandom(4).hex()}")
    os.mkdir(folder, 0o700)
    return folder


def listing(folder: str) -> dict[str, Any]:
    return {"folder": os.path.basename(folder), "files": fingerprints(folder)}


def sweep(cache: str, names: Iterable[str], keep: Iterable[str]) -> None:
    """Delete the parts that the manifest no longer names, and any that a crash left."""
    prefixes = (*(f"{name}-" for name in names), f"{MANIFEST}.")
    for entry in set(os.listdir(cache)).difference(keep):
        path = os.path.join(cache, entry)
        if not entry.startswith(prefixes):
            continue
        if os.path.isdir(path) and not os.path.islink(path):
            # Windows will not delete what a reader has open; the next publish tries again.
            shutil.rmtree(path, ignore_errors=True)
        else:
            remove(path)


def _commit(
    folder: str, gone: Iterable[str], documents: Iterable[Document], header: Mapping[str, Any]
) -> str:
    generation = os.urandom(8).hex()
    record = encode({**header, "generation": generation})
    try:
        index = Index(schema(), folder)
        index.config_reader("manual")
        writer = index.writer(_HEAP, 1)
        for name in (HEADER, *gone):
            writer.delete_documents_by_term("keys", name)
        for document in documents:
            writer.add_document(document)
        writer.add_document(make_document([HEADER], record))
        writer.commit()
        writer.wait_merging_threads()
    except ValueError as error:
        raise OmniError(f"cannot write the index in {folder}: {error}") from error
    return generation


def make_document(keys: Iterable[str], record: bytes, terms: str = "") -> Document:
    document = Document()
    for name in keys:
        document.add_text("keys", name)
    document.add_bytes("record", record)
    document.add_text("terms", terms)
    return document
