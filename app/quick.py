"""`query` without click, which alone would take up its time."""

from __future__ import annotations

import json
import os
import sys

from omni_memory.query.reader import FAR_BEHIND, Reader
from omni_memory.query.slices import relevant
from omni_memory.schemas.memory import MAX_TEXT
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError, describe
from omni_memory.workspace.usage import log_shown


def try_query(path: str, args: list[str]) -> None:
    """Answer a plain call and exit. Anything else, errors too, is left to click."""
    if (parsed := _parse(args)) is None:
        return
    query, files, as_json = parsed
    try:
        reader = Reader(checkout := Checkout(path))
        if not reader.published or reader.behind >= FAR_BEHIND:
            return
        from omni_memory.query.nearness import in_hand

        found = relevant(reader, query, in_hand(checkout, files))
    except (OmniError, OSError):
        return
    log_shown(checkout, (memory.id for memory in found.memories), len(found.text), via="query")
    text = json.dumps(found.to_dict(), ensure_ascii=False) if as_json else found.text
    try:
        print(text, end="\n" if text else "", flush=True)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"omni-memory: {describe(error)}", file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # all is written, and an orderly exit would take a tenth of the time allowed


def _parse(args: list[str]) -> tuple[str, list[str], bool] | None:
    words: list[str] = []
    files, as_json = [], False
    rest = iter(args)
    for arg in rest:
        if arg == "--":
            words += rest
        elif arg == "--json":
            as_json = True
        elif arg == "--file" and (file := next(rest, None)):
            files.append(file)
        elif arg.startswith("-"):
            return None
        else:
            words.append(arg)
    query = " ".join(words)
    return (query, files, as_json) if len(query) <= MAX_TEXT and query != "-" else None
