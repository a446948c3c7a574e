"""Putting parts into files and taking them out, as a guest."""

import json
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field

from omni_memory.clients.parts import Part, Script
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import describe
from omni_memory.workspace.files import read_state, write_atomic

MAX_FILE = 10_000_000
BOM = "\ufeff"
#: In the notes of what was found empty: the file itself, and under a key of their own, folders.
_FILE, _FOLDERS = "file", "folders"


@dataclass
class Change:
    path: str
    #: created, updated, removed or unchanged.
    action: str


@dataclass
class Outcome:
    """What a set-up command did or, in a dry run, would do."""

    dry_run: bool = False
    clients: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    #: What is left for the user to do or know.
    notes: list[str] = field(default_factory=list)
    #: Files that were left alone because they could not be changed safely.
    faults: list[str] = field(default_factory=list)


def apply(
    checkout: Checkout,
    outcome: Outcome,
    *,
    add: Sequence[Part] = (),
    remove: Sequence[Part] = (),
    start: str | None = None,
) -> None:
    """Change each file once. A file that cannot be read is reported, and the others go ahead.

    Paths are reported from `start`, by default the checkout's root.
    """
    ledger_path = checkout.in_store("found-empty.json")
    ledger = read_state(ledger_path)
    before, folders = dict(ledger), set(ledger.get(_FOLDERS, ()))
    for path in dict.fromkeys(part.path for part in (*add, *remove)):
        adding = [part for part in add if part.path == path]
        removing = [part for part in reversed(remove) if part.path == path]
        empty = set(ledger.get(path, ()))
        try:
            folders.update(_empty_folder_above(path) if adding else ())
            action = _change(checkout, path, adding, removing, empty, outcome.dry_run)
            if action == "removed" and not outcome.dry_run:
                _remove_folders_above(path, {*folders, os.path.expanduser("~")})
        except (ValueError, OSError) as error:
            why = describe(error) if isinstance(error, OSError) else str(error)
            outcome.faults.append(f"{shown(start or checkout.root, path)} was left alone: {why}")
            continue
        if adding or action != "unchanged":
            outcome.changes.append(Change(shown(start or checkout.root, path), action))
        if empty and adding:
            ledger[path] = sorted(empty)
        elif action != "unchanged":
            ledger.pop(path, None)
    ledger |= {_FOLDERS: sorted(folders)} if folders else {}
    if ledger != before and not outcome.dry_run:
        checkout.prepare()
        write_atomic(ledger_path, json.dumps(ledger))


def read(path: str) -> str:
    """Return a file's text, or none if it is missing. Bytes that are not UTF-8 survive a write."""
    if not os.path.isfile(path):
        return ""
    if os.path.getsize(path) > MAX_FILE:
        raise ValueError(f"it is over {MAX_FILE:,} bytes")
    with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
        text = file.read()
    if "\0" in text:
        raise ValueError("it is not UTF-8 text")
    return text


def holds(part: Part) -> bool:
    """Whether the part's file has it, in any version."""
    try:
        text = read(part.path).removeprefix(BOM)
        return part.remove(text, set()) != text
    except (ValueError, OSError):
        return False


def inside(folder: str, path: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def shown(root: str, path: str) -> str:
    if inside(root, path):
        path = os.path.relpath(path, root).replace(os.sep, "/")
    return os.fsencode(path).decode(errors="replace")


def _change(
    checkout: Checkout,
    path: str,
    adding: list[Part],
    removing: list[Part],
    empty: set[str],
    dry_run: bool,
) -> str:
    target = os.path.realpath(path)
    existed, old = os.path.exists(target), read(target)
    text = old.removeprefix(BOM)
    for part in removing:
        text = part.remove(text, empty)
    for part in adding:
        text = part.add(text, empty)
    new = BOM + text if old.startswith(BOM) else text
    if new == old:
        return "unchanged"
    _refuse_stray_link(checkout, path, target)
    if existed and not old:
        empty.add(_FILE)
    if not new and _FILE not in empty:
        if not dry_run:
            os.unlink(target)
        return "removed"
    if not dry_run:
        runs = any(isinstance(part, Script) for part in adding)
        mode = stat.S_IMODE(os.stat(target).st_mode) if existed else 0o777 if runs else 0o666
        os.makedirs(os.path.dirname(target), exist_ok=True)
        write_atomic(target, new.encode(errors="surrogateescape"), mode=mode)
        if existed:
            os.chmod(target, mode)
    return "updated" if existed else "created"


def _empty_folder_above(path: str) -> list[str]:
    folder = os.path.dirname(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return [] if os.listdir(folder) else [folder]


def _remove_folders_above(path: str, kept: set[str]) -> None:
    folder = os.path.dirname(path)
    while folder not in kept and not os.path.islink(folder) and not os.listdir(folder):
        os.rmdir(folder)
        folder = os.path.dirname(folder)


def _refuse_stray_link(checkout: Checkout, path: str, target: str) -> None:
    """A repository can ship a link, and must not steer a write out of its own files by it."""
    git_dir = os.path.join(checkout.root, ".git")
    shipped = inside(checkout.root, path) and not inside(git_dir, path)
    if shipped and (not inside(checkout.root, target) or inside(git_dir, target)):
        raise ValueError("it is a link that leads out of the working tree")
