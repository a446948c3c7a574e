from dataclasses import replace
from graphlib import CycleError

import duckdb
import pytest

from omni_memory import OmniError
from omni_memory.jobs.run import run_job
from omni_memory.jobs.runner import ordered
from omni_memory.pipeline.stage import Delta, Stage
from omni_memory.pipeline.store import Store
from omni_memory.schemas import migrations
from omni_memory.schemas.tables.table import TEXT, Table, columns
from support.samples import billing

WORDS = Table("words", "worktree", "word", "", columns(word=TEXT))
LOUD = Table("loud", "shared", "word", "", columns(word=TEXT))


def split(ctx):
    path = f"{ctx.checkout.root}/words.txt"
    with open(path) as file:
        return {WORDS: WORDS.of({"word": word} for word in file.read().split())}


def shout(ctx):
    return {LOUD: Delta(ctx.db.sql("SELECT upper(word) AS word FROM words"))}


SPLIT = Stage("split", "", "1", split, outputs=(WORDS,), watches=("tree",))
SHOUT = Stage("shout", "", "1", shout, inputs=(WORDS,), outputs=(LOUD,))


def ran(repo, *stages):
    report = run_job(repo.project.checkout, "demo", stages=ordered(*stages))
    return [stage.name for stage in report.stages if stage.status == "ran"]


def loud(repo):
    with Store(repo.project.checkout) as db:
        return sorted(db.read(LOUD)["word"].to_pylist())


def test_stages_run_in_order_and_only_when_something_changed(repo):
    repo.commit("Words", {"words.txt": "a b"})
    assert ran(repo, SHOUT, SPLIT) == ["split", "shout"]
    assert ran(repo, SHOUT, SPLIT) == []
    repo.commit("Spacing", {"words.txt": "a  b"})
    assert ran(repo, SHOUT, SPLIT) == ["split"]
    repo.write({"words.txt": "c"})
    assert ran(repo, SHOUT, SPLIT) == ["split", "shout"]
    assert loud(repo) == ["A", "B", "C"]


def test_a_new_version_starts_its_tables_again(repo):
    repo.commit("Words", {"words.txt": "a"})
    ran(repo, SPLIT, SHOUT)
    repo.commit("Words", {"words.txt": "b"})
    ran(repo, SPLIT, replace(SHOUT, version="2"))
    assert loud(repo) == ["B"]


def test_a_failed_stage_is_run_again_and_earlier_ones_are_kept(repo):
    def fail(ctx):
        raise OmniError("no")

    repo.commit("Words", {"words.txt": "a"})
    with pytest.raises(OmniError):
        ran(repo, SPLIT, replace(SHOUT, run=fail))
    assert ran(repo, SPLIT, SHOUT) == ["shout"]


def test_a_cycle_is_spelled_out():
    with pytest.raises(CycleError, match=r"split.*shout"):
        ordered(replace(SPLIT, inputs=(LOUD,)), SHOUT)


def test_explain_says_why_and_runs_nothing(repo):
    project = billing(repo).project
    project.build()
    repo.write({"billing/money.py": "RATE = 1\n"})
    for _ in range(2):
        plan = {stage.name: stage for stage in project.explain().stages}
        assert (plan["scan"].status, plan["scan"].reason) == ("will run", "tree changed")
        assert (plan["parse"].status, plan["parse"].after) == ("may run", ["scan"])
    assert "tree changed" in repo.run("build", "--explain").stdout


def test_an_unchanged_build_loads_no_database(repo, monkeypatch):
    billing(repo).run("build")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = repo.run("build")
    assert "Up to date" in done.stdout
    assert "duckdb" not in done.stderr
    assert "pyarrow" not in done.stderr


def test_an_older_store_is_migrated_and_a_newer_one_refused(repo, monkeypatch):
    project = billing(repo).project
    kept = project.remember("Refunds go through the ledger.")
    project.build()
    with monkeypatch.context() as newer:
        step = "ALTER TABLE main.stored ADD COLUMN mood TEXT DEFAULT 'calm'"
        newer.setitem(migrations.MIGRATIONS, migrations.current_format() + 1, step)
        with Store(project.checkout) as db:
            assert db.rows("SELECT id, mood FROM stored") == [(kept.id, "calm")]
    assert "upgrade omni-memory" in repo.run("build", code=1).stderr
    with duckdb.connect(project.checkout.in_store("memory.duckdb")) as connection:
        assert connection.execute("SELECT count(*) FROM stored").fetchone() == (1,)


def test_a_job_starts_again_if_the_store_is_flushed_while_it_has_let_go(repo):
    repo.write({"words.txt": "one two"})
    flushes = ["graph"]

    def slow(ctx):
        with ctx.db.released():
            if flushes:
                repo.project.flush(flushes.pop())
        return shout(ctx)

    assert ran(repo, SPLIT, replace(SHOUT, run=slow)) == ["split", "shout"]
    assert loud(repo) == ["ONE", "TWO"]
