"""What the pages share: which files they are about, and how they stay short."""

from collections.abc import Collection, Iterable

from omni_memory.pipeline.mining.roles import TEST

#: A regular expression, for DuckDB, that matches the paths of tests, examples and scripts.
SIDE_CODE = rf"(?i:{TEST})|[a-z]Tests?\.\w+$|^(docs?|scripts|(.*/)?_?examples|samples|demos?)/"
#: The project's own files; all of them where, say, everything lies under `scripts/`.
OWN_FILES = """SELECT path FROM parsed WHERE language IS NOT NULL
QUALIFY regexp_matches(path, $1) = bool_and(regexp_matches(path, $1)) OVER ()"""


def share(totals: Collection[int], room: int) -> int:
    """Return the most that each section can show, where small ones leave room for the rest."""
    for done, total in enumerate(sorted(totals)):
        if total > (most := room // (len(totals) - done)):
            return most
        room -= total
    return max(totals, default=0)


def bullets(items: Iterable[str], total: int) -> str:
    """List the items, and say how many of the total they leave out."""
    lines = [f"- {item}" for item in items]
    return "\n".join(lines + [f"- … and {total - len(lines):,} more"] * (total > len(lines)))
