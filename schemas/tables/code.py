"""The code graph, as `parse` and `link` write it."""

import pyarrow as pa

from omni_memory.schemas.tables.memories import MEMORY
from omni_memory.schemas.tables.table import FLAG, INT, TEXT, Table, columns, record

_SYMBOL = {
    "symbol": TEXT,
    "kind": TEXT,
    "line": INT,
    "end_line": INT,
    "fingerprint": TEXT,
    "body": TEXT,
    "signature": TEXT,
    "public": FLAG,
}

OUTLINES = Table(
    "outlines",
    "shared",
    "id",
    "Each blob as one grammar reads it. `facts` and `uses` are the JSON from which `link` works.",
    columns(
        id=TEXT,
        blob=TEXT,
        fingerprint=TEXT,
        skipped=TEXT,
        symbols=pa.list_(record(**_SYMBOL)),
        facts=TEXT,
        uses=TEXT,
    ),
)
PARSED = Table(
    "parsed",
    "worktree",
    "path",
    "Each file that was read, with its normalised fingerprint and why it has no symbols, if so.",
    columns(path=TEXT, blob=TEXT, language=TEXT, outline=TEXT, fingerprint=TEXT, skipped=TEXT),
)
COMMENTS = Table(
    "comments",
    "shared",
    "blob",
    "Runs of comments and docstrings, without markers. `code` is the line that they describe.",
    columns(blob=TEXT, line=INT, symbol=TEXT, text=TEXT, docstring=FLAG, code=TEXT),
)
SYMBOLS = Table(
    "symbols",
    "worktree",
    "path",
    "Qualified definitions. `fingerprint` covers the normalised syntax, `body` that less the name.",
    columns(path=TEXT, **_SYMBOL),
)
EDGES = Table(
    "edges",
    "worktree",
    "path",
    "Calls, imports and inheritance. A null symbol is the file itself; `line` is the first use.",
    columns(path=TEXT, symbol=TEXT, to_path=TEXT, to_symbol=TEXT, kind=TEXT, guess=FLAG, line=INT),
)
LINKED = Table(
    "linked",
    "worktree",
    "path",
    "Each file as it was last linked, with the names and paths on which its edges depend.",
    columns(path=TEXT, outline=TEXT, cues=pa.list_(TEXT)),
)
DECLARED_ROUTES = Table(
    "declared_routes",
    "worktree",
    "path",
    "Routes as their files declare them, and the mounts that put one router under another.",
    columns(
        path=TEXT,
        line=INT,
        kind=TEXT,
        method=TEXT,
        prefix=TEXT,
        name=TEXT,
        to_path=TEXT,
        to_symbol=TEXT,
        router=TEXT,
    ),
)
ROUTES = Table(
    "routes",
    "worktree",
    "path",
    "HTTP routes and CLI entry points, each with its handler.",
    columns(path=TEXT, line=INT, kind=TEXT, method=TEXT, name=TEXT, to_path=TEXT, to_symbol=TEXT),
)
FLOWS = Table("flows", "worktree", "id", "What each route or command goes on to call.", MEMORY)
