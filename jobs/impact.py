"""Which memories a change touches: the working tree, against where it left a base branch."""

from dataclasses import dataclass

from omni_memory.pipeline.parsing.outlines import outlines
from omni_memory.pipeline.staleness.worktree import Worktree
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import git
from omni_memory.workspace.blobs import MAX_FILE_BYTES
from omni_memory.workspace.checkout import FOLDER, Checkout
from omni_memory.workspace.errors import UsageError

Place = tuple[str, str | None]


@dataclass(frozen=True)
class Base:
    ref: str
    commit: str
    #: False when the histories do not meet in this clone, so `commit` is the tip of `ref`.
    forked: bool


def find_base(checkout: Checkout, ref: str) -> Base:
    """A CI checkout often has the base only as `origin/<name>`."""
    for name in (ref, f"origin/{ref}"):
        verify = ("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if tip := git.text(checkout.root, *verify, ok=(0, 1, 128)):
            fork = git.text(checkout.root, "merge-base", tip, "HEAD", ok=(0, 1, 128))
            return Base(ref, fork or tip, bool(fork))
    raise UsageError(f"this clone has no commit {ref!r}; fetch it first (in CI, `fetch-depth: 0`)")


class Impact:
    """The fingerprints of each changed file's code, at the base and now, under today's paths."""

    def __init__(self, checkout: Checkout, reader: Reader, base: Base) -> None:
        self._reader, self._tree = reader, Worktree(checkout, reader)
        self._before: dict[Place, str] = {}
        self._now: dict[Place, str] = {}
        blobs = _changed_files(checkout, base.commit)
        own = git.text(checkout.root, "rev-list", f"{base.commit}..HEAD", "--", ok=(0, 128))
        self._commits = {base.commit, *own.split()}
        weak = reader.find(Where(freshness=("stale",))) if blobs else []
        near = reader.keyed("place", blobs) + [m for m in weak if _culprit(m)[0] in blobs]
        self._near = list({memory.id: memory for memory in near}.values())
        self._load(checkout, blobs)
        self._earlier = set(self._before.values())

    def touched(self) -> list[Memory]:
        return [m for m in self._near if any(map(self._differs, [*_places(m), _culprit(m)]))]

    def broke(self, memory: Memory) -> bool:
        """Whether the change itself made a memory stale, which was not so already at the base."""
        if memory.stale_reason in (None, "caller_changed"):
            recorded = (c for anchor in memory.anchors for c in anchor.get("callers") or ())
            before = self._before.get(_culprit(memory))
            return bool(memory.change) and any(c["fingerprint"] == before for c in recorded)
        return any(
            (pinned := anchor.get("fingerprint"))
            and self._differs(place)
            and pinned != self._now.get(place)
            and (pinned in self._earlier or anchor.get("commit") in self._commits)
            for anchor, place in zip(memory.anchors, _places(memory), strict=True)
        )

    def _differs(self, place: Place) -> bool:
        if place not in self._before and place not in self._now and place[1]:
            place = (place[0], None) if place[0] in self._plain else place
        return self._before.get(place) != self._now.get(place)

    def _load(self, checkout: Checkout, blobs: dict[str, str | None]) -> None:
        self._tree.parse(blobs)
        sizes = git.blob_sizes(checkout.root, filter(None, blobs.values()))
        small = (blob for blob, size in sizes.items() if size <= MAX_FILE_BYTES)
        contents = git.read_blobs(checkout.root, small)
        before = outlines({p: (p, contents[b]) for p, b in blobs.items() if b and b in contents})
        self._plain = set(blobs)
        for path, blob in blobs.items():
            file = self._tree.file(path)
            sides = [(self._before, blob, before.get(path))]
            sides += [(self._now, file.blob, self._tree.outline(path))] if file else []
            for side, version, outline in sides:
                if version:
                    read = outline and not outline.skipped
                    side[path, None] = outline.fingerprint if outline and read else version
                for symbol in outline.symbols if outline else ():
                    side[path, symbol.symbol] = symbol.fingerprint
                    self._plain.discard(path)


def _places(memory: Memory) -> list[Place]:
    return [(anchor["path"], anchor["symbol"]) for anchor in memory.anchors]


def _culprit(memory: Memory) -> Place:
    return (memory.change["path"], memory.change["symbol"]) if memory.change else ("", None)


def _changed_files(checkout: Checkout, base: str) -> dict[str, str | None]:
    """Return each path that differs from the base, with the blob that it had there."""
    diff = ("diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules", base, "--")
    fields = git.fields(checkout.root, *diff)
    new = git.fields(checkout.root, "ls-files", "-z", "--others", "--exclude-standard")
    blobs: dict[str, str | None] = dict.fromkeys(new)
    for info, path in zip(fields[::2], fields[1::2], strict=True):
        blobs[path] = blob if (blob := info.split()[2]).strip("0") else None
    return {path: blob for path, blob in blobs.items() if not path.startswith(FOLDER + "/")}
