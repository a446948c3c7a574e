"""Commits and their changes, each asked of git for many at once."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from omni_memory.workspace import git
from omni_memory.workspace.errors import GitError

#: An earlier commit and a later one.
Span = tuple[str, str]

_WALK = ("--ignore-missing", "--missing=allow-any", "--stdin")
_DIFF = ("diff-tree", "--stdin", "--always", "-r", "--no-renames", "--no-ext-diff")


class Commit(NamedTuple):
    id: str
    parents: list[str]
    at: int
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]

    @property
    def span(self) -> Span:
        return self.parents[0], self.id


def readable(root: str, ids: Iterable[str]) -> set[str]:
    """Return those of the commits that the clone still has."""
    asked = _revisions(ids)
    return set(
        git.text(root, "rev-list", "--no-walk", *_WALK, stdin=asked).split() if asked else ()
    )


def between(
    root: str, tips: Collection[str], excluded: Iterable[str], *options: str
) -> dict[str, Commit]:
    """Return the commits that lead to `tips` and not to `excluded`, newest first."""
    if not tips:
        return {}
    asked = _revisions([*tips, *(f"^{commit}" for commit in excluded)])
    listing = ("rev-list", "--format=%P %ct%n%an%n%B%x00", *options, *_WALK)
    found = {}
    for record in git.text(root, *listing, stdin=asked).split("\0")[:-1]:
        head, facts, author, message = record.lstrip("\n").split("\n", 3)
        *parents, at = facts.split()
        id_ = head.removeprefix("commit ")
        found[id_] = Commit(id_, parents, int(at), author, message)
    return found


def contains(root: str, tips: Collection[str], commit: str) -> bool:
    return not between(root, [commit], tips, "-1")


def merge_base(root: str, commits: Collection[str], *options: str) -> str | None:
    return git.text(root, "merge-base", *options, *commits, ok=(0, 1)) or None


def ancestors(graph: dict[str, Commit], tips: Iterable[str]) -> dict[str, Commit]:
    """Return the commits of `graph` that lead to the tips, the tips included."""
    found: dict[str, Commit] = {}
    waiting = list(tips)
    while waiting:
        if (id_ := waiting.pop()) in graph and id_ not in found:
            found[id_] = graph[id_]
            waiting += graph[id_].parents
    return found


def changed_files(root: str, spans: Iterable[Span]) -> dict[Span, dict[str, str]]:
    """Return the paths that each span changes, with the blob that it leaves there."""
    wanted = list(dict.fromkeys(spans))
    found: dict[Span, dict[str, str]] = {}
    pending, files = iter(wanted), {}
    parts = iter(git.fields(root, *_DIFF, "-z", stdin=_spans(wanted)) if wanted else ())
    for part in parts:
        if part.startswith(":"):
            files[next(parts)] = part.split(" ")[3]
        else:
            files = found[next(pending)] = {}
    return found


def changed_lines(root: str, spans: Iterable[Span]) -> dict[Span, set[int]]:
    """Return a hash of each line that a span adds or removes, with its file and less its spacing.

    A partial clone may lack the contents; its spans then seem to change no line.
    """
    wanted = list(dict.fromkeys(spans))
    try:
        options = ("-p", "-U0", "--full-index", "--no-textconv")
        patch = git.run(root, *_DIFF, *options, stdin=_spans(wanted)).stdout if wanted else b""
    except GitError:
        if not git.is_partial(root):
            raise
        patch = b""
    found: dict[Span, set[int]] = {span: set() for span in wanted}
    pending, lines, file, blob, in_hunk = iter(wanted), set[int](), b"", b"", False
    expected = next(pending, None)
    for line in patch.split(b"\n"):
        if expected and line == expected[1].encode():
            lines, expected = found[expected], next(pending, None)
        elif line.startswith(b"diff --git "):
            file, in_hunk = line, False
        elif line.startswith(b"index "):
            blob = line.rpartition(b"..")[2]
        elif line.startswith(b"Binary files "):
            lines.add(hash((file, blob)))
        elif line.startswith(b"@@"):
            in_hunk = True
        elif in_hunk and line.startswith((b"+", b"-")) and line[1:].strip():
            lines.add(hash((file, line[:1], *line[1:].split())))
    return found


def _revisions(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in dict.fromkeys(names)).encode()


def _spans(spans: list[Span]) -> bytes:
    return "".join(f"{end} {start}\n" for start, end in spans).encode()
