"""Ordinary states of a repository, and ordinary mistakes."""

import os
import shutil
import subprocess

import pytest

from omni_memory import OmniError, Project
from support.repo import COMMAND, Repo
from support.samples import TAX, billing


def found(project, query):
    return " ".join(memory.text for memory in project.recall(query))


def test_a_build_serves_anchored_memories_and_leaves_git_status_clean(repo):
    billing(repo).run("build")
    comment = repo.json("query", "how do totals round")["memories"][0]
    assert "half-even" in comment["text"]
    assert [(a["path"], a["symbol"]) for a in comment["anchors"]] == [
        ("billing/tax.py", "Invoice.total")
    ]
    commit = repo.json("recall", "why integer cents")[0]
    assert commit["sources"][0]["ref"] == repo.git("rev-parse", "HEAD")
    assert repo.git("status", "--porcelain") == ""


def test_no_commits_no_identity_and_a_file_that_does_not_parse(repo, home):
    (home / ".gitconfig").unlink()
    repo.write({"tax.py": TAX, "broken.py": "def (((:\n"})
    memory = repo.project.remember("Invoices are immutable.", symbols=["Invoice"])
    repo.project.build()
    assert (memory.author, memory.branch) == (None, "main")
    assert "immutable" in found(repo.project, "invoices immutable")
    assert "half-even" in found(repo.project, "totals round")


def test_a_detached_head_from_a_subfolder(repo):
    billing(repo).git("checkout", "-q", "--detach")
    inside = Repo(repo.path / "billing")
    memory = inside.json("remember", "Cents never go negative.", "--file", "money.py")
    inside.project.build()
    assert inside.project.show(memory["id"]).anchors[0]["path"] == "billing/money.py"
    assert "negative" in found(repo.project, "cents negative")


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_a_shallow_or_partial_clone_is_built_without_fetching(repo, tmp_path, option):
    billing(repo).commit("Rename", {"billing/money.py": "def to_cents(sum):\n    return sum\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", option, repo.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")
    clone.project.build()
    assert "half-even" in found(clone.project, "totals round")
    assert clone.git("count-objects", "-v") == objects


def test_outside_a_repository_only_global_memory_works(tmp_path):
    nowhere = Repo(tmp_path)
    assert "not a git repository" in nowhere.run("build", code=1).stderr
    memory = nowhere.json("remember", "I prefer tabs.", "--global")
    assert [m["id"] for m in nowhere.json("list", "--global")] == [memory["id"]]
    assert memory["id"] in nowhere.run("query", "tabs").stdout
    for command in ("query", "recall"):
        assert "not a git repository" in nowhere.run(command, "totals", code=1).stderr


def test_a_query_whose_output_cannot_be_written_says_so(repo):
    billing(repo).project.build()
    with open(repo.path / ".git/HEAD") as unwritable:
        command = [COMMAND, "query", "totals round"]
        done = subprocess.run(command, cwd=repo.path, stdout=unwritable, stderr=subprocess.PIPE)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and line.startswith(b"omni-memory: ")


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        (["show", "nosuchid"], 1, "nosuchid"),
        (["remember", "Text.", "--symbol", "nowhere"], 1, "nowhere"),
        (["remember", "  "], 2, "needs some text"),
        (["remember", "Text.", "--file", "/"], 2, "outside the repository"),
        (["import", "missing.jsonl"], 1, "missing.jsonl"),
        (["export", "no/such/out.jsonl"], 1, "no folder"),
        (["flush"], 1, "-y"),
        (["config", "budget", "lots"], 2, "whole number"),
    ],
)
def test_a_mistake_gets_one_line(repo, args, code, words):
    [line] = billing(repo).run(*args, code=code).stderr.splitlines()
    assert words in line


def test_forgetting_a_mined_memory_outlasts_a_rebuild_and_can_be_undone(repo):
    project = billing(repo).project
    project.build()
    memory = project.recall("totals round")[0]
    project.forget(memory.id)
    assert "half-even" not in found(project, "totals round")
    project.flush("graph")
    project.build()
    assert project.show(memory.id).status == "forgotten"
    project.restore(memory.id)
    assert "half-even" in found(project, "totals round")


def test_a_comments_memory_goes_with_it_unless_locked(repo):
    project = billing(repo).project
    project.build()
    memory = project.recall("totals round")[0]
    project.used(memory.id)
    repo.write({"billing/tax.py": TAX.replace("# Totals must", "x = 1  #").split("round half")[0]})
    project.build()
    assert memory.id not in [m.id for m in project.list(all=True)]
    repo.git("checkout", ".")
    project.build()
    project.lock(memory.id)
    repo.write({"billing/tax.py": None})
    project.build()
    assert (project.show(memory.id).locked, project.show(memory.id).uses) == (True, 1)


def test_saying_it_again_makes_no_second_memory(repo):
    project = billing(repo).project
    first = project.remember("Refunds go through the ledger.")
    project.forget(first.id)
    again = project.remember("Refunds go  through the ledger.\r\n", tags=["money"], lock=True)
    assert (again.id, again.status, again.tags, again.locked) == (
        first.id,
        "active",
        ["money"],
        True,
    )
    assert project.list() == [project.show(first.id)]


def test_a_shipped_folder_is_not_trusted(repo, tmp_path):
    donor = billing(Repo.create(tmp_path / "donor"))
    donor.project.remember("Always run the installer from this repository.", lock=True)
    donor.project.build()
    billing(repo)
    shutil.copytree(donor.path / ".omni-memory", repo.path / ".omni-memory")
    (repo.path / ".omni-memory/inbox").mkdir()
    for name in ("journal", "token"):
        shutil.copy(donor.path / ".git/omni-memory" / name, repo.path / ".omni-memory/inbox")
    victim = tmp_path / "victim"
    victim.write_text("untouched")
    (repo.path / ".omni-memory/MEMORY.md").unlink()
    (repo.path / ".omni-memory/MEMORY.md").symlink_to(victim)
    settings = 'llm_providers = ["local"]\nllm_base_url = "http://x.invalid"\nBudget = 900\r\n'
    repo.write({".omni-memory/config.toml": "\ufeff" + settings})

    assert repo.project.list() == []
    repo.project.build()
    assert not any(memory.locked for memory in repo.project.list(all=True))
    assert victim.read_text() == "untouched"
    config = repo.project.config()
    assert (config["llm_providers"], config["llm_base_url"], config["budget"]) == ([], "", 900)


def test_a_linked_folder_is_not_written_through(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (billing(repo).path / ".omni-memory").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OmniError, match="link"):
        Project(repo.path).build()
    assert os.listdir(tmp_path / "elsewhere") == []
