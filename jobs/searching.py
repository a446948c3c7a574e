"""Searching with the models where they are at hand, and with words alone where they are not."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from omni_memory.pipeline.models import available
from omni_memory.query.candidates import Candidates, Hit
from omni_memory.query.fit import plausible
from omni_memory.query.question import Lookup, Question
from omni_memory.query.ranking import rank
from omni_memory.query.reader import Reader
from omni_memory.query.verify import verified
from omni_memory.query.where import Where

if TYPE_CHECKING:
    from omni_memory.query.ranking import Encoder, Meaning


def ranked(
    reader: Reader, query: str, limit: int, where: Where, files: Sequence[str], fast: bool
) -> list[Hit]:
    """Return the best matches, checked against the working tree."""
    found = Candidates(reader, Question(query), where)
    hits = rank(found, limit, files, None if fast else encoder(reader))
    hits = plausible(hits, found.lookup)[:limit]
    settled = (reader.settled(hit.memory, where) for hit in hits)
    for hit, memory in zip(hits, verified(reader, settled), strict=True):
        hit.memory = memory
    return hits


def encoder(reader: Reader) -> "Encoder | None":
    """Return what loads the model when it is called, if the index has that model's vectors."""
    vectors = reader.publication.vectors()
    if not vectors or vectors["model"] != available(reader.settings):
        return None

    def encode(lookup: Lookup) -> "Meaning":
        from omni_memory.pipeline.encoders import load
        from omni_memory.pipeline.meaning import Meaning

        model = load(reader.settings["embedding_model"])
        assert model
        return Meaning(model, reader, lookup)

    return encode
