"""Writing Markdown in which stored text stays text."""

import re
from collections.abc import Iterable, Sequence

from omni_memory.workspace.text import one_line

_ACTIVE = r"[\\`*\[\]<>|#~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
_CODE_SPAN = r"(?<![`\\])(`[^`|<#]{1,200}`)(?!`)"


def escaped(text: str) -> str:
    """Put text on one line with no link, image, tag or emphasis. Plain code spans are kept."""
    parts = re.split(_CODE_SPAN, one_line(text))
    return "".join(p if n % 2 else re.sub(_ACTIVE, r"\\\g<0>", p) for n, p in enumerate(parts))


def code(text: str) -> str:
    line = one_line(text)
    if "`" not in line:
        return f"`{line}`"
    ticks = "`" * (_longest_ticks(line) + 1)
    return f"{ticks} {line} {ticks}"


def fenced(text: str, language: str) -> str:
    fence = "`" * max(_longest_ticks(text) + 1, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([escaped(str(c)) for c in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
