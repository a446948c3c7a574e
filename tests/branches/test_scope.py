"""Where a memory is served, asked at once and with no job in between."""

import json
import os
import shutil
import subprocess

import pytest

from omni_memory.query.scope import Scope
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import settings
from omni_memory.workspace.branches.stamps import named, stamp
from omni_memory.workspace.checkout import Checkout
from support.branching import clone, module, remote, squash, started, switch, work
from support.repo import Repo


@pytest.fixture
def repo(repo):
    return started(repo)


def note(repo):
    """Return a memory as if it had just been made in this worktree."""
    name, branch_id = stamp(Checkout(repo.path))
    return Memory(branch=name, branch_id=branch_id)


def sees(repo, memory, on=None):
    if on:
        switch(repo, on)
    checkout = Checkout(repo.path)
    return Scope(checkout, settings.load(checkout)).serves(memory)


def feature(repo, name="feature"):
    """Note something on a new branch, and only then commit twice."""
    switch(repo, name)
    memory = note(repo)
    work(repo, f"{name}_a")
    work(repo, f"{name}_b")
    switch(repo, "main")
    return memory


def by_merge(repo, name="feature"):
    work(repo, "other")
    repo.git("merge", "-q", "--no-edit", name)


def by_fast_forward(repo, name="feature"):
    repo.git("merge", "-q", "--ff-only", name)


def by_squash(repo, name="feature"):
    work(repo, "other")
    squash(repo, name)


def by_rebase(repo, name="feature"):
    work(repo, "other")
    repo.git("rebase", "-q", "main", name)
    switch(repo, "main")
    repo.git("merge", "-q", "--ff-only", name)


def by_cherry_pick(repo, name="feature"):
    work(repo, "other")
    repo.git("cherry-pick", f"{name}~1")
    work(repo, "between")
    repo.git("cherry-pick", name)


WAYS = [by_merge, by_fast_forward, by_squash, by_rebase, by_cherry_pick]


def test_a_branch_does_not_leak(repo):
    switch(repo, "try-grpc")
    repo.project.remember("billing speaks gRPC")
    assert repo.json("query", "billing gRPC")["memories"]
    switch(repo, "main")
    assert repo.json("query", "billing gRPC")["memories"] == []
    repo.project.branch_aware(False)
    assert repo.project.recall("billing gRPC", fast=True)


def test_it_is_served_on_forks_and_not_on_siblings(repo):
    switch(repo, "empty")
    memory = note(repo)
    assert sees(repo, memory, on="child")
    assert sees(repo, memory, on="grandchild")
    assert not sees(repo, memory, on="main")
    assert not sees(repo, memory, on="sibling")


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("merge", WAYS)
def test_it_reaches_the_base_with_the_work(repo, merge, deleted):
    memory, bystander = feature(repo), feature(repo, "bystander")
    merge(repo)
    if deleted:
        repo.git("branch", "-D", "feature")
    assert sees(repo, memory)
    assert not sees(repo, bystander)


@pytest.mark.parametrize("merge", WAYS)
def test_a_merge_on_the_remote_counts_once_it_is_fetched(repo, merge):
    bare, memory = remote(repo), feature(repo)
    repo.git("push", "-q", "origin", "feature")
    forge = clone(bare, "forge")
    forge.git("branch", "feature", "origin/feature")
    merge(forge)
    forge.git("push", "-q", "origin", "main", ":feature")
    repo.git("branch", "-D", "feature")
    assert not sees(repo, memory)
    repo.git("fetch", "-q", "--prune")
    assert sees(repo, memory)


def test_a_squash_is_found_in_a_partial_clone(repo):
    bare = remote(repo)
    Repo(bare).git("config", "uploadpack.allowFilter", "true")
    thin = clone(bare, "thin", "--filter=blob:none")
    memory = feature(thin)
    repo.commit("Edit", {"core.py": module("edited"), "feature_a.py": "1\n", "feature_b.py": "2\n"})
    repo.commit("Ship", {f"feature_{x}.py": module(f"feature_{x}") for x in "ab"})
    repo.git("push", "-q")
    thin.git("fetch", "-q")
    assert sees(thin, memory)


