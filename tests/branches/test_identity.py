"""A branch stays itself through renames, resets, reused names and a detached HEAD."""

import json
import os
import shutil
import subprocess

import pytest

from omni_memory.workspace.branches.stamps import named
from omni_memory.workspace.checkout import Checkout
from support.branching import clone, module, remote, squash, started, switch, work
from support.merging import by_merge, by_squash, feature, note, sees
from support.repo import Repo


@pytest.fixture
def repo(repo):
    return started(repo)


def test_a_renamed_branch_keeps_its_memories_and_frees_its_name(repo):
    memory = feature(repo)
    repo.git("branch", "-m", "feature", "team/renamed")
    assert not sees(repo, memory, on="feature")
    assert sees(repo, memory, on="team/renamed")
    switch(repo, "main")
    squash(repo, "team/renamed")
    assert sees(repo, memory)


@pytest.mark.parametrize("with_commits", [False, True])
def test_a_reused_name_is_another_branch(repo, with_commits):
    switch(repo, "fix")
    old = note(repo)
    if with_commits:
        work(repo, "dropped")
    switch(repo, "main")
    repo.git("branch", "-D", "fix")
    assert not sees(repo, old, on="fix")
    new = note(repo)
    work(repo, "kept")
    switch(repo, "main")
    by_merge(repo, "fix")
    assert sees(repo, new) and not sees(repo, old)


@pytest.mark.parametrize("reset", [("reset", "-q", "--hard"), ("checkout", "-q", "-B", "feature")])
def test_a_reset_that_drops_the_work_drops_its_memories(repo, reset):
    old = feature(repo)
    switch(repo, "feature")
    repo.git(*reset, "main")
    assert not sees(repo, old)
    new = note(repo)
    work(repo, "fresh")
    switch(repo, "main")
    by_merge(repo)
    assert sees(repo, new) and not sees(repo, old)


def test_a_soft_reset_keeps_them(repo):
    memory = feature(repo)
    switch(repo, "feature")
    repo.git("reset", "-q", "--soft", "main")
    assert sees(repo, memory)
    repo.commit("All in one", {"feature_a.py": module("feature_a", 3)})
    assert sees(repo, memory)
    switch(repo, "main")
    by_merge(repo)
    assert sees(repo, memory)


def test_a_detached_head_sees_what_it_contains(repo):
    memory = feature(repo)
    repo.git("switch", "-q", "--detach", "feature")
    assert sees(repo, memory)
    repo.git("switch", "-q", "--detach", "main")
    assert not sees(repo, memory)


def test_what_is_learned_on_a_detached_head_follows_its_commits(repo):
    repo.git("switch", "-q", "--detach")
    only_looking = note(repo)
    assert sees(repo, only_looking) and sees(repo, only_looking, on="main")
    repo.git("switch", "-q", "--detach")
    trial = note(repo)
    commit = work(repo, "trial")
    assert sees(repo, trial) and not sees(repo, trial, on="main")
    work(repo, "other")
    repo.git("cherry-pick", commit)
    assert sees(repo, trial)


def test_a_branch_made_on_a_detached_head_takes_its_memories(repo):
    repo.git("switch", "-q", "--detach")
    memory = note(repo)
    assert sees(repo, memory, on="named")
    work(repo, "named")
    assert not sees(repo, memory, on="main")
    squash(repo, "named")
    assert sees(repo, memory)


def test_a_stopped_rebase_is_still_its_branch(repo):
    before = feature(repo)
    work(repo, "other")
    stopped = ["git", "rebase", "--exec", "false", "main", "feature"]
    assert subprocess.run(stopped, cwd=repo.path, capture_output=True).returncode
    assert sees(repo, before) and note(repo).branch == "feature"


@pytest.mark.parametrize("upset", ["gc", "expire", "copy", "move"])
def test_identity_survives(repo, tmp_path, upset):
    switch(repo, "feature")
    memory = note(repo)
    if upset in ("copy", "move"):
        (shutil.copytree if upset == "copy" else shutil.move)(repo.path, tmp_path / "elsewhere")
        repo = Repo(tmp_path / "elsewhere")
    else:
        repo.git("reflog", "expire", "--all", "--expire=" + {"gc": "never", "expire": "now"}[upset])
        repo.git("gc", "-q")
    assert sees(repo, memory)
    work(repo, "feature")
    assert not sees(repo, memory, on="main")
    by_squash(repo)
    repo.git("branch", "-D", "feature")
    assert sees(repo, memory)


def test_a_tip_is_recovered_from_head_when_gc_broke_the_link(repo):
    switch(repo, "feature")
    memory = note(repo)
    repo.git("gc", "-q")
    work(repo, "feature")
    switch(repo, "main")
    by_squash(repo)
    repo.git("branch", "-D", "feature")
    assert sees(repo, memory)


def test_it_works_without_reflogs(repo):
    repo.git("config", "core.logAllRefUpdates", "false")
    shutil.rmtree(repo.path / ".git" / "logs")
    memory = feature(repo)
    assert not sees(repo, memory)
    by_squash(repo)
    assert sees(repo, memory)


def test_the_base_is_the_setting_else_the_remotes_default_else_the_oldest(repo):
    repo.git("branch", "-m", "trunk")
    switch(repo, "a-feature")
    assert named(Checkout(repo.path), "gone") == ("trunk", None)
    repo.git("branch", "-m", "trunk", "main")
    bare = remote(repo)
    repo.git("push", "-q", "origin", "main:develop")
    Repo(bare).git("symbolic-ref", "HEAD", "refs/heads/develop")
    other = clone(bare, "other")
    assert note(other).branch_id is None
    other.git("switch", "-q", "main")
    assert note(other).branch_id
    other.write({".omni-memory/config.toml": 'base_branch = "../../../HEAD"'})
    assert named(Checkout(other.path), None) == ("develop", None)
    other.project.configure("base_branch", "origin/main")
    assert note(other).branch_id is None


def test_a_switch_between_known_branches_launches_no_git(repo, monkeypatch):
    first, second = feature(repo, "first"), feature(repo, "second")
    sees(repo, first)
    switch(repo, "first")
    monkeypatch.setenv("PATH", os.devnull)
    assert sees(repo, first) and not sees(repo, second)


def test_a_newer_ledger_is_refused(repo):
    feature(repo)
    (repo.path / ".git/omni-memory/branches.json").write_text(json.dumps({"format": 99}))
    assert "upgrade" in repo.run("branches", code=1).stderr
