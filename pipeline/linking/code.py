"""The parsed files of a worktree, loaded as linking asks for them.

Each question leaves a *cue* on `Code.trail`: a word such that the answer can change only if a file
whose change has the same cue does. That is how `link` knows which files to link again.
"""

import json
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from omni_memory.pipeline.contents import read_contents
from omni_memory.pipeline.parsing.facts import NO_FACTS, Facts
from omni_memory.pipeline.stage import Context
from omni_memory.schemas.tables.table import keys

#: Marks, among the cues, a file whose facts were read. They are loaded ahead the next time.
READ = ">"
_INDEX_STEMS = frozenset({"__init__", "index", "mod", "lib", "main"})
#: After this many single look-ups in a table, it is quicker to load the rest of it.
_SINGLE_LOOKUPS = 30


#: Cues, and the trails of the remembered answers that were used.
Trail = list["str | Trail"]


class Definition(NamedTuple):
    path: str
    symbol: str
    kind: str
    public: bool


def file_cue(path: str) -> str:
    """The cue of a file's existence: its stem or, for a folder's index file, the folder too."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return f"{folder.rpartition('/')[2]}/{stem}" if stem in _INDEX_STEMS else f"/{stem}"


def folder_cue(folder: str) -> str:
    return f"{folder.rpartition('/')[2]}//"


def listing_cue(folder: str) -> str:
    return f"{folder}/*"


def content_cue(path: str) -> str:
    """The cue of a manifest's text, or of a source file's package and wildcard imports."""
    return f"={path}"


def name_cue(symbol: str) -> str:
    return symbol.rpartition(".")[2].lstrip("#")


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, from the nearest to the root (``)."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    nearest = {path.rpartition("/")[0] for path in paths}
    return nearest.union(*map(ancestors, nearest))


class Code:
    def __init__(self, ctx: Context, outlines: Mapping[str, str]) -> None:
        #: The outline id of every file that was read.
        self.outlines = outlines
        self.trail: Trail = []
        #: Names to load together with the first that is asked for, or None to load them all.
        self.expected_names: Collection[str] | None = ()
        self._ctx = ctx
        self._stored: dict[str, str | None] = {}
        self._facts: dict[str, tuple[Facts, str]] = {}
        self._definitions: dict[str, list[Definition]] = {}
        self._loaded_names: set[str] | None = set()
        self._lookups = {"facts": 0, "names": 0}
        self._texts: dict[str, str] = {}

    def take_cues(self) -> list[str]:
        """Return the cues left since the last call."""
        cues, seen, waiting = set(), set(), [self.trail]
        while waiting:
            for item in waiting.pop():
                if isinstance(item, str):
                    cues.add(item)
                elif id(item) not in seen:
                    seen.add(id(item))
                    waiting.append(item)
        self.trail = []
        return sorted(cues)

    def exists(self, path: str) -> bool:
        self.trail.append(file_cue(path))
        return path in self.outlines

    def first(self, paths: Iterable[str]) -> str | None:
        return next(filter(self.exists, paths), None)

    def has_folder(self, folder: str) -> bool:
        self.trail.append(folder_cue(folder))
        return folder in self._folders

    def files_like(self, ending: str) -> list[str]:
        """Return the files whose path ends with these whole parts."""
        self.trail.append(file_cue(ending))
        if "/" not in ending:
            self.trail.append(f"/{ending.partition('.')[0]}")
        named = self._by_name.get(posixpath.basename(ending), ())
        return [path for path in named if f"/{path}".endswith(f"/{ending}")]

    def files_in(self, folder: str) -> list[str]:
        self.trail.append(listing_cue(folder))
        return self._by_folder.get(folder, [])

    def line_of(self, path: str, symbol: str) -> int:
        query = "SELECT line FROM symbols WHERE path = ? AND symbol = ?"
        return int(self._ctx.db.rows(query, [path, symbol])[0][0])

    def text(self, path: str) -> str:
        """Return a manifest's text."""
        self.trail.append(content_cue(path))
        if path not in self._texts:
            blob = self.outlines[path].partition(":")[0]
            content = read_contents(self._ctx.checkout, {blob: path}).get(blob, b"")
            self._texts[path] = content.decode("utf-8-sig", errors="replace")
        return self._texts[path]

    def facts(self, path: str) -> Facts:
        """Callers leave the cue for the part that they read."""
        if (known := self._facts.get(path)) is None:
            facts = self.facts_of(self.outlines[path]) or NO_FACTS
            known = self._facts[path] = facts, READ + path
        self.trail.append(known[1])
        return known[0]

    def facts_of(self, outline: str) -> Facts | None:
        """Return None for an outline that the store no longer has."""
        if outline not in self._stored:
            self._lookups["facts"] += 1
            many = self._lookups["facts"] == _SINGLE_LOOKUPS
            self.load_facts([outline, *self.outlines.values()] if many else [outline])
        if outline not in self._stored:
            return None
        stored = self._stored[outline]
        return json.loads(stored) if stored else NO_FACTS

    def load_facts(self, outlines: Iterable[str]) -> None:
        if wanted := set(outlines) - self._stored.keys():
            query = "SELECT id, facts FROM outlines WHERE id IN (FROM wanted)"
            self._stored.update(self._ctx.db.rows(query, wanted=keys(wanted)))

    def uses(self, paths: Collection[str]) -> dict[str, str | None]:
        """Return each file's `Uses`, as JSON."""
        query = "SELECT id, uses FROM outlines WHERE id IN (FROM wanted)"
        found = dict(self._ctx.db.rows(query, wanted=keys(self.outlines[path] for path in paths)))
        return {path: found[self.outlines[path]] for path in paths}

    def definitions(self, ending: str) -> list[Definition]:
        """Return the symbols whose last one or two parts are `ending`, in order of path."""
        name = name_cue(ending)
        self.trail.append(name)
        if self._loaded_names is not None and name not in self._loaded_names:
            self._lookups["names"] += 1
            few = self.expected_names is not None and self._lookups["names"] < _SINGLE_LOOKUPS
            self._load_definitions({name, *(self.expected_names or ())} if few else None)
        return self._definitions.get(ending, [])

    def _load_definitions(self, names: Collection[str] | None) -> None:
        """Load the symbols with these bare names or, for None, all of them."""
        query = "SELECT path, symbol, kind, public FROM symbols {} ORDER BY path, symbol"
        if self._loaded_names is None:
            return
        if names is None:
            self._definitions, self._loaded_names = {}, None
            rows = self._ctx.db.rows(query.format(""))
        else:
            wanted = set(names) - self._loaded_names
            self._loaded_names |= wanted
            where = "WHERE split_part(symbol, '.', -1) IN (FROM wanted)"
            rows = self._ctx.db.rows(query.format(where), wanted=keys(wanted))
        for definition in map(Definition._make, rows):
            parts = definition.symbol.rsplit(".", 2)
            self._definitions.setdefault(parts[-1], []).append(definition)
            if len(parts) > 1:
                self._definitions.setdefault(f"{parts[-2]}.{parts[-1]}", []).append(definition)

    @cached_property
    def _folders(self) -> set[str]:
        return folders_of(self.outlines)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._grouped(posixpath.basename)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return self._grouped(posixpath.dirname)

    def _grouped(self, key: Callable[[str], str]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path in sorted(self.outlines):
            groups.setdefault(key(path), []).append(path)
        return groups
