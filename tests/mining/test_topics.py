import random
import subprocess
import sys
from hashlib import md5

import pytest

from omni_memory.jobs.run import run_job
from omni_memory.pipeline.stages import cluster, fold, reconcile
from omni_memory.pipeline.store import Store
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import TOPICS
from omni_memory.schemas.tables.vectors import VECTORS
from omni_memory.workspace import journals

SUBJECTS = {
    "billing": "invoice ledger refund currency rounding receipt",
    "network": "socket timeout gateway backoff handshake proxy",
    "storage": "index vacuum partition snapshot replica compaction",
}


def add(repo, numbers):
    memories = [
        Memory(
            id=f"{subject}-{n}",
            text=" ".join(random.Random(n).sample(words.split(), 4))
            + f" {subject[::-1]}{chr(97 + n)}z",
            created_at="2026-01-01T00:00:00Z",
        )
        for subject, words in SUBJECTS.items()
        for n in numbers
    ]
    journals.record(repo.project.checkout, list(map(entries.put, memories)), "project")
    return memories


def topics(repo, **options):
    stages = (fold.STAGE, reconcile.STAGE, cluster.STAGE)
    run_job(repo.project.checkout, "topics", stages=stages, options=options)
    with Store(repo.project.checkout) as db:
        return {row["id"]: row for row in db.read(TOPICS).to_pylist()}


def names(found):
    return {(id_.split("-")[0], row["topic"]) for id_, row in found.items()}


def test_topics_are_named_by_their_words_and_keep_their_names(repo):
    add(repo, range(6))
    first = topics(repo)
    assert len(names(first)) == 3
    assert all(set(name.split(", ")) <= set(SUBJECTS[key].split()) for key, name in names(first))
    add(repo, [6])
    grown = topics(repo)
    assert len(grown) == 21 and names(grown) == names(first)
    for id_, row in grown.items():
        assert [other.split("-")[0] for other in row["neighbours"]] == [id_.split("-")[0]] * 3
    assert names(topics(repo, recluster=True)) == names(first)


def test_a_forgotten_memory_is_nobodys_neighbour_and_an_odd_one_has_none(repo):
    add(repo, range(6))
    odd = repo.project.remember("Fridays are for reviews.")
    found = topics(repo)
    assert found[odd.id]["neighbours"] == []
    gone = found["billing-0"]["neighbours"][0]
    repo.project.forget(gone)
    found = topics(repo)
    assert gone not in found and len(found["billing-0"]["neighbours"]) == 3
    assert not any(gone in row["neighbours"] for row in found.values())


def test_vectors_decide_once_there_are_some(repo):
    memories = add(repo, range(6))
    topics(repo)
    rows = (
        {
            "text_hash": md5(memory.text.encode()).hexdigest(),
            "model": "toy",
            "vector": bytes(127 * (int(memory.id[-1]) % 3 == axis) for axis in range(3)),
        }
        for memory in memories
    )
    with Store(repo.project.checkout) as db:
        db.write({VECTORS: VECTORS.of(rows)})
    groups = {(int(id_[-1]) % 3, row["topic"]) for id_, row in topics(repo).items()}
    assert len(groups) == len({name for _, name in groups}) == 3


@pytest.mark.parametrize("count", [1, 700])
def test_equal_memories_are_clustered_without_fuss(repo, count):
    same = [Memory(id=f"m{n}", text="ok", created_at="2026-01-01T00:00:00Z") for n in range(count)]
    journals.record(repo.project.checkout, list(map(entries.put, same)), "project")
    assert [row["topic"] for row in topics(repo).values()] == ["other"] * count


def test_one_more_memory_is_placed_without_scikit_learn(repo):
    add(repo, range(6))
    repo.project.build()
    memory = repo.project.remember("A refund needs its invoice and receipt.")
    script = "import sys, omni_memory; omni_memory.Project('.').build(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=repo.path, capture_output=True)
    assert b"omni_memory.pipeline.topics.placing" in done.stdout and b"sklearn" not in done.stdout
    assert repo.project.show(memory.id).topic == repo.project.show("billing-0").topic
