import json
import random

from omni_memory.pipeline.stages import dedup
from omni_memory.pipeline.store import Store
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import RELATIONS
from omni_memory.workspace import journals

PAIRS = [
    ("Upload limit is 20 MB", "Upload limit is 200 MB"),
    ("Retry on 409", "Never retry on 409"),
    ("Retry when status == 503", "Retry when status != 503"),
    ("Call load_env before make_app", "Call make_app before load_env"),
]


def say(repo, id_, text, day=1, **fields):
    """Store a memory as a captured chat does."""
    source = {"type": "session", "ref": id_}
    made = f"2026-01-{day:02}T00:00:00Z"
    memory = Memory(id=id_, text=text, origin="chat", created_at=made, sources=[source])
    memory = memory.replace(**fields)
    journals.record(repo.project.checkout, [entries.put(memory)], "project")
    return memory


def built(repo):
    repo.project.build()
    return {memory.id: memory for memory in repo.project.list()}


def test_values_negations_and_orders_are_both_kept_as_a_conflict_newer_first(repo):
    for n, (old, new) in enumerate(PAIRS):
        say(repo, f"old{n}", old)
        say(repo, f"new{n}", new, day=2)
    say(repo, "rule", "Linting uses ruff")
    say(repo, "exception", "Linting no longer uses ruff for the docs folder", day=2)
    memories = built(repo)
    for n in range(len(PAIRS)):
        assert memories[f"old{n}"].conflicts == [f"new{n}"]
        assert memories[f"new{n}"].conflicts == [f"old{n}"]
    assert memories["rule"].conflicts == memories["exception"].conflicts == []
    assert [m.id for m in repo.project.recall("upload limit")] == ["new0", "old0"]


def test_what_was_remembered_or_imported_is_never_folded_and_conflicts_with_mined(repo, tmp_path):
    texts = ["Workers must never share a socket.", "workers must never share a socket"]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    repo.run("import", tmp_path / "in.jsonl")
    repo.commit("Add", {"AGENTS.md": "- Workers must share a socket.\n"})
    memories = built(repo).values()
    assert sorted(m.origin for m in memories) == ["imported", "imported", "mined"]
    assert all(m.conflicts for m in memories if m.origin == "mined")


def test_a_repeat_adds_evidence_but_a_summary_or_private_memory_stands_alone(repo):
    say(repo, "first", "Totals round half-even.")
    say(repo, "again", "totals round half-even", day=2)
    say(repo, "own", "Totals round half-even.", private=True)
    for id_ in ("one", "two"):
        say(repo, id_, "Fixed the rounding.", kind="summary")
    memories = built(repo)
    assert memories.keys() == {"first", "own", "one", "two"}
    assert [source["ref"] for source in memories["first"].sources] == ["first", "again"]


def test_repeats_go_with_a_superseded_statement_but_a_later_one_is_new(repo):
    say(repo, "first", "Deploy on Fridays.", status="superseded", updated_at="2026-01-05T00:00:00Z")
    say(repo, "again", "Deploy on Fridays.", day=2)
    assert built(repo) == {}
    say(repo, "later", "Deploy on Fridays.", day=9)
    assert built(repo).keys() == {"later"}


def test_statements_about_other_code_and_long_series_are_no_conflict(repo):
    for name in "ab":
        anchors = [{"path": f"{name}.py", "symbol": None}]
        say(repo, name, f"The timeout is {ord(name)} s", anchors=anchors)
    for n in range(dedup.MAX_RIVALS + 1):
        say(repo, f"port{n}", f"A worker listens on port {8000 + n}")
    assert not any(memory.conflicts for memory in built(repo).values())


def test_relations_found_step_by_step_are_those_found_at_once(repo):
    def relations():
        repo.project.build()
        with Store(repo.project.checkout) as db:
            return sorted(map(repr, db.read(RELATIONS).to_pylist()))

    rng, texts = random.Random(1), [text for pair in PAIRS for text in pair]
    for _ in range(3):
        for _ in range(8):
            status = rng.choice(["active"] * 8 + ["forgotten", "expired"])
            say(repo, f"m{rng.randrange(16)}", rng.choice(texts), rng.randint(1, 9), status=status)
        stepwise = relations()
    with Store(repo.project.checkout) as db:
        db.flush(["worktree"])
    assert relations() == stepwise
    assert {"conflict", "duplicate"} == {row.split("'")[-2] for row in stepwise}
