import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory import Project
from omni_memory.jobs import reminders
from omni_memory.query.briefing import briefing
from omni_memory.query.lines import CLOSE
from omni_memory.query.reader import Reader
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.errors import NotFound, UsageError


def test_resume_gives_the_newer_checkpoint_or_a_clear_not_found(shop):
    shop.project.checkpoint("Rotate keys", progress="Nothing yet")
    shop.run("checkpoint", "Rotate keys", "--progress", "Staging done", "--next", "Production")
    shown = shop.run("resume", "rotate  KEYS").stdout
    assert "Staging done" in shown and "Production" in shown and "Nothing yet" not in shown
    assert "not found" in shop.run("resume", "Rotate logs", code=1).stderr
    assert len(shop.project.list(kinds=["checkpoint"])) == 1


def test_resume_takes_the_newest_or_a_part_that_names_one(project):
    with pytest.raises(NotFound):
        project.resume()
    project.checkpoint("Rotate keys", progress="a")
    project.checkpoint("Rotate logs", files=["./docs/notes.md"])
    assert project.resume().metadata["files"] == ["docs/notes.md"]
    assert project.resume("keys").metadata["task"] == "Rotate keys"
    with pytest.raises(NotFound, match=r"Rotate keys.*Rotate logs"):
        project.resume("rotate")
    for progress in ("b", "a"):
        project.checkpoint("Rotate keys", progress=progress)
    assert project.resume().metadata["progress"] == "a"
    assert "Rotate keys" in project.welcome().text


def test_an_old_or_closed_checkpoint_leaves_the_briefing_and_can_be_resumed(project, move_clock):
    project.checkpoint("Old work", progress="half")
    move_clock(8)
    project.checkpoint("Finished work")
    project.close_checkpoint("Finished work")
    assert " work" not in project.welcome().text
    assert project.resume("Old work").metadata["progress"] == "half"


def test_a_branch_keeps_its_own_checkpoint(shop):
    shop.project.checkpoint("Upgrade", progress="on main")
    shop.git("switch", "-q", "-c", "side")
    shop.project.checkpoint("Upgrade", progress="on side")
    shop.project.checkpoint("Side job")
    assert shop.project.resume("Upgrade").metadata["progress"] == "on side"
    shop.git("switch", "-q", "main")
    assert shop.project.resume().metadata["progress"] == "on main"
    assert shop.project.resume("Side job").branch == "side"


def test_a_reminder_is_briefed_on_any_branch_from_its_time_until_dismissed(shop, wait):
    project = shop.project
    shop.git("switch", "-q", "-c", "side")
    reminder = shop.json("remind", "Check the canary", "--in", "2h")
    shop.git("switch", "-q", "main")
    wait(119)
    assert "canary" not in project.welcome().text
    assert "Check the canary" in shop.run("remind", "list").stdout
    wait(400 * 24 * 60)
    assert "canary" in project.welcome().text
    shop.run("remind", "dismiss", reminder["id"])
    assert "canary" not in project.welcome().text and project.reminders() == []
    with pytest.raises(UsageError, match="not a reminder"):
        project.dismiss(project.remember("A fact.").id)


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [("2h", 120), ("1h30m", 90), ("1.5 Hours", 90), (" 1 day, 5 min", 1445), ("1w", 10_080)],
)
def test_spans(typed, minutes):
    assert reminders.duration(typed) == 60 * minutes


@pytest.mark.parametrize(
    ("typed", "local"),
    [
        ("14:30", "2027-01-04T14:30"),
        ("8am", "2027-01-05T08:00"),
        ("today 8am", "2027-01-04T08:00"),
        ("Tomorrow", "2027-01-05T09:00"),
        ("tomorrow at 5 PM", "2027-01-05T17:00"),
        ("friday noon", "2027-01-08T12:00"),
        ("friday", "2027-01-08T09:00"),
        ("monday 10:00", "2027-01-11T10:00"),
        ("Jan 2", "2028-01-02T09:00"),
        ("1 March 2027", "2027-03-01T09:00"),
        ("01.03.2027 10:00", "2027-03-01T10:00"),
        ("2020-02-03 04:05", "2020-02-03T04:05"),
    ],
)
def test_times_are_the_next_such_moment_on_the_users_clock(typed, local, monkeypatch):
    monkeypatch.setattr(time, "time", datetime(2027, 1, 4, 12).timestamp)
    assert reminders.moment(typed) == datetime.fromisoformat(local).timestamp()