def test_a_squash_is_found_with_nearby_edits_and_resolved_conflicts(repo):
    switch(repo, "feature")
    memory = note(repo)
    repo.commit("Rework", {"core.py": module("core").replace("core 0", "ours") + module("new")})
    switch(repo, "main")
    repo.commit("Tweak", {"core.py": module("core").replace("core 0", "theirs")})
    assert not sees(repo, memory)
    repo.commit(
        "Rework (#7)", {"core.py": module("core").replace("core 0", "both") + module("new")}
    )
    assert sees(repo, memory)


def test_a_squash_of_the_rest_follows_a_commit_that_went_ahead(repo):
    memory = feature(repo)
    work(repo, "other")
    repo.git("cherry-pick", "feature")
    assert not sees(repo, memory)
    squash(repo, "feature")
    assert sees(repo, memory)


def test_other_work_in_the_same_files_is_no_merge(repo):
    switch(repo, "feature")
    memory = note(repo)
    repo.commit("Change", {"core.py": module("core") + module("ours")})
    switch(repo, "main")
    repo.commit("Change", {"core.py": module("core") + module("theirs")})
    assert not sees(repo, memory)


def test_a_change_that_the_base_once_had_is_no_merge(repo):
    work(repo, "extra")
    repo.git("revert", "--no-edit", "HEAD")
    switch(repo, "again")
    memory = note(repo)
    work(repo, "extra")
    assert not sees(repo, memory, on="main")


@pytest.mark.parametrize("picked", ["feature", "feature~1"])
def test_picking_part_of_the_work_is_no_merge(repo, picked):
    memory = feature(repo)
    work(repo, "other")
    repo.git("cherry-pick", picked)
    assert not sees(repo, memory)


@pytest.mark.parametrize("follow", [("merge", "--ff-only"), ("rebase",), ("reset", "--hard")])
def test_a_branch_that_only_follows_the_base_is_not_merged(repo, follow):
    switch(repo, "empty")
    memory = note(repo)
    switch(repo, "main")
    work(repo, "other")
    switch(repo, "empty")
    repo.git(*follow, "-q", "main")
    assert sees(repo, memory)
    assert not sees(repo, memory, on="main")


@pytest.mark.parametrize("merge", [by_merge, by_squash])
def test_a_branch_may_go_on_after_a_merge(repo, merge):
    first = feature(repo)
    merge(repo)
    switch(repo, "feature")
    second = note(repo)
    assert not sees(repo, second, on="main")
    switch(repo, "feature")
    repo.commit("More", {"feature_c.py": module("more")})
    assert sees(repo, first, on="main")
    assert not sees(repo, second)
    squash(repo, "feature", "Ship more")
    assert sees(repo, second)


def test_an_afterthought_follows_once_the_merged_branch_is_deleted(repo):
    feature(repo)
    by_squash(repo)
    switch(repo, "feature")
    memory = note(repo)
    switch(repo, "main")
    repo.git("branch", "-D", "feature")
    assert sees(repo, memory)


def test_a_merge_that_is_taken_back_takes_its_memories_back(repo):
    memory = feature(repo)
    by_squash(repo)
    assert sees(repo, memory)
    repo.git("reset", "-q", "--hard", "HEAD~1")
    assert not sees(repo, memory)


def test_a_stacked_branch_takes_its_parent_along(repo):
    lower = feature(repo, "lower")
    switch(repo, "upper", "lower")
    upper = note(repo)
    repo.commit("Rewrite", {"lower_a.py": module("rewritten")})
    assert not sees(repo, upper, on="lower")
    switch(repo, "main")
    squash(repo, "upper")
    assert sees(repo, lower) and sees(repo, upper)


@pytest.mark.parametrize("merge", [by_merge, by_squash])
def test_it_passes_through_another_branch(repo, merge):
    memory = feature(repo)
    switch(repo, "develop")
    merge(repo)
    repo.git("branch", "-D", "feature")
    assert sees(repo, memory)
    assert not sees(repo, memory, on="main")
    squash(repo, "develop")
    assert sees(repo, memory)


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
