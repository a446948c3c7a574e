"""Turning a message or comment, with its code samples and asides, into whole sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from omni_memory.pipeline import noise
from omni_memory.pipeline.mining.cues import finished, lowered, word_count
from omni_memory.pipeline.mining.layout import Block, blocks, plain
from omni_memory.pipeline.prose import sentences

#: A code sample up to this long is kept inside the sentence that introduces it.
_INLINE = 130
_ERROR_LINE = r"^\W*(?:E +)?((?:[\w.]*(?:Error|Exception|Warning)|error|panic)\b.{0,20}: .{5,})"
_POINTS_AHEAD = (
    r"\b(?:following|follows|like|such as|e\.g|examples?|instance|below|consider|here|this|these"
    r"|before|after)\b[^,]*$"
    r"|\b(?:as|with|is|are|was|be|of|to|in|from|by|see|that|\w+ing|do|use|write|run|get)\W*$"
)
_POINTS_BACK = (
    r"^(?:this|that|these|those|it|they|which|so|but|however|instead|now|here|then|and|or|because"
    r"|otherwise|therefore|thus|hence|also|both|in th\w+ case|for (?:example|instance)"
    r"|the (?:former|latter|first|second|third|other)|another|finally|similarly)\b"
)
_POINTS_OUT = (
    r"(?:^|\b(?:see(?: \w+){0,2}|as|the|described|mentioned|shown|explained|discussed|examples?"
    r"|comments?|notes?|output|reasons?) )(?:above|below)\b"
    r"|\b(?:see|in) the (?:linked |related )?(?:issue|ticket|pr|discussion)\b"
    r"|\b(?:i (?:don't|do not) (?:know|understand)|not sure|no idea|seems to work)\b"
    r"|^(?:what the|wtf|kinda|whoops|hopefully|ugh|meh)\b"
    r"|\b(?:upcoming|later|future|subsequent|following|next) (?:commits?|patch|changes?|pr)\b"
    r"|\bin a follow[- ]?up\b|\bditto\b|^… |^let's (?:see|look|take)"
    r"|\b(?:same reasons?|similarly|same) as\b.*\b(?:above|below)\b|\bprevious commit\b"
)
_CREDIT = (
    r"\b(?:licen[cs]ed|^this \w+ is inspired by|original work|courtesy of|credits? (?:to|goes))\b"
)
_REFERENCE = r"https?://\S+|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|(?:\b[\w/.-]{1,60})?#\d+|\bgh-\d+"
_SIGNPOST = (
    r"^\W*(?:see|refs?|references?|related|relates|fix(?:e[sd])?|close[sd]?|resolve[sd]?|cf|via|per"
    r"|more (?:info|details)|for (?:more|details|context)|reported|discussed|based on|part of)\b"
)


class Passage(NamedTuple):
    """A paragraph or list item. An item's `lead` is the sentence that introduces its list."""

    sentences: list[str]
    lead: str = ""
    item: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def passages(text: str, aside: str = "(?!)") -> list[Passage]:
    """Return the sentences that state something, by paragraph. `aside` matches others to drop.

    A sentence that leans on one which was left out goes with it.
    """
    found, broken, lead = [], False, ""
    for block, said, leads in _paragraphs(text):
        kept = []
        for sentence, whole in said:
            lower = lowered(sentence)
            if _is_signpost(lower):
                continue
            broken = not whole or (broken and leans(sentence)) or _is_noise(sentence, lower, aside)
            if not broken:
                kept.append(finished(sentence))
        lead = lead if block.role == "item" else ""
        next_lead = kept.pop()[:-1] + ":" if leads and kept and not broken else lead
        if kept:
            found.append(Passage(kept, lead, block.role == "item"))
        lead = next_lead
    return found


def flattened(found: list[Passage]) -> list[str]:
    """Return all the sentences, with each list's lead once."""
    said, lead = [], ""
    for passage in found:
        opening = f"{passage.lead} " if passage.lead and passage.lead != lead else ""
        said += [opening + passage.sentences[0], *passage.sentences[1:]]
        lead = passage.lead
    return said


def leans(sentence: str) -> bool:
    """Whether a sentence starts by pointing at the one before it."""
    return bool(re.search(_POINTS_BACK, sentence.lower()))


def _is_noise(sentence: str, lower: str, aside: str) -> bool:
    if re.search(aside, lower) or re.search(f"{_POINTS_OUT}|{_CREDIT}", lower):
        return True
    return noise.rejection(sentence) not in (None, noise.TOO_SHORT)


def _is_signpost(lower: str) -> bool:
    rest, references = re.subn(_REFERENCE, "", lower)
    least = 1 if not references else 10 if re.search(_SIGNPOST, lower) else 4
    return word_count(rest) < least


def _paragraphs(text: str) -> Iterator[tuple[Block, list[tuple[str, bool]], bool]]:
    """Yield each block's sentences, with whether each is whole, and whether a list follows it."""
    found = blocks(text)
    unended = False
    for block, after in zip(found, [*found[1:], Block("end", [])], strict=False):
        if block.role == "code" or not (said := sentences(plain(block.text))):
            continue
        if unended and block.role == "prose" and re.match(r"[a-z]+\b(?![_.(])", said[0]):
            said[0] = "… " + said[0]  # the end of a sentence that a code sample cut in two
        last, whole, colon = said[-1], True, said[-1].endswith(":")
        leads = colon and after.role == "item" and block.role == "prose"
        unended = colon or (after.role == "code" and not re.search(r"[.!?]\W?$", last))
        if colon and after.role == "code" and (sample := _sample(after.lines)):
            last = f"{last.rstrip(':.')}: `{sample}`"
        elif unended and not leads:
            whole = word_count(last) > 5 and not re.search(_POINTS_AHEAD, lowered(last))
        yield block, [*((sentence, True) for sentence in said[:-1]), (last, whole)], leads


def _sample(lines: list[str]) -> str | None:
    """Return a one-line sample, or the error in a longer one."""
    lines = [line for line in lines if not line.startswith(".. ")]
    errors = [found[1] for line in lines if (found := re.search(_ERROR_LINE, line[:300]))]
    line = errors[-1] if errors else lines[0] if len(lines) == 1 else ""
    line = " ".join(line.replace("`", "").split())
    return line if 0 < len(line) <= _INLINE else None
