"""Outlines of files. Grammars run in child processes, since some inputs crash or stall them."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

from omni_memory.pipeline.contents import MAX_FILE_BYTES
from omni_memory.pipeline.languages.rules import rules_for
from omni_memory.pipeline.parsing.outline import Outline, plain_outline

Key = TypeVar("Key", bound=Hashable)


def outlines(sources: Mapping[Key, tuple[str, bytes]], *, full: bool = False) -> dict[Key, Outline]:
    """Outline each (path, content). Comments and the facts for linking come only with `full`."""
    found: dict[Key, Outline] = {}
    jobs: dict[Key, tuple[str, bytes]] = {}
    for key, (path, content) in sources.items():
        rules = rules_for(path, content)
        if rules is None:
            found[key] = plain_outline(content)
        elif len(content) > MAX_FILE_BYTES:
            found[key] = plain_outline(content, "oversized")
        elif b"\0" in content[:8000]:
            found[key] = plain_outline(content, "binary")
        else:
            jobs[key] = rules.grammar, content
    if jobs:
        from omni_memory.pipeline.parsing.pool import parse_all

        found.update(zip(jobs, parse_all(list(jobs.values()), full), strict=True))
    return found
