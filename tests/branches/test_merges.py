"""What a merge does to memories, and how the branches are listed."""

import errno
import shutil
from pathlib import Path

import pytest

from omni_memory import OmniError
from omni_memory.workspace.locks import Lock
from support.branching import branch, clone, module, remote, served, squash, started, switch, work
from support.repo import Repo


@pytest.fixture
def repo(repo):
    return started(repo)


def test_a_fact_from_a_worktree_is_active_on_main_after_a_squash(repo, tmp_path, move_clock):
    repo.git("worktree", "add", "-q", "-b", "feature", tmp_path / "tree")
    tree = Repo(tmp_path / "tree")
    memory = tree.project.remember("Refunds go through the ledger.")
    work(tree, "refunds")
    work(tree, "ledger")
    assert served(repo) == set()
    squash(repo, "feature")
    repo.git("worktree", "remove", "--force", tree.path)
    repo.git("branch", "-D", "feature")
    repo.project.gc()
    move_clock(30)
    assert repo.project.gc().details["quarantined"] == []
    assert [(m.id, m.status) for m in repo.project.recall("refunds ledger")] == [
        (memory.id, "active")
    ]
    info = branch(repo, "feature")
    assert (info.status, info.merged_by, info.memories) == ("merged", "squash", 1)
    assert info.merge_commit == repo.git("rev-parse", "main") and info.deleted_at


def test_memory_outlives_clean_and_copy_and_is_not_a_namesakes(repo, tmp_path):
    repo.project.remember("Refunds go through the ledger.")
    repo.project.list()
    repo.git("clean", "-xfdq")
    copy = Repo(shutil.copytree(repo.path, tmp_path / "copy" / "repo"))
    (copy.path / "deep").mkdir()
    assert served(Repo(copy.path / "deep")) == {"Refunds go through the ledger."}
    assert served(started(Repo.create(tmp_path / "other" / "repo"))) == set()


def test_duplicates_collapse_and_contradictions_conflict_only_at_the_merge(repo):
    project, anchored = repo.project, {"symbols": ["core_0"]}
    base = project.remember("core_0 keeps its sessions in Redis.", **anchored)
    unrelated = project.remember("core_0 is called once a request.", **anchored)
    twin = project.remember("Deploys need a green build.")
    limit = project.remember("Upload limit is 20 MB.")
    switch(repo, "feature")
    rival = project.remember("core_0 keeps its sessions in Postgres.", **anchored)
    copy = project.remember("Deploys need a green build", tags=["ci"])
    raised = project.remember("Upload limit is 200 MB.")
    work(repo, "feature")
    switch(repo, "main")
    project.sync()
    assert project.conflicts() == [] and project.status().conflicts == 0

    squash(repo, "feature")
    pairs = [[memory.id for memory in conflict.memories] for conflict in project.conflicts()]
    assert pairs == [[raised.id, limit.id], [rival.id, base.id]]
    assert project.show(unrelated.id).conflicts == []
    assert project.show(copy.id).superseded_by == twin.id
    assert project.show(twin.id).tags == ["ci"]

    repo.run("resolve", "--keep", rival.id)
    project.resolve(limit.id, both=True)
    project.restore(copy.id)
    project.build()
    assert project.conflicts() == []
    assert {m.id for m in project.list(all=True) if m.status != "active"} == {base.id}
    with pytest.raises(OmniError, match="no conflict"):
        project.resolve(limit.id)


def test_a_replacement_on_a_branch_waits_for_the_merge(repo):
    project = repo.project
    first = project.remember("Billing speaks REST.")
    switch(repo, "feature")
    second = project.remember("Billing speaks gRPC.", replaces=first.id)
    third = project.remember("Billing speaks gRPC over TLS.", replaces=second.id)
    work(repo, "grpc")
    assert served(repo) == {third.text}
    switch(repo, "main")
    assert served(repo) == {first.text}
    squash(repo, "feature")
    assert served(repo) == {third.text}
    for memory in (first, second, third):
        assert [m.id for m in project.history(memory.id)] == [first.id, second.id, third.id]


def test_the_index_is_scoped_whether_most_branches_are_merged_or_not(repo):
    names = ["one", "two", "three", "four"]
    for name in names:
        switch(repo, name, "main")
        work(repo, name)
        repo.project.remember(f"Learned on {name}.")
    assert served(repo) == {"Learned on four."}
    switch(repo, "main")
    for count, name in enumerate(names):
        assert served(repo) == {f"Learned on {merged}." for merged in names[:count]}
        squash(repo, name)


