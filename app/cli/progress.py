"""One line of progress on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from omni_memory.jobs.report import Progress

_REDRAW_SECONDS = 0.1


@contextmanager
def progress() -> "Iterator[Progress | None]":
    if not sys.stderr.isatty():
        yield None
        return
    drawn = 0.0

    def draw(stage: str, done: int, total: int) -> None:
        nonlocal drawn
        if not total or time.monotonic() - drawn > _REDRAW_SECONDS:
            drawn = time.monotonic()
            _overwrite(f"{stage} {done:,}/{total:,}" if total else f"{stage}…")

    try:
        yield draw
    finally:
        _overwrite("")


def _overwrite(line: str) -> None:
    print(f"\r{line:<48}\r", end="", file=sys.stderr, flush=True)
