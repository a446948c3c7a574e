"""The one place that launches git: it never fetches, prompts or takes the user's index lock."""

import os
import subprocess
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from omni_memory.workspace.errors import GitError

#: What git exports to its hooks, which would make our calls answer for another tree.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_EXTERNAL_DIFF",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # stops the lazy fetch in a git that predates the line above
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_CONFIG = (
    "diff.autoRefreshIndex=false",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
)


def clean_environment() -> dict[str, str]:
    """Return this process's environment, less what a git hook inherits."""
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def run(
    root: str, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `root`. An exit code outside `ok` raises `GitError` with git's own words."""
    try:
        done = subprocess.run(
            _command(root, args),
            input=stdin,
            capture_output=True,
            env=clean_environment() | _ENVIRONMENT,
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    if done.returncode not in ok:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {args[0]} failed: {said or f'exit code {done.returncode}'}")
    return done


@contextmanager
def session(root: str, *args: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yield the input and output of a running git, which ends with the block, finished or not."""
    with subprocess.Popen(
        _command(root, args),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=clean_environment() | _ENVIRONMENT,
    ) as process:
        assert process.stdin and process.stdout
        try:
            yield process.stdin, process.stdout
        finally:
            process.kill()


def _command(root: str, args: Iterable[str]) -> list[str]:
    return ["git", "-C", root, *(part for item in _CONFIG for part in ("-c", item)), *args]


def text(root: str, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> str:
    """Return git's output, less its last newline."""
    return run(root, *args, stdin=stdin, ok=ok).stdout.decode(errors="replace").removesuffix("\n")


def fields(root: str, *args: str, stdin: bytes = b"") -> list[str]:
    """Return the output of a command that was given `-z`."""
    return run(root, *args, stdin=stdin).stdout.decode(errors="replace").split("\0")[:-1]


def blob_sizes(root: str, blobs: Iterable[str]) -> dict[str, int]:
    """Return the sizes of these object ids, less those that the clone does not have."""
    if not (wanted := _not_promised(root, blobs)):
        return {}
    asked = "\n".join([*wanted, ""]).encode()
    lines = text(root, "cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=asked)
    sizes = zip(wanted, lines.split("\n"), strict=True)
    return {blob: int(size) for blob, size in sizes if size.isdigit()}


def read_blobs(root: str, blobs: Iterable[str]) -> dict[str, bytes]:
    """Return the contents of these object ids, less those that the clone does not have."""
    if not (wanted := _not_promised(root, blobs)):
        return {}
    output = run(root, "cat-file", "--batch", stdin="\n".join([*wanted, ""]).encode()).stdout
    found, at = {}, 0
    for blob in wanted:
        end = output.index(b"\n", at)
        size, at = output[at:end].rpartition(b" ")[2], end + 1
        if size.isdigit():
            found[blob] = output[at : at + int(size)]
            at += int(size) + 1
    return found


def _not_promised(root: str, blobs: Iterable[str]) -> list[str]:
    """Leave out what a partial clone has not fetched, since asking for it ends `cat-file`."""
    wanted = list(dict.fromkeys(blobs))
    if not wanted or not is_partial(root):
        return wanted
    listing = ("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    present = set(text(root, *listing).split())
    return [blob for blob in wanted if blob in present]


def is_partial(root: str) -> bool:
    pattern = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    return bool(text(root, "config", "--get-regexp", pattern, ok=(0, 1)))


def author(root: str) -> str | None:
    """Return the name that git knows the user by, if any."""
    return os.environ.get("GIT_AUTHOR_NAME") or text(root, "config", "user.name", ok=(0, 1)) or None
