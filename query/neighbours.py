"""Whether a file calls, or is called by, the code that another agent holds.

The index is asked for the edges between the two, since a central file has thousands of others.
"""

from __future__ import annotations

import re

from tantivy import Occur, Query

from omni_memory.query.where import any_key, any_of
from omni_memory.schemas.index import key, place
from omni_memory.workspace.globs import is_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from omni_memory.query.code import Row
    from omni_memory.query.published import Part

    #: A path or glob, and the symbol within it if it is not held whole.
    Area = tuple[str, str | None]

#: What keeps a hook in time: the symbols read in each direction, and the patterns compiled.
_MAX_SYMBOLS, _MAX_PATTERNS = 12, 8
_MAX_PREFIX, _MAX_SUFFIX = 150, 15


def calls(part: Part, path: str, areas: Sequence[Area]) -> Iterator[Row]:
    """Yield calls and inheritance between `path` and other files, among them those in the areas."""
    for own, other, member in (("path", "to", "to"), ("to", "path", "place")):
        ends = any_key(part.schema, [key(own, path)]), _within(part, areas, other, member)
        for _, at in part.hits(Query.boolean_query([(Occur.Must, q) for q in ends]), _MAX_SYMBOLS):
            for edge in part.record(at).get("edges") or ():
                crosses = (edge["path"] == path) != (edge["to_path"] == path)
                if crosses and edge["kind"] != "import":
                    yield edge


def _within(part: Part, areas: Sequence[Area], whole: str, member: str) -> Query:
    keys, patterns = [], []
    for pattern, symbol in areas:
        if symbol:
            keys.append(key(member, place(pattern, symbol)))
            patterns.append(re.escape(f"{keys[-1]}."[:_MAX_PREFIX]) + ".*")
            continue
        keys.append(key(whole, pattern))
        if is_glob(pattern):
            first, *_, last = re.split(r"\*\*/|[*?]|\[.*", pattern)
            start = key(whole, first)[:_MAX_PREFIX]
            patterns.append(f"{re.escape(start)}.*{re.escape(last[-_MAX_SUFFIX:])}")
    wide = [Query.regex_query(part.schema, "keys", text) for text in patterns[-_MAX_PATTERNS:]]
    return any_of([any_key(part.schema, keys), *wide])
