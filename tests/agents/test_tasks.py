import pytest

from omni_memory import Project
from omni_memory.jobs import queue
from omni_memory.workspace import records
from omni_memory.workspace.errors import NotFound, OmniError, UsageError
from support.repo import files_holding


def statuses(project):
    return {task.title: task.status for task in project.tasks()}


def test_next_goes_by_dependencies_then_priority_then_age(project):
    first = project.task_add("first")
    project.task_add("second")
    project.task_add("urgent but later", after=[first.id], priority=9)
    project.task_add("urgent", priority=5)
    assert [project.task_next("a").title for _ in range(3)] == ["urgent", "first", "second"]
    assert project.task_next("b") is None
    project.task_done(first.id, agent="a")
    assert project.task_next("b").title == "urgent but later"


def test_a_cycle_or_an_unknown_task_is_refused(project):
    with pytest.raises(NotFound):
        project.task_add("after itself", after=["t1"])
    for n in range(3):
        project.task_add(f"step {n}", after=[f"t{n}"] if n else [])
    with pytest.raises(OmniError, match="cycle: t1 after t3 after t2 after t1"):
        project.task_edit("t1", after=["t3"])
    with pytest.raises(OmniError, match="cycle: t2 after t2"):
        project.task_edit("#2", after=["T2"])
    assert project.task_edit("t3", not_after=["t2"]).status == "queued"
    assert project.task_edit("t1", after=["t3"]).waits_for == ["t3"]


def test_a_task_returns_when_its_lease_lapses_and_its_old_holder_cannot_finish_it(project, wait):
    task = project.task_add("work")
    project.task_next("a")
    wait(31)
    project.check_in("a")
    assert statuses(project) == {"work": "queued"}
    assert project.task_next("b").attempts == 2
    for act in (project.task_done, project.task_fail, project.task_release):
        with pytest.raises(OmniError, match="held by b"):
            act(task.id, agent="a")
    assert project.list(kinds=["task_completion"]) == []
    assert project.task_done(task.id).agent == "b"
    with pytest.raises(OmniError, match="already done"):
        project.task_done(task.id, agent="b")


def test_a_failed_task_blocks_what_follows_until_it_is_tried_again(project):
    task = project.task_add("migrate")
    project.task_add("deploy", after=[task.id])
    project.task_fail(project.task_next("a").id, "The ledger was locked", agent="a")
    assert statuses(project) == {"migrate": "failed", "deploy": "blocked"}
    assert project.task_next("a") is None
    project.task_release(task.id)
    assert "The ledger was locked" in project.task_next("b").memories[0].text


def test_a_task_comes_with_memories_and_checkpoint_and_leaves_its_outcome(project):
    note = project.remember("Refunds must go through the ledger queue.", kind="constraint")
    task = project.task_add("Move refunds to the ledger queue")
    project.checkpoint(task.id, progress="old")
    project.checkpoint("move refunds to the ledger queue", progress="Half of the callers moved")
    taken = project.task_next("a")
    assert note.id in [memory.id for memory in taken.memories]
    assert taken.checkpoint.metadata["progress"] == "Half of the callers moved"
    done = project.task_done(task.id, "Kept a shim for the zebra client", agent="a")
    [outcome] = project.recall("zebra", fast=True)
    assert (outcome.id, outcome.kind) == (done.outcome, "task_completion")
    assert project.list(kinds=["checkpoint"]) == []
    assert project.agents()[0].doing is None


def test_handoff_passes_a_task_its_checkpoint_and_its_claims_across_branches(shop, tmp_path, fire):
    shop.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    main, side = shop.project, Project(tmp_path / "side")
    for title, target in (("Write docs", "docs"), ("Fix tax", "billing/tax.py")):
        side.task_add(title)
        task = side.task_next("a")
        side.claim(target, agent="a")
    side.checkpoint(task.id, progress="Rates are done", next_steps=["Round totals"])
    with pytest.raises(UsageError, match="--task"):
        side.handoff("b", agent="a")
    side.handoff("b", task.id, note="Mind the ledger.", agent="a")
    assert {a.name: (a.tasks, a.claims) for a in main.agents()} == {
        "a": (["t1"], ["docs"]),
        "b": (["t2"], ["billing/tax.py"]),
    }
    text = fire("prompt", "b").text
    assert all(part in text for part in ("Fix tax", "Mind the ledger.", "Round totals"))
    assert main.resume(task.id).metadata["progress"] == "Rates are done"
    with pytest.raises(OmniError, match="held by b"):
        side.handoff("c", task.id, agent="a")


