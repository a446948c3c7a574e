"""The code graph, as `parse` and `link` write it."""

from omni_memory.schemas.tables.table import FLAG, INT, TEXT, Table, columns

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
    columns(
        path=TEXT,
        symbol=TEXT,
        kind=TEXT,
        line=INT,
        end_line=INT,
        fingerprint=TEXT,
        body=TEXT,
        signature=TEXT,
        public=FLAG,
    ),
)
EDGES = Table(
    "edges",
    "worktree",
    "path",
    "Calls, imports and inheritance. A null symbol is the file itself.",
    columns(path=TEXT, symbol=TEXT, to_path=TEXT, to_symbol=TEXT, kind=TEXT, guess=FLAG),
)
ROUTES = Table(
    "routes",
    "worktree",
    "path",
    "HTTP routes and CLI entry points, each with its handler.",
    columns(path=TEXT, line=INT, kind=TEXT, method=TEXT, name=TEXT, to_path=TEXT, to_symbol=TEXT),
)
