"""Cutting a document into passages that are short enough to serve and that read on their own."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from omni_memory.pipeline.documents.readers import Block
from omni_memory.pipeline.prose import sentences
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import shorten

#: Three passages fit in a slice of the default budget.
MAX_PASSAGE = 600
_MAX_HEADING = 80
#: A shorter paragraph shares its passage with the next.
_SHORT = 200
#: Sentences are looked for in this much text at a time, so that a huge paragraph stays cheap.
_STRETCH = 20_000


class Passage(NamedTuple):
    text: str
    #: The page, or the headings above it.
    where: str | None


def passages(blocks: Iterable[Block]) -> Iterator[Passage]:
    """No passage spans two headings or pages, and each starts with its nearest heading."""
    for (trail, page), group in groupby(_placed(blocks), key=lambda placed: placed[0]):
        where = f"page {page}" if page else " > ".join(trail) or None
        lead = f"{trail[-1].rstrip(':')}: " if trail else ""
        whole = redact("\n\n\f".join(text for _, text in group))  # a key may span paragraphs
        for text in _packed(whole.split("\n\n\f")):
            if any(map(str.isalnum, text)):
                yield Passage(lead + text, where)


def _placed(blocks: Iterable[Block]) -> Iterator[tuple[tuple[tuple[str, ...], int | None], str]]:
    headings: dict[int, str] = {}
    for block in blocks:
        if block.level:
            headings = {level: text for level, text in headings.items() if level < block.level}
            headings[block.level] = shorten(redact(block.text), _MAX_HEADING)
        else:
            yield (tuple(headings.values()), block.page), block.text


def _packed(paragraphs: Iterable[str]) -> Iterator[str]:
    """Keep paragraphs apart where they can stand alone, so that an edit changes few passages."""
    held = ""
    for paragraph in paragraphs:
        joint = "\n"
        if len(held) >= _SHORT and not held.endswith(":"):
            yield held
            held = ""
        for piece in _pieces(paragraph):
            if held and len(held) + 1 + len(piece) > MAX_PASSAGE:
                yield held
                held = ""
            held, joint = held + joint + piece if held else piece, " "
    yield held


def _pieces(paragraph: str) -> Iterator[str]:
    if len(paragraph) <= MAX_PASSAGE:
        yield paragraph
        return
    start = 0
    while start < len(paragraph):
        end = start + _STRETCH
        if end < len(paragraph) and (space := paragraph.rfind(" ", start + 1, end)) > 0:
            end = space
        for sentence in sentences(paragraph[start:end]):
            long = len(sentence) > MAX_PASSAGE
            yield from (
                textwrap.wrap(sentence, MAX_PASSAGE, break_on_hyphens=False) if long else [sentence]
            )
        start = end
