"""Reading package manifests. One that is malformed says nothing, as its tools would not run."""

import json
import re
import tomllib
from functools import lru_cache
from typing import Any

_JSON_EXTRAS = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")


@lru_cache(maxsize=512)
def read_json(text: str) -> Any:
    """Read JSON that may have comments and trailing commas, as `tsconfig.json` does."""
    try:
        return json.loads(_TRAILING_COMMA.sub("", _JSON_EXTRAS.sub(r"\1", text)))
    except (ValueError, RecursionError):
        return None


@lru_cache(maxsize=512)
def read_toml(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def table_at(data: Any, *path: str) -> dict[str, Any]:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def text_at(data: Any, *path: str) -> str:
    value = table_at(data, *path[:-1]).get(path[-1])
    return value if isinstance(value, str) else ""