def test_a_task_comes_with_the_outcome_of_the_one_before_from_any_branch(shop):
    project = shop.project
    first = project.task_add("Move refunds")
    project.task_add("Update the manual", after=[first.id])
    shop.git("switch", "-qc", "side")
    project.task_done(first.id, "Kept a shim", agent="a")
    shop.git("switch", "-q", "main")
    assert "Kept a shim" in project.task_next("b").memories[0].text


def test_a_handoff_that_nobody_takes_up_lapses(shop, project, wait):
    project.task_add("work")
    project.task_next("a")
    assert "No agent called nobody" in shop.run("handoff", "nobody", "--agent", "a").stderr
    wait(31)
    assert project.task_next("c").title == "work"


def test_erasing_a_checkpoint_takes_the_message_that_quotes_it(shop):
    project = shop.project
    task = project.task_add("work")
    checkpoint = project.checkpoint(task.id, progress="the okapi plan")
    project.handoff("b", task.id)
    assert "okapi" in project.messages()[0].text
    project.forget(checkpoint.id, erase=True)
    assert files_holding("okapi", shop.path) == []


def test_done_tasks_move_aside_and_still_count(project, monkeypatch):
    monkeypatch.setattr(queue, "_DONE_AT_HAND", 1)
    monkeypatch.setattr(records, "_SLACK", 3)
    for n in range(6):
        project.task_done(project.task_add(f"old {n}").id)
    task = project.task_add("new", after=["t1"])
    assert (task.id, task.status) == ("t7", "queued")
    assert [task.id for task in project.tasks()] == [f"t{n}" for n in range(1, 8)]
    assert len(queue.task_files(project.checkout)[0].read()) <= 4


def test_a_torn_write_costs_only_itself_and_a_spoilt_line_is_mended_from_a_backup(shop):
    project, path = shop.project, shop.path / ".git/omni-memory/tasks"
    project.task_add("kept")
    project.build(download=False)
    project.task_add("torn")
    path.write_bytes(path.read_bytes()[:-20])
    project.task_add("later")
    assert list(statuses(project)) == ["kept", "later"]
    path.write_bytes(path.read_bytes().replace(b"kept", b"k?pt"))
    assert "tasks has 2 damaged lines" in project.validate().faults[0]
    assert project.validate(repair=True).ok
    assert list(statuses(project)) == ["kept", "later"]


def test_a_backup_brings_tasks_and_entities_to_a_clone_that_has_its_own(project, repo):
    project.task_add("first")
    project.task_add("second", after=["t1"])
    project.entity_add("ledger")
    backup, clone = project.backup(), repo.project
    clone.task_add("its own")
    for _ in range(2):
        clone.restore_backup(backup)
    assert [(task.id, task.title, task.after) for task in clone.tasks()] == [
        ("t1", "its own", []),
        ("t2", "second", ["t3"]),
        ("t3", "first", []),
    ]
    assert clone.entities() == project.entities()


@pytest.mark.parametrize("title", ["", " \n", "x" * 1001])
def test_a_bad_title_is_refused(repo, title):
    with pytest.raises(UsageError, match="title"):
        repo.project.task_add(title)


def test_the_commands_work_before_any_build_and_print_null_for_no_task(repo):
    assert repo.run("task", "next", "--agent", "a", "--json").stdout == "null\n"
    added = repo.json("task", "add", "Tidy up", "--priority", "2")
    assert repo.json("task", "next", "--agent", "a")["id"] == added["id"]
    assert repo.json("task", "done", added["id"])["status"] == "done"
