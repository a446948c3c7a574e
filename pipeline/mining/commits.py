"""Reading commits into rows of the `commits` table, which depend on nothing but the commit."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

from omni_memory.pipeline.mining import cues
from omni_memory.pipeline.mining.cues import MAX_READ, Reading, has, refused
from omni_memory.pipeline.mining.gitlog import Change, Commit, read_commits
from omni_memory.pipeline.mining.messages import read_message, reverted
from omni_memory.pipeline.mining.roles import is_test, role
from omni_memory.pipeline.mining.survival import ASIDE, BARE_REVERT, DATED
from omni_memory.schemas.memory import memory_id
from omni_memory.workspace import clock, git
from omni_memory.workspace.checkout import FOLDER
from omni_memory.workspace.errors import GitError
from omni_memory.workspace.redact import redact

#: What a commit says of more files than this is about none of them.
MAX_CHANGES = 40
_BATCH, _THREADS = 700, 3
#: The wording that is asked of a commit which changes no source code.
_ASKED = {"config": (cues.WHY, cues.RULE), "test": (cues.WARNING,)}
#: A reason that rests on one release of a language, platform or library.
_VERSIONED = (
    r"\b(?:py(?:thon)? ?[23]\d?|jython|ie ?\d*"
    r"|(?:python|go|golang|node|rustc?|java|ruby|php|version|pre)[ -]?(?:[<>]=? ?)?v?\d+\.\d+)\b"
)


def mine_commits(
    root: str, ids: Sequence[str], progress: Callable[[int, int], None]
) -> Iterator[list[dict[str, Any]]]:
    """Yield the rows in batches. While one batch waits for git or the parser, another is read."""
    if len(ids) <= _BATCH:
        yield _mine(root, ids)
        return
    from concurrent.futures import ThreadPoolExecutor

    batches = [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]
    threads = ThreadPoolExecutor(_THREADS)
    try:
        for done, rows in enumerate(threads.map(partial(_mine, root), batches)):
            progress(done * _BATCH, len(ids))
            yield rows
    finally:
        threads.shutdown(cancel_futures=True)


def _mine(root: str, ids: Collection[str]) -> list[dict[str, Any]]:
    rows, work = {}, []
    for commit in _read(root, ids):
        changes = _subjects(commit)
        rows[commit.id] = row = _row(commit, _judge(commit, changes))
        if changes and not row["skipped"]:
            work.append((commit, changes))
    if work:
        from omni_memory.pipeline.mining.touched import anchor_commits

        for id_, anchors in anchor_commits(root, work).items():
            rows[id_] |= {"anchors": anchors, "fades": _fades(rows[id_], anchors)}
    return list(rows.values())


def _fades(row: dict[str, Any], anchors: Sequence[Any]) -> str | None:
    """Return why a memory will not be worth keeping once it is old."""
    if all(role(a["path"]) != "source" or is_test(a["path"], a["symbol"]) for a in anchors):
        return ASIDE
    if row["kind"] == "lesson":
        return BARE_REVERT if row["text"].endswith("”.") else None
    thin = row["text"].startswith(row["quote"]) and not has(cues.WARNING, row["quote"])
    return DATED if thin or has(_VERSIONED, row["text"]) else None


def _read(root: str, ids: Collection[str]) -> list[Commit]:
    try:
        return list(read_commits(root, ids))
    except GitError:
        if not git.is_partial(root):
            raise
        return list(read_commits(root, ids, changes=False))  # a clone without old trees


def _subjects(commit: Commit) -> list[Change]:
    """Return the files that a commit is about: its source code if it has any."""
    for wanted in ("source", "config", "test", "docs"):
        if found := [change for change in commit.changes if role(change.path) == wanted]:
            return [change for change in found if not change.path.startswith(FOLDER + "/")]
    return []


def _judge(commit: Commit, changes: list[Change]) -> Reading:
    if commit.merge:
        return refused("", "merge")
    message = redact(commit.message[:MAX_READ])
    changed = role(changes[0].path) if changes else None
    subject = message.lstrip().partition("\n")[0]
    if len(commit.changes) > MAX_CHANGES:
        return refused(subject, "sweeping change")
    if changed == "docs":
        return refused(subject, "changes only docs")
    if changed == "test" and not has(cues.WARNING, message) and not has("revert", subject):
        return refused(subject, cues.NO_REASON)
    reading = read_message(message, f"{commit.author} {commit.email}")
    asked = () if reading.skipped or reading.kind == "lesson" else _ASKED.get(changed or "", ())
    if asked and not any(has(cue, reading.text) for cue in asked):
        return refused(reading.text, cues.NO_REASON)
    return reading


def _row(commit: Commit, reading: Reading) -> dict[str, Any]:
    focused = len(commit.changes) <= MAX_CHANGES
    return reading._asdict() | {
        "commit": commit.id,
        "id": memory_id("commit", commit.id),
        "created_at": clock.stamp(commit.seconds),
        "author": None if reading.skipped else redact(commit.author),
        "reverts": reverted(commit.message[:MAX_READ]),
        "anchors": [],
        "fades": ASIDE,
        "paths": [change.path for change in commit.changes] if focused else [],
    }
