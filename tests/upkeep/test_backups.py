"""Backups, repair and erasing."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from omni_memory import OmniError, Project
from omni_memory.jobs import backups
from omni_memory.jobs.remember import remember
from omni_memory.workspace.errors import NotFound
from support.branching import clone, remote, served, squash, started, switch, work
from support.repo import Repo, files_holding
from support.samples import billing

FACTS = {"Refunds go through the ledger.", "Deploys need a green build."}


def store(repo):
    return repo.path / ".git" / "omni-memory"


def test_a_backup_outlives_its_clone(repo):
    bare = remote(started(repo))
    first = clone(bare, "first")
    first.project.remember("Refunds go through the ledger.", symbols=["core_0"], lock=True)
    for name in ("merged", "unmerged"):
        switch(first, name, "main")
        first.project.remember(f"Learned on {name}.")
        work(first, name)
    switch(first, "main")
    squash(first, "merged")
    first.git("push", "-q")
    first.project.build()
    before = first.project.list()
    shutil.rmtree(first.path)

    second = clone(bare, "second")
    [note] = [note for note in second.project.build().notes if "backup" in note]
    second.run("backup", "--restore", note.rpartition("--restore ")[2])
    assert [(m.id, m.locked, m.anchors) for m in second.project.list()] == [
        (m.id, m.locked, m.anchors) for m in before
    ]


def test_a_restore_undoes_changes_and_keeps_what_is_newer(repo):
    project = started(repo).project
    old = project.remember("Refunds go through the ledger.")
    file = project.backup()
    project.forget(old.id)
    project.remember("Deploys need a green build.")
    assert project.restore_backup(file).restored == 1
    assert served(repo) == FACTS


def test_global_memory_is_backed_up_anywhere(tmp_path):
    project = Project(tmp_path)
    memory = project.remember("Prefer pathlib.", is_global=True)
    file = project.backup(is_global=True)
    project.forget(memory.id)
    project.restore_backup(file)
    assert project.show(memory.id).status == "active"


def test_the_wrong_file_is_refused_and_the_store_untouched(repo, tmp_path):
    project = started(repo).project
    project.remember("Refunds go through the ledger.")
    whole, journal = Path(project.backup()).read_bytes(), (store(repo) / "journal").read_bytes()
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("readme", "hello")
    for content in (
        b'{"storage_path": "x"}',
        b"",
        whole[:-30],
        (tmp_path / "other.zip").read_bytes(),
    ):
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(OmniError, match="not a whole omni-memory backup"):
            project.restore_backup(tmp_path / "file")
    assert (store(repo) / "journal").read_bytes() == journal


def test_automatic_backups_rotate_and_others_stay(repo, move_clock):
    project = started(repo).project
    project.remember("Fact.")
    asked = project.backup()
    for day in range(backups.ROTATION + 2):
        project.remember(f"Fact of day {day}.")
        backups.back_up_if_due(project.checkout)
        backups.back_up_if_due(project.checkout)
        move_clock(1)
    assert len(project.backups()) == backups.ROTATION + 1 and asked in project.backups()


def spoil_database(repo):
    path = store(repo) / "memory.duckdb"
    path.write_bytes(path.read_bytes()[:13_000])


def spoil_journal(repo):
    path = store(repo) / "journal"
    path.write_bytes(path.read_bytes().replace(b"Refunds", b"Refxnds"))


def lose_journal(repo):
    (store(repo) / "journal").unlink()


@pytest.mark.parametrize(
    "faults", [[spoil_database], [lose_journal], [spoil_database, spoil_journal]]
)
def test_damage_is_named_and_repaired(repo, faults):
    project = started(repo).project
    project.remember("Refunds go through the ledger.")
    project.backup()
    project.remember("Deploys need a green build.")
    project.list()
    assert project.validate().ok
    for fault in faults:
        fault(repo)
    assert len(project.validate().faults) == len(faults)
    assert project.validate(repair=True).ok and served(repo) == FACTS
    assert bool(list(store(repo).glob("*.damaged-*"))) == (spoil_database in faults)


def test_recovery_does_not_bring_back_what_was_flushed(repo):
    project = started(repo).project
    project.remember("Refunds go through the ledger.")
    project.flush()
    spoil_database(repo)
    assert "damaged" in repo.run("validate", code=1).stdout
    assert served(repo) == set()


def test_erased_text_is_in_no_file(repo, tmp_path, home):
    project, secret = billing(repo).project, "The courier for vip orders is Zanzibarqx Freight."
    repo.git("worktree", "add", "-q", "-b", "other", tmp_path / "tree")
    tree = Repo(tmp_path / "tree")
    memory = project.remember("Zanzibarqx carries the vip orders.", files=["billing/tax.py"])
    project.edit(memory.id, secret)
    quoting = remember(project.checkout, f"We spoke of shipping. {secret}", origin="chat")
    kept = project.remember("Refunds go through the ledger.")
    for each in (project, tree.project):
        each.build()
    project.backup()
    project.forget(memory.id, erase=True)

    for word in ("Zanzibarqx", "zanzibarqx"):
        assert files_holding(word, repo.path, tree.path, home) == []
    for file in project.backups():
        assert b"Zanzibarqx" not in zipfile.ZipFile(file).read("journal")
    assert project.show(quoting.id).text == "We spoke of shipping. [erased]"
    assert kept.text in (repo.path / ".omni-memory/MEMORY.md").read_text()
    assert kept.text in served(tree) and project.validate().ok
    with pytest.raises(NotFound):
        project.show(memory.id)


def test_an_erased_global_memory_leaves_every_project(repo, tmp_path, home):
    memory = Project(tmp_path).remember("My badge number is Zanzibarqx.", is_global=True)
    started(repo).project.build()
    Project(tmp_path).forget(memory.id, erase=True)
    assert files_holding("Zanzibarqx", repo.path, home) == []


def test_an_erased_mined_memory_is_not_mined_again(repo):
    project = billing(repo).project
    project.build()
    mined = project.recall("why integer cents")[0]
    project.forget(mined.id, erase=True)
    project.build()
    assert mined.text not in [json.loads(line)["text"] for line in project.export().splitlines()]
    with pytest.raises(OmniError, match="erased"):
        project.restore(mined.id)


def test_erasing_takes_summaries_along_and_leaves_other_files(repo, home):
    project = started(repo).project
    made = [
        project.remember(f"On {system} the staging door opens with zanzibarqx.", kind="lesson")
        for system in ("Linux", "macOS", "Windows")
    ]
    assert project.compact()
    repo.write({".omni-memory/README.md": "How we use this folder."})
    for memory in made:
        project.forget(memory.id, erase=True)
    assert files_holding("zanzibarqx", repo.path, home) == []
    assert (repo.path / ".omni-memory/README.md").exists()


def test_a_copy_has_its_own_backups_and_a_moved_repository_keeps_them(repo, tmp_path):
    started(repo).project.remember("Refunds go through the ledger.")
    repo.project.backup()
    copy = Repo(shutil.copytree(repo.path, tmp_path / "copy"))
    copy.project.remember("This is only an experiment.")
    copy.project.backup()
    assert repo.project.validate().ok

    moved = Repo(repo.path.rename(tmp_path / "moved"))
    (store(moved) / "journal").unlink()
    moved.project.validate(repair=True)
    assert served(moved) == {"Refunds go through the ledger."}
