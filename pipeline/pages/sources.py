"""Telling a project's own code from what only tests or shows it."""

#: A regular expression, for DuckDB, that matches the paths of tests, examples and scripts.
SIDE_CODE = (
    r"(^|/)(tests?|testing|testdata|__tests__|specs?|e2e|fixtures?|examples?|samples?|docs?"
    r"|scripts|bench|benches|benchmarks?|[\w-]+[-_.][Tt]ests?|Tests)/"
    r"|(^|/)(test_[^/]*|conftest\.py|[^/]*[._-](test|spec|bench)\.\w+|[^/]*Tests?\.\w+)$"
)
#: The project's own files; all of them where, say, everything lies under `scripts/`.
OWN_FILES = """SELECT path FROM parsed WHERE language IS NOT NULL
QUALIFY regexp_matches(path, $1) = bool_and(regexp_matches(path, $1)) OVER ()"""
