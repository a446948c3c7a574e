"""Old versions of files, read one at a time from a single git process."""

import re
from contextlib import ExitStack
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from typing import IO

from omni_memory.pipeline.parsing.outline import Outline, unify
from omni_memory.pipeline.parsing.outlines import outlines
from omni_memory.pipeline.staleness import likeness
from omni_memory.workspace import git
from omni_memory.workspace.blobs import MAX_FILE_BYTES

_KEPT = 256


class Past:
    """An object's name is its id, or `commit:path`. Processes end when `stack` closes."""

    def __init__(self, root: str, stack: ExitStack) -> None:
        self.root, self.stack = root, stack
        self._git: tuple[IO[bytes], IO[bytes]] | None = None
        self._object = lru_cache(_KEPT)(self._fetch)
        self.time = cache(self._time)
        self.skeleton = lru_cache(_KEPT)(self._skeleton)
        self.outline = lru_cache(_KEPT)(self._outline)

    @cached_property
    def partial(self) -> bool:
        return git.is_partial(self.root)

    def read(self, name: str | None) -> bytes | None:
        """Return a content with plain line ends; None if the clone lacks it or it is too large."""
        return self._object(name)[1] if name else None

    def blob(self, commit: str, path: str) -> str | None:
        """Return the blob that a path had in a commit, if any."""
        return self._object(f"{commit}:{path}")[0]

    def path_of(self, blob: str | None, commit: str | None) -> str | None:
        """Return the path at which a commit wrote a blob."""
        if not blob or not self.time(commit):
            return None
        ask, answer = self._differ
        ask.write(f"{commit}\n\n".encode())  # git repeats the blank line when it has answered
        ask.flush()
        lines = [line.decode(errors="replace") for line in takewhile(bytes.strip, answer)]
        return next((line[:-1].partition("\t")[2] for line in lines if blob in line), None)

    @cached_property
    def _differ(self) -> tuple[IO[bytes], IO[bytes]]:
        return self.stack.enter_context(
            git.session(self.root, "diff-tree", "--stdin", "-r", "--root")
        )

    def _time(self, commit: str | None) -> int | None:
        """Return when a commit was made, or None if this clone lacks it."""
        found = re.search(rb"(?m)^committer .* (\d+) [+-]\d+$", self.read(commit) or b"")
        return int(found[1]) if found else None

    def _skeleton(self, blob: str) -> bytes:
        return likeness.skeleton(self.read(blob) or b"")

    def _outline(self, blob: str, path: str) -> Outline | None:
        content = self.read(blob)
        outline = None if content is None else outlines({blob: (path, content)})[blob]
        return outline if outline and not outline.skipped else None

    def _fetch(self, name: str) -> tuple[str | None, bytes | None]:
        if "\n" in name:
            return None, None
        if self._git is None:
            self._git = self.stack.enter_context(git.session(self.root, "cat-file", "--batch"))
        ask, answer = self._git
        ask.write(name.encode() + b"\n")
        ask.flush()
        header = answer.readline().split()
        if not header:  # in a partial clone, an object that was never fetched ends the process
            self._git = None
        if not header or not header[-1].isdigit():
            return None, None
        size = int(header[-1])
        if size <= MAX_FILE_BYTES:
            return header[0].decode(), unify(answer.read(size + 1)[:-1])
        for done in range(0, size + 1, MAX_FILE_BYTES):
            answer.read(min(MAX_FILE_BYTES, size + 1 - done))
        return header[0].decode(), None
