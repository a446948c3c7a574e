"""Pages for people under `.omni-memory/`, each made again only when its own tables change."""

import os
from importlib import import_module

from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.query.scope import Scope
from omni_memory.schemas.tables.code import EDGES, PARSED, ROUTES, SYMBOLS
from omni_memory.schemas.tables.memories import FRESHNESS, MEMORIES, TOPICS
from omni_memory.schemas.tables.pages import PAGES
from omni_memory.workspace import git
from omni_memory.workspace.checkout import FOLDER, Checkout
from omni_memory.workspace.files import read_bytes, remove, write_atomic

#: Each page's module in `pipeline.pages`, and its tables.
_PAGES = {
    "MEMORY.md": ("memory", (MEMORIES, FRESHNESS, TOPICS)),
    "api-map.md": ("api", (ROUTES, SYMBOLS, EDGES, PARSED)),
    "linkup.md": ("linkup", (EDGES, PARSED)),
}
_NOTICE = "<!-- Written by `omni-memory build`, which overwrites any edit. -->\n\n"


def docs(ctx: Context) -> Outputs:
    earlier = {row["name"]: row for row in ctx.db.read(PAGES).to_pylist()}
    folder, renewed = ctx.checkout.make_local(), []
    view = sorted(Scope(ctx.checkout, ctx.settings).hidden), ctx.state.signal("day")
    for name, (module, tables) in _PAGES.items():
        basis = repr([*map(ctx.db.revision, tables), MEMORIES in tables and view])
        row = earlier.get(name)
        if row is None or row["basis"] != basis:
            parts = import_module(f"omni_memory.pipeline.pages.{module}").page(ctx)
            row = {"name": name, "basis": basis, "text": _NOTICE + "\n\n".join(parts) + "\n"}
            renewed.append(row)
        path = os.path.join(folder, name)
        if not os.path.islink(path) and read_bytes(path) == row["text"].encode():
            continue
        if MEMORIES in tables and _is_tracked(ctx.checkout, name):
            ctx.notes.append(
                f"{FOLDER}/{name} is in git, and was not written since it may quote private "
                "chats; `git rm --cached` it"
            )
        else:
            write_atomic(path, row["text"])
    return {PAGES: Delta(PAGES.of(renewed))}


def remove_pages(checkout: Checkout) -> bool:
    """Remove the pages that a build wrote, and no other file. Returns whether there were any."""
    ours = [
        path
        for name in _PAGES
        if (path := checkout.local(name)) and (content := read_bytes(path))
        if content.startswith(_NOTICE.strip().encode()) or not _is_tracked(checkout, name)
    ]
    for path in ours:
        remove(path)
    return bool(ours)


def _is_tracked(checkout: Checkout, name: str) -> bool:
    return bool(git.fields(checkout.root, "ls-files", "-z", "--", f"{FOLDER}/{name}"))


def _missing(checkout: Checkout) -> str:
    paths = {name: checkout.local(name) for name in _PAGES}
    return " ".join(name for name, path in paths.items() if not path or not os.path.isfile(path))


STAGE = Stage(
    "docs",
    "Write MEMORY.md, api-map.md and linkup.md.",
    "2",
    docs,
    inputs=tuple({table: None for _, tables in _PAGES.values() for table in tables}),
    outputs=(PAGES,),
    watches=("refs", "head", "day", "branch_aware", "base_branch"),
    probe=_missing,
)
