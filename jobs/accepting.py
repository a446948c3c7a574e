"""Overruling the noise filter: what it dropped, as a queue from which a person stores some."""

import os

from omni_memory.jobs.rejected import count_rejected, rejected
from omni_memory.jobs.remember import remember
from omni_memory.query.pages import SIZE, Page
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound

#: The tag of what was stored after all, and the key of its rejection's id in its metadata.
_ACCEPTED = "accepted"


def waiting(checkout: Checkout, reader: Reader, offset: int) -> Page:
    settled = {memory.metadata.get(_ACCEPTED) for memory in reader.find(Where(tags=[_ACCEPTED]))}
    left = [memory for memory in rejected(checkout, SIZE, offset) if memory.id not in settled]
    return Page(left, count_rejected(checkout), offset)


def accept(checkout: Checkout, rejection_id: str) -> Memory:
    """Store a rejection with its source, anchored to the file that it was found in."""
    found = next((memory for memory in rejected(checkout) if memory.id == rejection_id), None)
    if found is None:
        raise NotFound(f"nothing that was rejected has the id {rejection_id!r}")
    paths = (os.path.join(checkout.root, source["ref"]) for source in found.sources)
    return remember(
        checkout,
        found.text,
        kind=found.kind,
        files=list(filter(os.path.isfile, paths)),
        tags=[_ACCEPTED],
        metadata={_ACCEPTED: found.id},
        sources=found.sources,
    )
