"""Reading the files that `import` takes: JSON Lines, OMEGA's export and Markdown notes."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from omni_memory.jobs.reading import open_reader
from omni_memory.pipeline.formats import jsonlines, omega
from omni_memory.workspace.branches import refs
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError

MAX_IMPORT_BYTES = 500_000_000
MAX_MARKDOWN_BYTES = 10_000_000
STDIN = "-"
_MARKDOWN = (".md", ".markdown", ".mdc", ".mdx")
_CHUNK = 1 << 20

#: Records that are not yet checked, each after the place where it stands.
Records = Iterable[tuple[str, object]]


def read_records(path: str, checkout: Checkout | None) -> tuple[Records, list[str]]:
    """Return a file's records for a project or, with no checkout, for global memory; and notes."""
    if os.path.isdir(path):
        names = sorted(name for name in os.listdir(path) if name.lower().endswith(_MARKDOWN))
        if not names:
            raise OmniError(f"{path} is a folder with no Markdown notes; name a file")
        return [
            r for name in names for r in read_records(os.path.join(path, name), checkout)[0]
        ], []
    name = "stdin" if path == STDIN else os.path.basename(path)
    is_markdown = name.lower().endswith(_MARKDOWN)
    text = _text(path, name, MAX_MARKDOWN_BYTES if is_markdown else MAX_IMPORT_BYTES)
    if is_markdown:
        from omni_memory.pipeline.formats.markdown import notes

        return _anchored(notes(text, name), checkout), []
    if text[:100].lstrip().startswith(omega.ENCRYPTED):
        raise OmniError(
            f"{name} is an encrypted OMEGA export; make one with {omega.EXPORT_COMMAND}"
        )
    values = jsonlines.values(text, name)
    first = next(values, None)
    if first and isinstance(first[1], dict) and omega.is_export(first[1]):
        if next(values, None):
            raise OmniError(f"{name} goes on after the end of OMEGA's export")
        records, said = omega.records(first[1], name, _is_ours(checkout))
        return _anchored(records, checkout), said
    return chain([first] if first else [], values), []


def _text(path: str, name: str, limit: int) -> str:
    too_large = OmniError(f"{name} is over the limit of {limit // 10**6} MB; split it")
    if path != STDIN and os.path.getsize(path) > limit:
        raise too_large
    content = bytearray()
    with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as file:
        while chunk := file.read(_CHUNK):
            content += chunk
            if b"\0" in chunk:
                raise OmniError(f"{name} is not UTF-8 text: {_what_else(content)}")
            if len(content) > limit:
                raise too_large
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise OmniError(f"{name} line {line} is not UTF-8; save the file as UTF-8") from None


def _what_else(content: bytearray) -> str:
    if content.startswith(b"PK"):
        return "it is a zip file; for a backup, use `backup --restore`"
    return "it is binary, or UTF-16 as PowerShell writes it; save it as UTF-8"


def _is_ours(checkout: Checkout | None) -> Callable[[str], bool]:
    """A note is this project's if it names one of its worktrees, or a folder of the same name that
    is not on this machine. A note of no project is taken by any import."""
    roots = refs.worktree_roots(checkout) if checkout else []

    def is_ours(project: str) -> bool:
        path = project.replace("\\", "/").rstrip("/")
        if not path or "\0" in path:
            return not path
        real = os.path.join(os.path.realpath(path), "")
        if any(real.startswith(os.path.join(root, "")) for root in roots):
            return True
        return not os.path.exists(path) and os.path.basename(path) in map(
            os.path.basename, roots[:1]
        )

    return is_ours


def _anchored(
    records: Iterable[tuple[str, Any]], checkout: Checkout | None
) -> Iterator[tuple[str, Any]]:
    """Anchor notes to the files and symbols that they name."""
    from omni_memory.pipeline.chats.places import Places

    places = Places(checkout, open_reader(checkout)) if checkout else None
    for where, record in records:
        anchors = (
            places.anchors(record["text"]) if places and isinstance(record["text"], str) else []
        )
        yield where, record | {"anchors": anchors}
