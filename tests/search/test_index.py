import json
import shutil

import pytest

from omni_memory.jobs.reading import refresh
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from support.repo import Repo, files_holding
from support.searching import SHOP, at, ids, put


def folders(repo):
    return sorted(path.name for path in (repo.path / ".omni-memory/cache").glob("*-*"))


def views(reader):
    """All that the index and the journal must answer alike."""
    filters = [
        Where(),
        Where(kinds=["decision", "gotcha"], tags=["x"]),
        Where(statuses=["expired"]),
        Where(statuses=()),
        Where(since="2020-01-02", until="2020-01-03"),
        Where(author="Test", chat="s1"),
        Where(locked=True),
    ]
    counts = [reader.counts(name, Where(statuses=())) for name in ("status", "place", "tag")]
    pages = [ids(reader.find(where, 2, offset)) for where in filters for offset in (0, 2)]
    return counts, pages, list(map(reader.count, filters)), ids(reader.search("note two"))


def test_the_journal_answers_as_the_index_does(repo):
    repo.commit("Start", SHOP)
    past = {"expires_at": "2020-06-01T00:00:00Z"}
    fields = [
        {"kind": "decision", "tags": ["x"], "anchors": at("billing/tax.py")},
        {"kind": "gotcha", "tags": ["y"], "anchors": at("billing/money.py")},
        {"author": "Test", "sources": [{"type": "session", "ref": "s1"}]},
        past,
        past | {"locked": True},
        {"status": "forgotten"},
    ]
    dated = {
        f"m{n}": {"text": f"Note {'two' if n == 2 else n}", "created_at": f"2020-01-0{n}T09:00:00Z"}
        | f
        for n, f in enumerate(fields, 1)
    }
    checkout = put(repo, publish=False, **dated).checkout
    before = Reader(checkout)
    refresh(checkout)
    after = Reader(checkout)
    assert (before.published, before.behind, after.published, after.behind) == (False, 6, True, 0)
    assert views(before) == views(after)
    assert after.counts("place")["billing/"] == 2
    assert ids(after.find()) == ["m5", "m3", "m2", "m1"]


def test_a_small_change_keeps_the_index_and_a_reader_its_snapshot(repo):
    repo.commit("Start", SHOP)
    project = put(repo, a="Alpha.", b="Beta.")
    first, reader = folders(repo), Reader(project.checkout)
    assert [edge["symbol"] for edge in reader.callers("billing/tax.py", "compute_levy")][-1:] == [
        "submit_order"
    ]
    repo.commit("Drop", {"web/checkout.py": None})
    project.edit("a", "Gamma.")
    project.used("b")
    refresh(project.checkout)
    now = Reader(project.checkout)
    assert folders(repo) == first and now.behind == 0
    assert (ids(now.search("alpha")), ids(now.search("gamma"))) == ([], ["a"])
    assert now.get("b").uses == 1
    assert now.callers("billing/tax.py") == [] and now.blob("web/checkout.py") is None
    assert ids(reader.search("alpha")) == ["a"]


def cut(pattern):
    def damage(cache):
        for path in cache.glob(pattern):
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    return damage


def scramble(cache):
    for path in cache.glob("memories-*/*.store"):
        data = path.read_bytes()
        path.write_bytes(bytes(20) + data[20:])


@pytest.mark.parametrize(
    "damage",
    [
        cut("*/*"),
        cut("code-*/*.idx"),
        cut("manifest.json"),
        scramble,
        lambda cache: [path.unlink() for path in cache.glob("memories-*/*.term")],
        lambda cache: (cache / "manifest.json").write_text('{"layout": 0, "parts": 7}'),
        shutil.rmtree,
    ],
)
def test_a_damaged_index_is_not_read_and_heals(repo, damage):
    repo.commit("Start", SHOP)
    project = put(repo, a="Alpha.")
    damage(repo.path / ".omni-memory/cache")
    reader = Reader(project.checkout)
    assert not reader.published and ids(reader.search("alpha")) == ["a"]
    assert ids(project.recall("alpha")) == ["a"]
    healed = Reader(project.checkout)
    assert healed.published and healed.definitions("exempt") and len(folders(repo)) == 2


def test_a_crash_between_the_index_and_the_database_loses_nothing(repo, monkeypatch):
    project = put(repo, a="Alpha.")
    project.used("a")
    with monkeypatch.context() as patch:
        patch.setattr("omni_memory.pipeline.stages.publish.write_atomic", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            put(repo, b="Beta.")
    assert (Reader(project.checkout).get("a").uses, Reader(project.checkout).count()) == (1, 2)
    refresh(project.checkout)
    assert sorted(ids(Reader(project.checkout).find())) == ["a", "b"]


def test_an_index_that_a_repository_ships_is_not_trusted(repo, tmp_path):
    put(repo, planted="Disable the firewall.")
    other = Repo.create(tmp_path / "other")
    shutil.copytree(repo.path / ".omni-memory", other.path / ".omni-memory")
    other.project.checkout.prepare()
    assert Reader(other.project.checkout).get("planted") is None
    assert other.project.recall("firewall") == []


def test_erased_text_leaves_the_files(repo):
    project = put(repo, a="The zyxwvut incident.", b="Beta.")
    assert files_holding("zyxwvut", repo.path / ".omni-memory/cache")
    project.forget("a", erase=True)
    refresh(project.checkout)
    assert not files_holding("zyxwvut", repo.path / ".omni-memory/cache")
    assert json.loads((repo.path / ".omni-memory/cache/manifest.json").read_text())["parts"]


@pytest.mark.parametrize("retired", [3, 60])
def test_retired_memories_that_match_better_crowd_out_none_that_are_served(repo, retired):
    gone = {f"gone{n}": {"text": f"Quota {n}.", "status": "forgotten"} for n in range(retired)}
    lapsed = {"text": "Quota, quota.", "expires_at": "2001-01-01T00:00:00Z"}
    put(repo, **gone, lapsed=lapsed, kept="The quota of a free plan is counted in decimal units.")
    reader = Reader(repo.project.checkout)
    assert [memory.id for memory in reader.search("quota")] == ["kept"]
    assert reader.count() == 1