def test_saying_it_again_on_one_branch_makes_no_second(repo):
    switch(repo, "feature")
    first = repo.project.remember("Billing speaks gRPC.")
    work(repo, "grpc")
    assert repo.project.remember("Billing speaks gRPC.").id == first.id


def test_the_topology(repo):
    project, root = repo.project, repo.git("rev-parse", "HEAD")
    project.remember("On the base.")
    switch(repo, "old-name")
    memory = project.remember("On the parent.")
    fork = work(repo, "parent")
    repo.git("branch", "-m", "parent")
    switch(repo, "child")
    tip = work(repo, "child")
    switch(repo, "done", "main")
    work(repo, "done")
    switch(repo, "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "done")
    switch(repo, "empty")

    rows = {row["name"]: row for row in repo.json("branches")}
    facts = {n: (r["parent"], r["status"], r["ahead"], r["memories"]) for n, r in rows.items()}
    assert facts == {
        "main": (None, "base", 0, 1),
        "parent": ("main", "open", 1, 1),
        "child": ("parent", "open", 1, 0),
        "done": ("main", "merged", 0, 0),
        "empty": ("main", "open", 0, 0),
    }
    assert (rows["child"]["fork"], rows["child"]["tip"], rows["done"]["fork"]) == (fork, tip, root)
    assert (
        rows["child"]["creator"] == "Test" and rows["child"]["forked_at"] <= rows["child"]["tip_at"]
    )
    assert rows["done"]["merged_by"] == "merge" and rows["done"]["merged_at"]
    assert rows["empty"]["current"] and project.show(memory.id).branch == "parent"
    assert "│ └ child" in repo.run("branches").stdout


def test_a_memory_from_a_read_only_sandbox_keeps_to_its_branch(repo, monkeypatch):
    def refuse(lock, timeout=None):
        if ".git" in Path(lock.path).parts:
            raise OSError(errno.EROFS, "Read-only file system")
        return True

    repo.project.checkout.prepare()
    switch(repo, "feature")
    with monkeypatch.context() as sandbox:
        sandbox.setattr(Lock, "acquire", refuse)
        repo.project.remember("Billing speaks gRPC.")
    assert not (repo.path / ".git/omni-memory/branches.json").exists()
    work(repo, "grpc")
    switch(repo, "main")
    assert served(repo) == set()
    squash(repo, "feature")
    assert served(repo) == {"Billing speaks gRPC."}


def test_a_lost_ledger_is_rebuilt_from_the_memories(repo):
    switch(repo, "feature")
    repo.project.remember("Billing speaks gRPC.")
    work(repo, "grpc")
    switch(repo, "main")
    repo.project.list()
    for name in ("branches.json", "scope.json"):
        (repo.path / ".git/omni-memory" / name).write_bytes(b"\0\0")
    assert served(repo) == set()
    squash(repo, "feature")
    assert served(repo) == {"Billing speaks gRPC."}


@pytest.mark.parametrize(("functions", "fetched"), [(2, True), (30, False)])
def test_a_squash_with_a_reviewers_touches_is_a_merge(repo, functions, fetched):
    bare = remote(repo)
    switch(repo, "grpc")
    repo.commit("Add a client", {"client.py": (client := module("client", functions))})
    repo.project.remember("Billing speaks gRPC.")
    work(repo, "server")
    repo.git("push", "-q", "origin", "grpc")
    forge = clone(bare, "forge")
    forge.git("switch", "-q", "grpc")
    forge.commit("Apply suggestions", {"client.py": client.replace("'client 1'", "None")})
    switch(forge, "main")
    squash(forge, "grpc")
    forge.git("push", "-q", "origin", "main", "grpc" if fetched else ":grpc")
    switch(repo, "main")
    repo.git("pull", "-q", "--prune")
    assert served(repo) == {"Billing speaks gRPC."}


def test_picking_nearly_all_of_the_work_is_no_merge(repo):
    switch(repo, "grpc")
    repo.commit("Add a client", {"client.py": (client := module("client", 30))})
    repo.commit("Speak gRPC", {"client.py": client.replace("'client 1'", "'grpc'")})
    repo.project.remember("Billing speaks gRPC.")
    switch(repo, "main")
    work(repo, "other")
    repo.git("cherry-pick", "grpc~")
    assert served(repo) == set()


def test_a_copied_branch_is_a_fork(repo):
    switch(repo, "first")
    work(repo, "client")
    repo.project.remember("Billing speaks gRPC.")
    repo.git("branch", "-c", "second")
    switch(repo, "second")
    repo.project.remember("Refunds are queued.")
    assert len(served(repo)) == 2
    switch(repo, "first")
    assert served(repo) == {"Billing speaks gRPC."}
