"""Telling a project's own code from what only tests or shows it."""

#: A regular expression, for DuckDB, that matches the paths of tests, examples and benchmarks.
SIDE_CODE = (
    r"(^|/)(tests?|testing|testdata|__tests__|specs?|e2e|fixtures?|examples?|samples?|docs?"
    r"|bench|benches|benchmarks?|[\w-]+[-_.][Tt]ests?|Tests)/"
    r"|(^|/)(test_[^/]*|conftest\.py|[^/]*[._-](test|spec|bench)\.\w+|[^/]*Tests?\.\w+)$"
)
