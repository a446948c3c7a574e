"""Any result of `Project` as indented lines, which cost a model far fewer tokens than its JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass

from omni_memory.api.briefs import short_line
from omni_memory.jobs.report import Report
from omni_memory.query.lines import inert
from omni_memory.schemas.memory import Memory

_MAX_ITEMS = 30


def outline(result: object) -> tuple[list[Memory], list[str]]:
    """Return the memories in a result, and its lines. What is empty is left out."""
    memories: list[Memory] = []
    return memories, list(_lines(result, memories))


def _lines(value: object, memories: list[Memory]) -> Iterator[str]:
    if isinstance(value, Memory):
        memories.append(value)
        yield short_line(value)
    elif isinstance(value, Report):
        yield f"{value.job} finished in {value.seconds:.1f} s."
        notes = [*(note for stage in value.stages for note in stage.notes), *value.notes]
        yield from _lines([*notes, value.details], memories)
    elif isinstance(value, list | tuple):
        for item in value[:_MAX_ITEMS]:
            lines = list(_lines(item, memories))
            yield from lines[:1] + [f"  {line}" for line in lines[1:]]
        if len(value) > _MAX_ITEMS:
            yield f"{len(value) - _MAX_ITEMS:,} more left out."
    elif isinstance(value, Mapping) or is_dataclass(value):
        yield from _fields(value if isinstance(value, Mapping) else vars(value), memories)
    elif value is not None and value != "":
        yield inert(f"{value:.2f}" if isinstance(value, float) else str(value))


def _fields(fields: Mapping[str, object], memories: list[Memory]) -> Iterator[str]:
    """Plain values share the first line, and each of the others has its own."""
    plain = {k: v for k, v in fields.items() if isinstance(v, str | int | float) and v != ""}
    if plain:
        yield ", ".join(f"{inert(str(k))}: {next(_lines(v, memories))}" for k, v in plain.items())
    for name, value in fields.items():
        lines = [] if name in plain else list(_lines(value, memories))
        if isinstance(value, Memory):
            yield from lines
        elif len(lines) == 1:
            yield f"{inert(str(name))}: {lines[0]}"
        elif lines:
            yield from [f"{inert(str(name))}:", *(f"  {line}" for line in lines)]
