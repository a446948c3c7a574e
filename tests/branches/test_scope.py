"""Where a memory is served, asked at once and with no job in between."""

import pytest

from support.branching import clone, module, remote, squash, started, switch, work
from support.merging import WAYS, by_merge, by_squash, feature, note, sees
from support.repo import Repo


@pytest.fixture
def repo(repo):
    return started(repo)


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
