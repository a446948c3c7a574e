"""What `Project` returns, as JSON: the same for the CLI, MCP and the dashboard."""

import json
from dataclasses import asdict, is_dataclass
from typing import Any


def to_json(result: object) -> str:
    """Write a result: plain data, dataclasses, and records that have `to_dict`."""

    def plain(value: Any) -> Any:
        if hasattr(value, "to_dict"):
            return value.to_dict()
        if is_dataclass(value) and not isinstance(value, type):
            return asdict(value)
        raise TypeError(f"{type(value).__name__} has no JSON form")

    return json.dumps(result, default=plain, ensure_ascii=False)