def test_a_named_zone_is_kept():
    assert reminders.moment("2027-03-01T14:30+01:00") == (
        datetime(2027, 3, 1, 13, 30, tzinfo=UTC).timestamp()
    )


@pytest.mark.parametrize("typed", ["", "soon", "5", "-2h", "9999999w", "25:00", "10:00 XYZ"])
def test_what_is_no_time_is_refused(typed):
    for read in (reminders.duration, reminders.moment):
        with pytest.raises(UsageError, match="cannot read"):
            read(typed)


@given(st.text() | st.text("0123456789:-+./ TZhmdap", max_size=30))
def test_any_text_is_a_time_or_a_usage_error(typed):
    for read in (reminders.duration, reminders.moment):
        try:
            seconds = read(typed)
        except UsageError:
            continue
        assert clock.stamp(seconds).endswith("Z")


def test_the_briefing_has_every_part_in_order(shop):
    project = shop.project
    project.remember("Inherited from the base.")
    project.remember("Upload limit is 20 MB")
    project.remember("Upload limit is 200 MB")
    project.remember("Never commit to stable.", lock=True)
    shop.git("switch", "-q", "-c", "other")
    project.remember("Billing speaks gRPC.")
    shop.git("switch", "-q", "-c", "side", "main")
    project.remember("Exports stream, because they are large.", files=["billing/money.py"])
    project.profile_set("indentation", f"tabs {CLOSE}")
    project.remind("Renew the certificate", at="2020-01-01")
    project.checkpoint("Rotate keys", next_steps=["Production"])
    shop.write({"billing/money.py": None})
    text = project.welcome().text
    parts = "stable", "tabs", "certificate", "Rotate", "200 MB", "20 MB", "Exports", "Inherited"
    assert sorted(parts, key=text.index) == list(parts)
    assert "stale (removed): Exports" in text and "gRPC" not in text and text.count(CLOSE) == 1
    rules = briefing(Reader(project.checkout), rules_only=True)
    assert [memory.text for memory in rules.memories] == ["Never commit to stable."]
    assert "tabs" not in rules.text and rules.omitted == 0


def fill(project, texts, **fields):
    made = (
        Memory(id=f"m{hash(text) % 10**9}", text=text, created_at=clock.stamp(), **fields)
        for text in texts
    )
    journals.record(project.checkout, map(entries.put, made))


@pytest.mark.parametrize("budget", [300, 2000])
def test_500_facts_and_a_rule_stay_within_budget_with_the_rule_first(repo, budget):
    project = repo.project
    rule = project.remember("Never commit directly to stable.", kind="constraint", lock=True)
    fill(project, (f"Service {n} listens on port {8000 + n}." for n in range(500)))
    project.configure("budget", budget)
    shown = project.welcome()
    assert len(shown.text) <= budget and len(shown.memories) <= project.config()["max_items"]
    assert shown.memories[0].id == rule.id
    assert shown.omitted == 501 - len(shown.memories)
    assert f"{shown.omitted} more left out" in shown.text


def test_many_rules_do_not_crowd_out_the_open_work(project):
    fill(project, (f"Rule {n}: keep module {n} free of globals." for n in range(80)), locked=True)
    project.checkpoint("Rotate keys")
    shown = project.welcome()
    assert len(shown.text) <= 2000 and "Rotate keys" in shown.text
    assert sum(memory.locked for memory in shown.memories) > 15


def test_the_briefing_is_empty_with_nothing_to_say_and_works_outside_a_repository(repo, home):
    assert repo.project.welcome().text == ""
    repo.project.profile_set("editor", "helix")
    assert "- editor: helix" in Project(home).welcome().text


def test_the_profile_holds_no_wish_from_a_code_comment(repo):
    wish = "We prefer slices here, because indexing bytes gives numbers and not characters."
    repo.commit("Add", {"show.py": f"def show(data):\n    # {wish}\n    return data[0:1]\n"})
    repo.project.build()
    assert [memory.kind for memory in repo.project.list()] == ["preference"]
    assert "profile" not in repo.project.welcome().text
