"""The full tier: a query as the local models read it, for `query.ranking` to weigh."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from math import sqrt

import numpy as np

from omni_memory.pipeline.encoders import Model, in_parallel, load
from omni_memory.pipeline.vectors import Floats, Vectors, unit
from omni_memory.query.question import Lookup
from omni_memory.query.reader import Reader
from omni_memory.query.scoring import MEANING_WEIGHT
from omni_memory.schemas.analysis import STOP_WORDS, stems, words

#: The share of the query's vector that comes from its rare words; the rest is its plain mean.
RARE_SHARE = 0.7
#: Token matching: how well a text answers each rare token of the query, and how well the query
#: accounts for the text's tokens, of which the first count most.
ANSWERED_WEIGHT = 2.6
ACCOUNTED_WEIGHT = 2.0
LEAD_DECAY = 0.93
#: What the cosine of the whole texts is still worth once their tokens have been matched.
REMAINING_WEIGHT = 0.2
CROSS_ENCODER_WEIGHT = 0.25

_QUERY_TOKENS = 96
_TEXT_TOKENS = 128
#: Memories too new to have a vector are embedded on the spot, up to this many.
_UNEMBEDDED = 16
#: With fewer texts than this, their mean says little about what a project's texts have in common.
_CROWD = 50
#: Where all texts are nearly the same, what is left of each is noise, and is not blown up.
_SHORTEST = 0.1
_UNRELATED = ("The river froze in March.", "Sort the list by its second key.")


class Meaning:
    def __init__(self, model: Model, reader: Reader, lookup: Lookup) -> None:
        self._model, self._text = model, lookup.question.text
        self._reranker = load(reader.settings["rerank_model"])
        encoding, tokens = model.tokens(self._text, _QUERY_TOKENS)
        self._weights = _token_weights(encoding.word_ids, encoding.offsets, len(tokens), lookup)
        self._tokens = unit(tokens)
        rare, plain = unit(self._weights @ tokens), unit(tokens.mean(axis=0))
        self._vector = unit(RARE_SHARE * rare + (1 - RARE_SHARE) * plain).astype(np.float32)
        #: `_products` has two rows: each published text against the query, and against the mean.
        self._vectors, self._mean, self._products = _scan(reader, self._vector)
        self._fresh: dict[str, Floats] = {}

    def nearest(self, limit: int) -> list[str]:
        if self._vectors is None:
            return []
        cosines = self._products[0]
        rows = np.argpartition(-cosines, min(limit, len(cosines)) - 1)[:limit]
        ranked = sorted((-cosines[row], self._vectors.text_hash(row)) for row in rows)
        return [text_hash for _, text_hash in ranked]

    def similarities(self, texts: Sequence[str]) -> list[tuple[float, float] | None]:
        rows = {text: self._vectors.row(text) if self._vectors else None for text in texts}
        self._read([text for text, row in rows.items() if row is None][:_UNEMBEDDED])
        products = (self._products_of(text, rows[text]) for text in texts)
        return [None if pair is None else self._alike(*pair.tolist()) for pair in products]

    def refinements(self, texts: Sequence[str]) -> list[float]:
        if reranker := self._reranker:
            logits = in_parallel(lambda text: reranker.judge(self._text, text), texts)
            return [CROSS_ENCODER_WEIGHT * logit for logit in logits]
        self._read(texts)
        replaced = [alike[0] if alike else 0 for alike in self.similarities(texts)]
        return [
            self._matched(self._fresh[text]) - (MEANING_WEIGHT - REMAINING_WEIGHT) * max(cosine, 0)
            for text, cosine in zip(texts, replaced, strict=True)
        ]

    def _read(self, texts: Sequence[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._fresh]
        read = in_parallel(lambda text: self._model.tokens(text, _TEXT_TOKENS)[1], new)
        self._fresh.update(zip(new, read, strict=True))

    def _products_of(self, text: str, row: int | None) -> Floats | None:
        if row is not None:
            return self._products[:, row]
        if (tokens := self._fresh.get(text)) is None:
            return None
        products: Floats = np.stack([self._vector, self._mean]) @ unit(tokens.mean(axis=0))
        return products

    def _alike(self, cosine: float, typical: float) -> tuple[float, float]:
        """Return the cosine, and the cosine once the mean is taken out of both text and query."""
        floor = _floor(self._model)
        plain = (cosine - floor) / (1 - floor)
        if len(self._products[0]) < _CROWD:
            return plain, plain
        size, shared = float(self._mean @ self._mean), float(self._vector @ self._mean)
        lengths = (1 - 2 * typical + size) * (1 - shared**2 / size)
        return plain, (cosine - typical * shared / size) / sqrt(max(lengths, _SHORTEST))

    def _matched(self, tokens: Floats) -> float:
        matches = self._tokens @ unit(tokens[1:-1] if len(tokens) > 2 else tokens).T
        answered = matches.max(axis=1) @ self._weights
        accounted = np.average(matches.max(axis=0), weights=LEAD_DECAY ** np.arange(len(matches.T)))
        return float(ANSWERED_WEIGHT * answered + ACCOUNTED_WEIGHT * accounted)


def _scan(reader: Reader, vector: Floats) -> tuple[Vectors | None, Floats, Floats]:
    """Return the published vectors, their mean, and their products with `vector` and that mean."""
    listing, folder = reader.publication.vectors(), reader.publication.folder("vectors")
    if listing and folder:
        with suppress(FileNotFoundError):  # a rebuild has just replaced them
            vectors = Vectors(folder, listing)
            mean = vectors.mean()
            return vectors, mean, vectors.products(np.stack([vector, mean]))
    return None, np.zeros_like(vector), np.empty((2, 0), np.float32)


def _token_weights(
    word_ids: Sequence[int | None], offsets: Sequence[tuple[int, int]], count: int, lookup: Lookup
) -> Floats:
    """Share each word's rarity among its tokens. The weights sum to 1."""
    members: dict[int, list[int]] = {}
    for n, word in enumerate(word_ids[: count - 1]):
        if word is not None:
            members.setdefault(word, []).append(n)
    weights, asked = np.zeros(count, np.float32), lookup.question.emphasis
    for tokens in members.values():
        last = words(lookup.question.text[offsets[tokens[0]][0] : offsets[tokens[-1]][1]])[-1:]
        if last and last[0] not in STOP_WORDS and (term := stems(last)[0]) in asked:
            weights[tokens] = lookup.rarity(term) / len(tokens)
    total = float(weights.sum())
    return weights / total if total else np.full(count, 1 / count, np.float32)


@cache
def _floor(model: Model) -> float:
    """Some models find all texts alike. Measuring from there lets one cut-off serve them all."""
    one, other = map(model.embed, _UNRELATED)
    return float(np.clip(one @ other, 0, 0.9))
