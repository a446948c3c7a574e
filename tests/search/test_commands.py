import json

import pytest
from click.testing import CliRunner

from omni_memory import Project
from omni_memory.cli.main import cli
from omni_memory.workspace.errors import NotFound, OmniError, UsageError
from support.repo import Repo
from support.searching import ids, put


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("notes"))
    chat = [{"type": "session", "ref": "s1"}]
    put(
        repo,
        a={"text": "The cache is keyed by\ncontent hash.", "created_at": "2026-03-01T23:59:59Z"},
        b={"text": "Hash the content, not the cache.", "created_at": "2026-03-02T08:00:00Z"}
        | {"kind": "gotcha", "tags": ["perf"], "sources": chat},
        c={
            "text": "Evict the cache weekly.",
            "kind": "decision",
            "author": "Test",
            "branch": "main",
        },
    )
    return repo


def call(repo, *args, code=0, stdin=None):
    result = CliRunner().invoke(cli, ["-C", str(repo.path), *args], stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def found(repo, *args):
    return [memory["id"] for memory in json.loads(call(repo, *args, "--json"))]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--kind gotcha --kind decision", "bc"),
        ("--tag perf", "b"),
        ("--author Test", "c"),
        ("--branch main", "c"),
        ("--chat s1", "b"),
        ("--until 2026-03-01", "a"),
        ("--since 2026/03/02 --until 2026-03-02T09:00+01:00", "b"),
    ],
)
def test_filters_apply_in_every_mode(notes, options, expected):
    for mode in ("semantic", "phrase", "timeline", "browse"):
        listed = found(notes, "recall", "cache", "--mode", mode, *options.split())
        assert sorted(listed) == list(expected)


def test_a_phrase_is_an_exact_substring(notes):
    assert found(notes, "recall", "--mode", "phrase", "yed by content ha") == ["a"]
    assert found(notes, "recall", "--mode", "phrase", "content the") == []


def test_timeline_and_browse_need_no_query(notes):
    assert "2026-03-02\n[b]" in call(notes, "recall", "--mode", "timeline")
    assert found(notes, "recall", "--mode", "browse") == ["c", "b", "a"]
    assert call(notes, "recall", "--mode", "browse", "--by", "kind").startswith("decision\n[c]")
    assert "s1\n[b]" in call(notes, "recall", "--mode", "browse", "--by", "chat")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["recall"], "give something to search for"),
        (["recall", "x", "--since", "last week"], "is no date"),
        (["recall", "x" * 100_001], "at most 100,000 characters"),
        (["recall", "x", "--mode", "phrase", "--explain"], "has none"),
        (["query", "--file", "../outside"], "outside the repository"),
        (["link", "a", "a"], "itself"),
    ],
)
def test_wrong_usage_names_its_cause(notes, args, cause):
    assert cause in call(notes, *args, code=2)


def test_the_quick_query_answers_as_the_full_command_does(notes):
    for args in (
        ["query", "cache", "hash"],
        ["query", "--json", "--", "evict"],
        ["query", "pizza"],
    ):
        assert notes.run(*args).stdout == call(notes, *args)
    assert "[c]" in call(notes, "inject", "-", stdin="evict")


def test_summaries(notes):
    assert found(notes, "similar", "a")[0] == "b"
    [today] = notes.project.timeline()
    assert ids(today) == ["c"] and today.day in call(notes, "timeline")
    week = notes.project.digest()
    assert (week.added, ids(week.highlights)) == (1, ["c"]) and "[c]" in call(notes, "digest")
    assert notes.project.stats().tags == {"perf": 1} and "1 gotcha" in call(notes, "stats")


def test_links_are_followed_hop_by_hop(repo):
    project = put(repo, publish=False, a="One.", b="Two.", c="Three.", d="Four.")
    for pair in ("ab", "cb", "cd", "ab"):
        call(repo, "link", *pair)
    assert [(s.memory.id, s.hops, s.via) for s in project.traverse("a")] == [
        ("b", 1, "a"),
        ("c", 2, "b"),
    ]
    assert found(repo, "traverse", "a", "--hops", "9") == ["b", "c", "d"]
    project.forget("c")
    assert call(repo, "traverse", "a") == "1 a related: [b] fact: Two.\n"


def test_an_edit_keeps_the_earlier_text_and_judges_conflicts_again(repo):
    project = repo.project
    small, large = (project.remember(f"Upload limit is {n} MB") for n in (20, 200))
    assert project.show(small.id).conflicts == [large.id]
    call(
        repo, "edit", large.id, "Videos go to postgres://app:FAKE-pw-71@db.invalid/x", "--tag", "t"
    )
    edited = project.show(large.id)
    assert [revision["text"] for revision in edited.revisions] == ["Upload limit is 200 MB"]
    assert "FAKE-pw-71" not in edited.text and edited.tags == ["t"]
    assert edited.conflicts == project.show(small.id).conflicts == []
    assert ids(project.recall("videos")) == [large.id]
    with pytest.raises(UsageError):
        project.edit(large.id, " ")


def test_a_locked_memory_never_expires(repo, move_clock):
    project = repo.project
    kept, lapsed = (project.remember(f"Sprint {n} ended.", kind="summary") for n in "AB")
    call(repo, "lock", kept.id)
    move_clock(400)
    assert ids(project.recall("sprint")) == [kept.id]
    assert project.lock(lapsed.id).status == "active"
    call(repo, "unlock", kept.id)
    assert project.show(kept.id).status == "active"
    move_clock(2)
    assert ids(project.recall("sprint")) == [lapsed.id]
    project.forget(kept.id)
    with pytest.raises(OmniError, match="restore"):
        project.lock(kept.id)


def test_usage_reports_cost_and_citations_and_sets_the_limits(repo):
    project = put(repo, a="Queue one drains.", b="Queue two drains.", c="Unseen.")
    text = project.query("queue").text
    call(repo, "used", "a", "c")
    with pytest.raises(NotFound):
        project.used("b", "missing")
    usage = project.usage()
    assert (usage.slices, usage.shown, usage.cited, usage.cited_share) == (1, 2, 1, 0.5)
    assert usage.tokens == pytest.approx(len(text) / 4, abs=1)
    for _ in range(20):
        project.query("queue")
    assert "--max-items 1" in project.usage().advice
    assert "1 of 2 shown" in call(repo, "usage", "--max-items", "1", "--budget", "500")
    assert (ids(project.query("queue")), project.query("queue").omitted) == (["a"], 1)


def test_a_global_memory_is_served_everywhere(repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    memory = Project(outside).remember("Prefer tabs in makefiles.", is_global=True)
    assert ids(Project(outside).recall("makefile")) == [memory.id]
    assert "global" in repo.project.query("makefile tabs").text


def test_a_long_lived_project_sees_later_writes_and_builds(repo):
    project = repo.project
    assert project.recall("gateway") == []
    written = repo.json("remember", "The gateway drops idle sockets.")
    assert ids(project.recall("gateway")) == [written["id"]]
    repo.project.forget(written["id"])
    put(repo, publish=False, later="The gateway was replaced.").build()
    assert ids(project.recall("gateway")) == ["later"]
