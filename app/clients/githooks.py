"""Git hooks that queue a build. The user's own hooks go on running, and go on deciding."""

import os
import re
from dataclasses import dataclass

from omni_memory.clients import changes, program
from omni_memory.clients.changes import Outcome
from omni_memory.clients.parts import SHELL_MARKS, Script
from omni_memory.workspace import git
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import read_bytes

HOOKS = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
#: The path of this installation is in git's local settings, since a hook file may be committed.
COMMAND_KEY = "omni-memory.command"
LINE = (
    f'("$(git config --get {COMMAND_KEY} || echo {program.NAME})" hook git &)'
    " </dev/null >/dev/null 2>&1 || true"
)
_KEPT = ".before-omni-memory"
_SHELL = re.compile(rb"#!\s*\S*/(env\s+)?(ba|da|z|k|a)?sh\b")


@dataclass(frozen=True)
class _Place:
    folder: str
    #: husky runs the user's scripts through `sh`, whatever their mode or first line.
    husky: bool


def install(checkout: Checkout, outcome: Outcome) -> None:
    if not (place := _place(checkout)):
        outcome.notes.append(
            "core.hooksPath is not this repository's own folder, so no git hook was added."
            f" To build after each commit, add this to its post-commit: {LINE}"
        )
        return
    for hook in HOOKS:
        _install_one(checkout, place, os.path.join(place.folder, hook), outcome)
    if not outcome.dry_run and command(checkout) != program.absolute():
        git.run(checkout.root, "config", "--local", COMMAND_KEY, program.absolute())


def remove(checkout: Checkout, outcome: Outcome) -> None:
    place = _place(checkout)
    folders = {os.path.join(checkout.common_dir, "hooks"), *([place.folder] if place else [])}
    paths = [os.path.join(folder, hook) for folder in sorted(folders) for hook in HOOKS]
    ours = [Script(path, LINE) for path in paths if changes.holds(Script(path, LINE))]
    changes.apply(checkout, outcome, remove=ours)
    if not outcome.dry_run:
        for path in paths:
            if os.path.lexists(path + _KEPT) and not os.path.lexists(path):
                os.rename(path + _KEPT, path)
        git.run(checkout.root, "config", "--local", "--unset-all", COMMAND_KEY, ok=(0, 5))


def missing(checkout: Checkout) -> list[str]:
    """Return the hooks that would not queue a build."""
    place = _place(checkout)
    if not place:
        return list(HOOKS)
    return [h for h in HOOKS if not changes.holds(Script(os.path.join(place.folder, h), LINE))]


def command(checkout: Checkout) -> str:
    return git.text(checkout.root, "config", "--get", COMMAND_KEY, ok=(0, 1))


def _install_one(checkout: Checkout, place: _Place, path: str, outcome: Outcome) -> None:
    content, name = read_bytes(path) or b"", changes.shown(checkout.root, path)
    is_shell = _SHELL.match(content) or not (content.startswith(b"#!") or b"\0" in content)
    if os.path.exists(path) and not place.husky and not os.access(path, os.X_OK):
        outcome.notes.append(f"{name} is switched off (not executable), and was left so.")
    elif place.husky or (is_shell and not os.path.islink(path)):
        wraps = os.path.lexists(path + _KEPT) and SHELL_MARKS[0].encode() in content
        changes.apply(checkout, outcome, add=[_wrapper(path) if wraps else Script(path, LINE)])
    elif b"basename" in content or os.path.lexists(path + _KEPT):
        # It cannot take a line of shell, and would act differently under another name.
        outcome.notes.append(f"{name} was left alone. To build after it, have it run: {LINE}")
    elif outcome.dry_run:
        outcome.changes.append(changes.Change(name, "updated"))
    else:
        os.rename(path, path + _KEPT)
        changes.apply(checkout, outcome, add=[_wrapper(path)])
        outcome.notes.append(f"Your {name} is now {name}{_KEPT}, and runs as before.")


def _wrapper(path: str) -> Script:
    return Script(path, f'{LINE}\nexec "$0{_KEPT}" "$@"')


def _place(checkout: Checkout) -> _Place | None:
    """Find where this repository's hooks go, unless other repositories use that folder too."""
    found = git.run(checkout.root, "rev-parse", "--git-path", "hooks").stdout.rstrip(b"\n")
    folder = os.path.normpath(os.path.join(checkout.root, os.fsdecode(found)))
    scope = git.text(checkout.root, "config", "--show-scope", "core.hooksPath", ok=(0, 1))
    shared = scope.startswith(("global", "system")) and not changes.inside(checkout.root, folder)
    if shared or (os.path.exists(folder) and not os.path.isdir(folder)):
        return None
    parent, name = os.path.split(folder)
    husky = name == "_" and (os.path.basename(parent) == ".husky" or os.path.isfile(f"{folder}/h"))
    return _Place(parent if husky else folder, husky)
