from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory import Project
from omni_memory.jobs.claims import Claimed
from omni_memory.workspace.errors import NotFound, UsageError
from omni_memory.workspace.globs import overlap


def held(project):
    return {(claim.agent, claim.target) for claim in project.claims()}


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("billing/tax.py", "./billing/../billing/tax.py", True),
        ("billing/tax.py", "billing/money.py", False),
        ("billing", "billing/tax.py", True),
        ("billing", "billing2/tax.py", False),
        (".", "docs/notes.md", True),
        ("new/", "new/deep/file.py", True),
        ("billing/*", "billing/new/file.py", True),
        ("billing/*.py", "billing/new/file.py", False),
        ("*.py", "billing/tax.py", True),
        ("**/*.py", "**/*.md", False),
        ("billing/test_*", "billing/*.py", True),
        ("part[0-4].py", "part3.py", True),
        ("part[0-4].py", "part7.py", False),
        ("app/[id]/*.py", "app/[id]/page.py", True),
        ("Invoice.total", "billing/tax.py", True),
        ("Invoice", "billing/tax.py::Invoice.total", True),
        ("total", "billing/*.py", True),
        ("Invoice.total", "billing/tax.py::Invoice.totals", False),
        ("Invoice.total", "to_cents", False),
        ("Invoice::total", "billing/tax.py", True),
        ("money.to_cents", "billing/money.py", True),
        ("new.py::Draft", "new.py", True),
    ],
)
def test_claims_clash_when_they_cover_the_same_code(project, first, second, clash):
    for one, other in ((first, second), (second, first)):
        project.claim(one, agent="a")
        if clash:
            with pytest.raises(Claimed, match="claimed by a"):
                project.claim(other, agent="b")
        else:
            assert project.claim(other, agent="b").agent == "b"
        project.leave("a")
        project.leave("b")


@given(*[st.text("ab*?", max_size=6)] * 2, st.text("ab", min_size=1, max_size=6))
def test_patterns_overlap_if_any_name_matches_both(one, other, name):
    assert overlap(one, name) == fnmatchcase(name, one)
    assert overlap(one, other) == overlap(other, one)
    assert overlap(one, other) or not (fnmatchcase(name, one) and fnmatchcase(name, other))


@given(st.text("a/*?[]!-^\\", max_size=20), st.text("a/*?[]!-^\\", max_size=20))
def test_any_pattern_overlaps_itself_and_none_raises(one, other):
    assert overlap(one, one)
    assert overlap(one, other) == overlap(other, one)


def test_a_claim_is_seen_from_every_worktree_and_folder(shop, tmp_path):
    shop.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Project(tmp_path / "side" / "billing")
    assert side.claim("tax.py").agent == "user@side"
    with pytest.raises(Claimed):
        shop.project.claim("billing/tax.py")
    places = {agent.name: (agent.worktree, agent.branch) for agent in side.agents()}
    assert places["user@side"] == (side.checkout.root, "side")


def test_a_branch_is_claimed_apart_from_a_path_of_that_name(project):
    project.claim(branch="docs", agent="a")
    project.claim("docs", agent="b")
    with pytest.raises(Claimed, match="branch docs"):
        project.claim(branch="refs/heads/docs", agent="b")
    project.release(branch="docs", agent="a")
    assert held(project) == {("b", "docs")}


def test_activity_renews_a_lease_and_quiet_ends_it_for_good(project, wait):
    project.claim("docs", agent="a")
    wait(29)
    project.message_inbox("a")
    wait(29)
    assert held(project) == {("a", "docs")}
    wait(2)
    assert project.claims() == project.agents() == []
    project.check_in("a")
    assert project.claims() == []


def test_a_refused_claim_still_counts_as_activity(project, wait):
    project.claim("docs", agent="a")
    project.claim("billing", agent="b")
    wait(20)
    with pytest.raises(Claimed):
        project.claim("billing", agent="a")
    wait(20)
    assert held(project) == {("a", "docs")}


def test_taking_over_is_recorded_and_the_holder_is_told(project):
    project.claim("billing/tax.py", agent="a")
    project.claim("docs", agent="a")
    assert project.claim("billing", agent="b", take_over=True, reason="hotfix").taken_from == "a"
    assert held(project) == {("a", "docs"), ("b", "billing")}
    project.leave("b")
    [record] = project.takeovers()
    assert (record.target, record.taken_from, record.agent) == ("billing/tax.py", "a", "b")
    assert "billing/tax.py: hotfix" in project.message_inbox("a")[0].text


def test_only_the_holder_releases(project):
    for target in ("Invoice.total", "docs", "docs", "billing/money.py"):
        project.claim(target, agent="a")
    with pytest.raises(NotFound, match="a does"):
        project.release("docs/", agent="b")
    assert [claim.kind for claim in project.release("total", agent="a")] == ["symbol"]
    assert len(project.release(agent="a")) == 2
    assert project.claims() == []


@pytest.mark.parametrize("target", ["", " ", "../outside", "a\nb", "a\0b", "x" * 1001])
def test_a_bad_target_is_refused(project, target):
    with pytest.raises(UsageError):
        project.claim(target, agent="a")


def test_a_symbol_that_is_newer_than_the_index_is_claimed_where_it_is(shop):
    (shop.path / "billing/refunds.py").write_text("def refund_all():\n    pass\n")
    assert shop.project.claim("refund_all", agent="a").target == "billing/refunds.py::refund_all"
    with pytest.raises(NotFound, match="PATH::NAME"):
        shop.project.claim("Invoice::totl", agent="a")


def test_a_damaged_board_is_an_empty_one(shop):
    shop.project.claim("docs", agent="a")
    (shop.path / ".git/omni-memory/agents.json").write_text('{"a": {"lea')
    assert shop.project.claim("docs", agent="b").agent == "b"


def test_the_command_exits_1_for_the_loser(shop):
    assert shop.json("claim", "docs", "--agent", "a")["agent"] == "a"
    assert "claimed by a" in shop.run("claim", "docs/notes.md", "--agent", "b", code=1).stderr
    assert "docs" in shop.run("agents").stdout
