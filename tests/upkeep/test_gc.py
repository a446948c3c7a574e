import json

import pytest

from omni_memory.jobs.remember import remember
from omni_memory.pipeline.store import Store
from omni_memory.workspace.errors import NotFound
from support.branching import branch, clone, remote, served, squash, started, switch, work
from support.repo import Repo


@pytest.fixture
def repo(repo):
    return started(repo)


def swept(project, **options):
    return {each.text: each.reason for each in project.gc(**options).details["quarantined"]}


def learn_on(repo, name, **details):
    switch(repo, name, "main")
    memory = repo.project.remember(f"Learned on {name}.", **details)
    work(repo, name)
    switch(repo, "main")
    return memory


def test_a_branch_deleted_unmerged_is_quarantined_after_two_weeks(repo, move_clock):
    project, lost = repo.project, learn_on(repo, "lost")
    learn_on(repo, "locked", lock=True)
    cited = learn_on(repo, "cited")
    for _ in range(3):
        project.used(cited.id)
    repo.git("branch", "-D", "lost", "locked", "cited")
    assert swept(project, dry_run=True) == {}
    move_clock(13)
    assert swept(project, dry_run=True) == {}
    move_clock(2)
    assert swept(project, dry_run=True) == {
        lost.text: "abandoned branch: lost was deleted unmerged 15 days ago"
    }
    assert project.show(lost.id).status == "active"
    assert list(swept(project)) == [lost.text]
    assert (
        project.show(lost.id).status == "quarantined" and branch(repo, "lost").status == "abandoned"
    )

    assert [memory.id for memory in project.restore("lost")] == [lost.id]
    assert swept(project, dry_run=True) == {} and served(repo) == {lost.text}


def test_an_unknown_merge_is_never_grounds(repo, move_clock):
    shallow = clone(remote(repo), "shallow", "--depth=1")
    for each in (repo, shallow):
        learn_on(each, "lost")
        each.git("branch", "-D", "lost")
        each.project.branches()
    repo.git("reflog", "expire", "--all", "--expire=now")
    repo.git("gc", "-q", "--prune=now")
    move_clock(200)
    assert swept(repo.project, dry_run=True) == swept(shallow.project, dry_run=True) == {}


def test_a_dormant_branch_sleeps_until_it_is_used_or_merged(repo, tmp_path, move_clock):
    project = repo.project
    project.remember("Learned on the base.")
    idle, late, _ = (learn_on(repo, name) for name in ("idle", "late", "open"))
    repo.git("worktree", "add", "-q", tmp_path / "tree", "open")
    move_clock(91)
    assert swept(project).keys() == {idle.text, late.text}
    squash(repo, "late")
    switch(repo, "idle")
    project.sync()
    assert served(repo) == {"Learned on the base.", idle.text, late.text}


def test_long_stale_counts_from_the_first_flag(repo, move_clock):
    project = repo.project
    gone, cited = (project.remember(f"core.py is {x}.", files=["core.py"]) for x in ("old", "dear"))
    project.used(cited.id)
    repo.commit("Drop it", {"core.py": None})
    move_clock(100)
    assert swept(project, dry_run=True) == {}
    move_clock(91)
    assert swept(project).keys() == {gone.text}
    project.restore(gone.id)
    assert swept(project, dry_run=True) == {}


def test_junk_is_only_what_an_extractor_wrote_and_purge_can_be_undone(repo):
    project = repo.project
    junk = remember(project.checkout, "Let me run the tests now.", origin="chat")
    project.remember("Let me run the linter now.")
    assert "pass -y" in repo.run("gc", "--purge", code=1).stderr
    report = repo.json("gc", "--purge", "-y")
    assert [each["id"] for each in report["purged"]] == [junk.id]
    assert report["quarantined"][0]["reason"].startswith("junk: ")
    assert {"sweep", "prune"} <= {stage["name"] for stage in report["stages"]}
    assert served(repo) == {"Let me run the linter now."}
    project.restore_backup(report["backup"])
    assert project.restore(junk.id)[0].text == junk.text


def test_unreachable_rows_go_and_answers_stay(repo, tmp_path):
    project = repo.project
    repo.git("worktree", "add", "-q", "-b", "scratch", tmp_path / "tree")
    work(tree := Repo(tmp_path / "tree"), "scratch")
    tree.project.map()
    repo.git("worktree", "remove", "--force", tree.path)
    project.remember("core_0 must stay pure.", symbols=["core_0"])
    project.build()
    before = [(m.id, m.freshness) for m in project.list()]
    project.gc()
    with Store(project.checkout) as db:
        assert db.rows("SELECT count(*) FROM outlines") == [(1,)]
        assert len(db.rows("SELECT DISTINCT home FROM _tables")) == 2
    assert [(m.id, m.freshness) for m in project.list()] == before


def test_lifetimes_go_by_kind_and_only_hide(repo, move_clock):
    project = repo.project
    project.configure("task_completion_days", 30)
    kinds = ("summary", "checkpoint", "task_completion", "decision", "error_pattern")
    summary, *_ = (project.remember(kind, kind=kind) for kind in kinds)
    project.remember("locked", kind="summary", lock=True)
    for days, gone in ((0, 0), (2, 1), (6, 2), (23, 3)):
        move_clock(days)
        assert served(repo) == {*kinds[gone:], "locked"}
    assert project.show(summary.id).status == "expired"
    assert project.restore(summary.id)[0].status == "active"
    with pytest.raises(NotFound):
        project.restore("no-such-branch")


def test_a_captured_decision_outlives_its_transcript_by_400_days(repo, tmp_path, move_clock):
    said = "We decided to use Postgres for the job queue, because SQLite locks under load."
    turn = {"type": "user", "sessionId": "s1", "cwd": str(repo.path), "uuid": "u1"}
    transcript, project = tmp_path / "s1.jsonl", repo.project
    transcript.write_text(json.dumps(turn | {"message": {"role": "user", "content": said}}) + "\n")
    repo.run("capture", "--transcript", transcript)
    transcript.unlink()
    move_clock(400)
    for job in (project.build, project.sync, project.gc, project.consolidate, project.compact):
        job()
    [found] = project.recall("job queue Postgres")
    assert found.kind == "decision" and "SQLite locks" in found.text + str(found.sources)
    assert found.sources[0]["ref"] == "s1"
