"""After any history, a store that was built step by step equals one built at once."""

import random

import pytest

from omni_memory.pipeline.store import Store
from omni_memory.schemas.tables.code import EDGES, ROUTES, SYMBOLS
from omni_memory.schemas.tables.files import FILES

THINGS = ["cache", "queue", "ledger", "parser", "socket", "quota", "index", "session"]


def module(rng):
    own, other = rng.sample(THINGS, 2)
    return (
        f"from {other} import load_{other}\n\n\n"
        f"def load_{own}():\n"
        f"    # The {own} must load before the {other}, as it holds {rng.randrange(3)} locks.\n"
        f"    return load_{other}() + {rng.randrange(3)}\n"
    ), own


def step(repo, rng):
    files = sorted(path.name for path in repo.path.glob("*.py"))
    action = (
        rng.choice(["write"] * 3 + ["rename", "delete", "switch", "dirty"]) if files else "write"
    )
    text, name = module(rng)
    if action == "switch":
        repo.commit("Save work")
        branch = rng.choice(["main", "one", "two"])
        exists = repo.git("branch", "--list", branch)
        repo.git("switch", "-q", *([] if exists else ["-c"]), branch)
        return
    if action == "rename":
        (repo.path / rng.choice(files)).replace(repo.path / f"{name}.py")
    else:
        repo.write({rng.choice(files): None} if action == "delete" else {f"{name}.py": text})
    if action != "dirty":
        reason = f"The {name} failed after {rng.randrange(999)} seconds, because its lock leaked."
        repo.commit(f"Fix the {name} timeout\n\n{reason}")


def snapshot(project):
    project.build()
    with Store(project.checkout) as db:
        tables = {
            t.name: sorted(map(repr, db.read(t).to_pylist()))
            for t in (FILES, SYMBOLS, EDGES, ROUTES)
        }
    return tables | {
        m.id: m.replace(topic=None, links=[]).to_dict() for m in project.list(all=True)
    }


@pytest.mark.parametrize("seed", range(3))
def test_an_incremental_build_equals_a_clean_one(repo, tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    for _ in range(12):
        step(repo, rng)
        if rng.random() < 0.7:
            repo.project.build()
    stepwise = snapshot(repo.project)
    monkeypatch.setenv("OMNI_MEMORY_DIR", str(tmp_path / "clean"))
    assert snapshot(repo.project) == stepwise
    assert len(stepwise) > 6
