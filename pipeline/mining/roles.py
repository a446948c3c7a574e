"""What a file is for, judged by its path."""

import re
from functools import lru_cache

_SOURCE = re.compile(
    r"\.(py[ix]?|[cm]?[jt]sx?|go|rs|java|kts?|[ch](c|h|pp|xx)?|cs|rb|php|swift|(ba|z)?sh|scala|lua"
    r"|exs?|erl|hs|mli?|clj[sc]?|dart|zig|nim|jl|r|p[lm]|mm?|fs|groovy|vue|svelte|sql|proto|tf|cu"
    r"|el|vim|ps1|sol|f90)$"
)
TEST = (
    r"(^|/)(tests?|testing|testsuite|__tests__|specs?|testdata|fixtures|e2e|bench(es|marks?)?|[\w-]+[_-]tests?"
    r"|\w+\.tests?)/|(^|/)(test[_-][^/]*|conftest\.py|tests?\.\w+)$|[._-](tests?|spec|bench)\.\w+$"
)
_TEST_CLASS = re.compile(r"[a-z]Tests?\.\w+$")
_SAMPLE = re.compile(r"(^|/)(docs?|documentation|website|_?examples?|samples?|demos?)/")
_PACKAGE_PATH = re.compile(r"(^|/)src/main/")
_PROSE = re.compile(
    r"\.(mdx?|mdc|markdown|rst|adoc|txt|po|svg|png|jpe?g|gif|ico|pdf)$|(^|/)\.(mailmap|changeset/|github/issue_t)"
    r"|(^|/)(authors|changes|changelog|news|history|licen[cs]e|readme|todo|contributors)\b[^.]*$"
)
_LOCK = re.compile(r"(\.lock|-lock\.\w+|\.lockb|go\.sum|\.snap)$")
_LISTS = re.compile(r"(requirements[^/]*|constraints|cmakelists)\.txt$")


def is_test(path: str, symbol: str | None) -> bool:
    """Whether code is a test, in a file of tests or, as in Rust, in a module beside its subject."""
    return role(path) == "test" or bool(
        re.match(r"tests?\b|test_", symbol or "") and path.endswith(".rs")
    )


@lru_cache(maxsize=50_000)
def role(path: str) -> str:
    """Return `source`, `test`, `docs` (with examples), `config`, or `derived` for lock files."""
    lower = path.lower()
    if _LOCK.search(lower):
        return "derived"
    is_code = bool(_SOURCE.search(lower))
    if not is_code and _PROSE.search(lower) and not _LISTS.search(lower):
        return "docs"
    if is_code and _PACKAGE_PATH.search(lower):  # a folder there is a package, such as com/example
        return "source"
    if re.search(TEST, lower) or _TEST_CLASS.search(path):
        return "test"
    if _SAMPLE.search(lower):
        return "docs"
    return "source" if is_code else "config"
