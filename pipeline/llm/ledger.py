"""What has been read by a model or an agent, and which memories came of it. It holds no text."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_state, write_atomic
from omni_memory.workspace.locks import Lock

FOLDER = "llm"


@dataclass
class Ledger:
    #: For each passage that was read, by its content's hash, the ids of its memories.
    read: dict[str, list[str]] = field(default_factory=dict)
    #: Passages that the filter has passed, and that wait for the strong model.
    promising: list[str] = field(default_factory=list)
    #: For a passage whose replies were broken: the day, and how many there were on it.
    broken: dict[str, tuple[str, int]] = field(default_factory=dict)
    #: What is wholly read. A chat: the positions of its last event that was, and of the next.
    chats: dict[str, tuple[int, int]] = field(default_factory=dict)
    commits: list[str] = field(default_factory=list)
    #: A file: its blob, and its passages.
    files: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    #: The passages that `build --prompt` printed last, each with where to find it again.
    offered: dict[str, list[Any]] = field(default_factory=dict)


def lock(checkout: Checkout, timeout: float | None = None) -> Lock:
    """Hold this from `load` to the last `save`, so that no passage is paid for twice."""
    checkout.prepare()
    return Lock(checkout.in_store("llm.lock"), timeout)


def load(checkout: Checkout) -> Ledger:
    fields = read_state(_path(checkout))
    return Ledger(**{k: v for k, v in fields.items() if k in Ledger.__dataclass_fields__})


def save(checkout: Checkout, ledger: Ledger) -> None:
    os.makedirs(checkout.in_store(FOLDER), mode=0o700, exist_ok=True)
    write_atomic(_path(checkout), json.dumps(vars(ledger)), sync=True)


def _path(checkout: Checkout) -> str:
    return checkout.in_store(FOLDER, "ledger.json")
