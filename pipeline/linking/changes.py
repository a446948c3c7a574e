"""Which files have to be linked again after some have changed."""

from collections.abc import Mapping

from omni_memory.pipeline.linking.code import (
    Code,
    content_cue,
    file_cue,
    folder_cue,
    folders_of,
    listing_cue,
    name_cue,
)
from omni_memory.pipeline.parsing.facts import NO_FACTS, Facts


def cues_of_change(code: Code, before: Mapping[str, str | None]) -> set[str] | None:
    """Return the cues, given each changed file's earlier outline, or None if one is lost."""
    cues = set()
    moved = {path for path, outline in before.items() if not outline or path not in code.outlines}
    for path in moved:
        stem = path.rpartition("/")[2].partition(".")[0]
        cues |= {file_cue(path), f"/{stem}", listing_cue(path.rpartition("/")[0])}
    if moved:
        earlier = code.outlines.keys() ^ moved
        cues.update(map(folder_cue, folders_of(earlier) ^ folders_of(code.outlines)))
    for path, outline in before.items():
        old = code.facts_of(outline) if outline else NO_FACTS
        if old is None:
            return None
        new = code.facts(path) if path in code.outlines else NO_FACTS
        cues |= _changed_names(old, new)
        if new is NO_FACTS or (old["package"], old["opens"]) != (new["package"], new["opens"]):
            cues.add(content_cue(path))
    return cues


def _changed_names(old: Facts, new: Facts) -> set[str]:
    return {
        name_cue(name)
        for one, other in ((old["names"], new["names"]), (old["bases"], new["bases"]))
        for name in one.keys() | other.keys()
        if one.get(name) != other.get(name)
    }
