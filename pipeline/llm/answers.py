"""Reading a model's or an agent's answer, and checking each fact against its source."""

import json
import re
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from omni_memory.pipeline.chats.wording import DANGLING, has
from omni_memory.pipeline.llm.passages import Passage
from omni_memory.pipeline.llm.tasks import FACT_KINDS
from omni_memory.pipeline.noise import rejection
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import one_line, shorten

MAX_ANSWER = 2_000_000
MAX_FACTS = 500
_MAX_TEXT = 2000
_MIN_QUOTE = 12
#: How many places in an answer are tried as the start of its JSON.
_MAX_STARTS = 100
_LISTS = ("facts", "memories")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"


class BrokenAnswer(OmniError):
    pass


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value or []


def _as_line(value: object) -> object:
    return (
        one_line(redact(value.encode(errors="replace").decode()))
        if isinstance(value, str)
        else value
    )


Line = Annotated[str, BeforeValidator(_as_line)]
Names = Annotated[list[Line], BeforeValidator(_as_list), Field(max_length=50)]


class Fact(BaseModel):
    text: Line = Field(min_length=1, max_length=_MAX_TEXT)
    quote: Line = Field(validation_alias=AliasChoices("quote", "evidence"), max_length=_MAX_TEXT)
    kind: Line = "fact"
    passage: Line = Field("", validation_alias=AliasChoices("passage", "source"))
    files: Names = []
    symbols: Names = []


def listed(answer: str, names: Sequence[str] = _LISTS) -> list[Any]:
    """Return the list in an answer's JSON, whatever talk surrounds that. Half of one is none."""
    if len(answer) > MAX_ANSWER:
        raise BrokenAnswer(f"it is over {MAX_ANSWER:,} characters long")
    text = answer.rpartition("</think>")[2].strip().removeprefix("\ufeff")
    whole = re.sub(r"^```\w*|```$", "", text).strip()
    decoder = json.JSONDecoder(strict=False)
    starts = (found.start() for found in re.finditer(r'\{\s*"', whole))
    for start in (0, *islice(starts, _MAX_STARTS)):
        try:
            value, end = decoder.raw_decode(whole, start)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            lists = (v for k, v in value.items() if k.lower() in names and isinstance(v, list))
            value = next(lists, None)
            if value is not None:
                return value
        elif isinstance(value, list) and (start, end) == (0, len(whole)):
            return value
    shown = shorten(redact(text[:2000]), 60) or "nothing"
    raise BrokenAnswer(f'it holds no whole JSON object with a list "{names[0]}": {shown}')


def parse(items: list[Any]) -> tuple[list[Fact], list[str]]:
    """Return the facts that have the right shape, and what is wrong with each of the others."""
    facts, faults = [], []
    for n, item in enumerate(items[:MAX_FACTS], 1):
        given = item if not isinstance(item, dict) else {k.lower(): v for k, v in item.items() if v}
        try:
            facts.append(Fact.model_validate(given))
        except ValidationError as error:
            fault = error.errors()[0]
            faults.append(f"fact {n}: {'.'.join(map(str, fault['loc']))} {fault['msg'].lower()}")
    if len(items) > MAX_FACTS:
        faults.append(f"all after fact {MAX_FACTS}: one answer holds no more")
    return facts, faults


def source_of(fact: Fact, passages: Sequence[Passage]) -> Passage | None:
    """Return the passage that really holds the fact's quote, whichever one it claims."""
    quote = _comparable(fact.quote).strip(".,;:…")
    claimed = sorted(passages, key=lambda passage: passage.id != fact.passage)
    holding = (passage for passage in claimed if quote in _comparable(passage.text))
    return next(holding, None) if len(quote.encode()) >= _MIN_QUOTE else None


def fault(fact: Fact, source: Passage) -> str | None:
    """Say why a fact whose quote was found should still not be kept."""
    if fact.kind.lower() not in FACT_KINDS:
        return f"its kind must be one of {', '.join(FACT_KINDS)}"
    said = f"{source.text} {source.ref} {' '.join(source.files)}".lower()
    spelled = {str(n) for n, word in enumerate(_NUMBER_WORDS.split()) if word in said}
    if invented := _numbers(fact.text) - _numbers(said) - spelled:
        return f"the number {min(invented)} is not in its source"
    if has(DANGLING, fact.text) and not has(r"^it is \w+ to\b", fact.text):
        return "it does not read on its own"
    return rejection(fact.text, fact.kind.lower())


def quoted_by_user(fact: Fact, source: Passage) -> bool:
    turns = re.split(r"(?m)^(?=(?:User|Assistant|Ran|Error): )", source.text)
    quote = _comparable(fact.quote).strip(".,;:…")
    return any(turn.startswith("User") and quote in _comparable(turn) for turn in turns)


def _comparable(text: str) -> str:
    """Drop what differs when prose is copied out of a comment: marks, wrapping, quotes and case."""
    return re.sub(r"[\s#*/`\"'“”‘’]+", "", text.casefold())


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+", re.sub(r"(?<=\d)[,_](?=\d{3})", "", text)))
