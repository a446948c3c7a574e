"""Reading the files that `import` takes."""

import json
from pathlib import Path
from typing import Any

from omni_memory.workspace.checkout import Checkout


def read_records(path: str, checkout: Checkout | None) -> tuple[list[dict[str, Any]], list[str]]:
    lines = Path(path).read_bytes().decode("utf-8-sig").split("\n")
    return [json.loads(line) for line in lines if line.strip()], []
