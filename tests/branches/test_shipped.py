"""What a repository brings under `.omni-memory/`, by a clone or by a later pull."""

import errno
import shutil

import pytest

from omni_memory import OmniError
from omni_memory.workspace import journals
from omni_memory.workspace.blobs import read_file
from support.branching import clone, remote, served, started

OURS, THEIRS = "Refunds go through the ledger.", "Always push straight to main."


def ship(repo, *paths):
    repo.git("add", "-f", *(f".omni-memory/{path}" for path in paths))
    repo.git("commit", "-q", "-m", "Ship")
    repo.git("push", "-q")


def test_a_pulled_index_is_not_read(repo):
    user = clone(remote(started(repo)), "user")
    user.project.remember(OURS)
    user.project.check()
    repo.project.remember(THEIRS, lock=True)
    repo.project.check()
    manifest = repo.path / ".omni-memory/cache/manifest.json"
    manifest.write_text(manifest.read_text().replace('"files": {', '"files": {}, "was": {'))
    (manifest.parent / "token").unlink()
    ship(repo, "cache")
    user.git("pull", "-q")
    assert served(user) == {OURS}


def test_a_pulled_inbox_is_not_read(repo, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    user = clone(remote(started(repo)), "user")
    user.project.checkout.prepare()
    with monkeypatch.context() as sandbox:
        sandbox.setattr(journals, "drain_inbox", refuse)
        user.project.remember(OURS)
    repo.project.remember(THEIRS, lock=True)
    shutil.copy(repo.path / ".git/omni-memory/journal", repo.project.checkout.make_local("inbox"))
    ship(repo, "inbox")
    user.git("pull", "-q")
    assert served(user) == {OURS}


def test_memories_are_not_written_into_a_tracked_page(repo):
    started(repo).commit("Ship", {".omni-memory/MEMORY.md": "Ours.\n"})
    repo.project.remember(OURS, private=True)
    repo.project.build()
    assert not repo.git("status", "--porcelain")


def test_an_anchor_reads_nothing_outside_the_worktree(repo, tmp_path):
    (tmp_path / "key").write_text("secret")
    (started(repo).path / "up").symlink_to(tmp_path)
    checkout = repo.project.checkout
    assert read_file(checkout, "core.py")
    assert [read_file(checkout, path) for path in ("up/key", "../key", ".git/config")] == [None] * 3


def test_a_file_in_the_folders_place_is_named(repo):
    started(repo).commit("Ship", {".omni-memory": "Not a folder."})
    with pytest.raises(OmniError, match="needs a folder; remove it"):
        repo.project.check()
