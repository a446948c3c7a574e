"""Telling a project's own code from what only tests or shows it."""

from omni_memory.pipeline.mining.roles import TEST

#: A regular expression, for DuckDB, that matches the paths of tests, examples and scripts.
SIDE_CODE = rf"(?i:{TEST})|[a-z]Tests?\.\w+$|^(docs?|scripts|(.*/)?_?examples|samples|demos?)/"
#: The project's own files; all of them where, say, everything lies under `scripts/`.
OWN_FILES = """SELECT path FROM parsed WHERE language IS NOT NULL
QUALIFY regexp_matches(path, $1) = bool_and(regexp_matches(path, $1)) OVER ()"""
