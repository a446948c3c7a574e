"""A cheap reading of everything outside the store that a job's result depends on."""

import json
import os
import time
from functools import cached_property
from hashlib import blake2b

from omni_memory.workspace import clock, git, settings
from omni_memory.workspace.checkout import FOLDER, Checkout
from omni_memory.workspace.files import signature
from omni_memory.workspace.journals import journals

SIGNALS = ("tree", "head", "refs", "journal", "day")


class State:
    """The checkout as a job sees it: each part is read once, when it is first asked for."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.settings = settings.load(checkout)

    @property
    def branch(self) -> str | None:
        return self._checked_out[0]

    @property
    def commit(self) -> str | None:
        return self._checked_out[1]

    @cached_property
    def _checked_out(self) -> tuple[str | None, str | None]:
        return self.checkout.head()

    @cached_property
    def dirty(self) -> list[str]:
        """Paths that differ from HEAD: edited, staged, deleted, or new and not ignored."""
        options = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
        paths = {line[3:] for line in git.fields(self.checkout.root, "status", *options)}
        return sorted(path for path in paths if not path.startswith(FOLDER + "/"))

    def signal(self, name: str) -> str:
        """Return text that changes when the named signal or setting does."""
        value = getattr(self, f"_{name}") if name in SIGNALS else self.settings[name]
        return blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()

    @cached_property
    def _tree(self) -> object:
        root = self.checkout.root
        return self.commit, [(path, signature(os.path.join(root, path))) for path in self.dirty]

    @cached_property
    def _head(self) -> object:
        shallow = signature(os.path.join(self.checkout.common_dir, "shallow"))
        return self.branch, self.commit, shallow

    @cached_property
    def _refs(self) -> object:
        listing = ("for-each-ref", "--format=%(objectname) %(refname) %(symref)")
        return git.text(self.checkout.root, *listing, "refs/heads", "refs/remotes")

    @property
    def _journal(self) -> object:
        """Read afresh each time, since stages write to the journal too."""
        return [journal.position() for journal in journals(self.checkout).values()]

    @cached_property
    def _day(self) -> object:
        return int(time.time() // clock.DAY)
