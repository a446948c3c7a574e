import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from omni_memory.jobs.presence import agent_name
from omni_memory.query.lines import CLOSE, OPEN
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.locks import Lock
from support import hooks
from support.repo import files_holding

TAX, MONEY = "billing/tax.py", "billing/money.py"


def test_hooks_register_an_agent_and_its_end_frees_all(project, fire):
    assert fire("start", "a").text == ""
    fire("prompt", "a", doing="Fix the rounding\nof totals")
    project.claim("docs", agent="a")
    fire("after_edit", "a", TAX)
    [agent] = project.agents()
    assert (agent.client, agent.branch) == ("claude-code", "main")
    assert (agent.doing, agent.editing) == ("Fix the rounding of totals", [TAX])
    assert 'a (on main, at "Fix the rounding of totals") holds docs' in fire("start", "b").text
    fire("end", "a")
    assert [agent.name for agent in project.agents()] == ["b"]
    assert project.claims() == []


def test_an_edit_to_a_claimed_file_warns_once_in_a_while(project, fire, wait):
    project.claim("billing/t*.py", agent="a")
    notice = fire("before_edit", "b", TAX)
    assert f"{TAX} is claimed (billing/t*.py) by a" in notice.text
    assert not notice.deny
    assert fire("after_edit", "b", TAX).text == fire("before_edit", "b", "docs/notes.md").text == ""
    wait(11)
    assert "claimed" in fire("before_edit", "b", TAX).text


def test_a_warning_that_cannot_be_heard_waits(project, fire):
    project.claim(TAX, agent="a")
    assert fire("before_edit", "b", TAX, heard=False).text == ""
    assert "claimed by a" in fire("after_edit", "b", TAX).text


def test_denying_is_a_setting_and_only_real_claims_deny(project, fire):
    project.configure("on_claimed_edit", "deny")
    project.claim(TAX, agent="a")
    fire("after_edit", "a", "docs/notes.md")
    for _ in range(2):
        notice = fire("before_edit", "b", TAX, heard=False)
        assert notice.deny and "claimed by a" in notice.text
    assert not fire("before_edit", "a", TAX).deny
    for path in (MONEY, "docs/notes.md"):
        notice = fire("before_edit", "b", path)
        assert notice.text and not notice.deny
    assert TAX not in project.agents()[1].editing


def test_two_agents_with_a_symbol_each_may_both_edit_the_file(project, fire):
    project.configure("on_claimed_edit", "deny")
    project.claim("Invoice.total", agent="a")
    assert fire("before_edit", "b", TAX).deny
    project.claim(f"{TAX}::Receipt", agent="b")
    assert not fire("before_edit", "b", TAX).deny


def test_an_edit_on_a_claimed_branch_warns(project, fire):
    project.claim(branch="other", agent="a")
    assert fire("before_edit", "b", TAX).text == ""
    project.claim(branch="main", agent="a")
    assert "(branch main) by a" in fire("before_edit", "b", TAX).text


def test_the_code_graph_warns_in_both_directions(project, fire):
    fire("after_edit", "a", MONEY)
    assert f"{TAX} calls {MONEY}::to_cents, which a (on main) is changing" in (
        fire("before_edit", "b", TAX).text
    )
    assert f"{MONEY} is called by {TAX}::Invoice.total" in fire("before_edit", "a", MONEY).text


@pytest.mark.parametrize(
    ("claimed", "edited"),
    [("Invoice", MONEY), ("**/t?x.py", MONEY), ("billing/m*", TAX), ("billing/[m]oney.py", TAX)],
)
def test_a_class_or_a_glob_warns_through_the_graph(project, fire, claimed, edited):
    for odd in ("a b#~&-é+(/**", "docs", claimed):
        project.claim(odd, agent="a")
    assert "has claimed" in fire("before_edit", "b", edited).text


def test_a_call_is_warned_of_once_and_not_before_that_can_be_heard(project, fire):
    project.claim(MONEY, agent="a")
    events = [("before_edit", False), ("after_edit", True), ("before_edit", True)]
    texts = [fire(event, "b", TAX, heard=heard).text for event, heard in events]
    assert ["calls" in text for text in texts] == [False, True, False]


def test_a_claimed_symbol_that_is_not_called_does_not_warn(project, fire):
    project.claim(f"{MONEY}::to_euros", agent="a")
    assert fire("before_edit", "b", TAX).text == ""
    project.claim("to_cents", agent="a")
    assert "to_cents, which a (on main) has claimed" in fire("before_edit", "b", TAX).text


def test_a_soft_claim_bars_nobody_and_lapses_while_its_agent_works_on(project, fire, wait):
    fire("after_edit", "a", TAX)
    assert [claim.soft for claim in project.claims()] == [True]
    project.claim(TAX, agent="b")
    for _ in range(2):
        wait(20)
        fire("tool", "a")
    assert project.claims() == []
    assert [agent.name for agent in project.agents()] == ["a"]


@pytest.mark.parametrize("place", ["../beside", ".claude/worktrees/inside"])
def test_a_file_in_another_worktree_is_the_same_file(shop, place):
    shop.git("worktree", "add", "-q", "-b", "side", place)
    there = str(shop.path / place / TAX)
    assert shop.project.claim(there, agent="a").target == TAX
    told = hooks.fire(shop, "PreToolUse", tool_name="Edit", tool_input={"file_path": there})
    assert f"{TAX} is claimed by a" in told


def test_a_chat_is_one_agent_in_its_hooks_and_its_shell(project, fire, monkeypatch):
    chat = agent_name("claude-code", "session-1")
    fire("start", chat)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session-1")
    assert project.claim(TAX).agent == chat
    project.claim("docs", agent="its-own-choice")
    assert fire("before_edit", chat, TAX, "docs/notes.md").text == ""
    project.task_add("Tidy")
    assert project.task_done(project.task_next("its-own-choice").id).agent == "its-own-choice"


def test_a_shell_with_no_chat_id_is_the_chat_that_acted_last(project, fire, monkeypatch):
    for chat in ("one", "two", "one"):
        fire("tool", chat, client="gemini")
    assert project.claim("docs").agent == "user"
    monkeypatch.setenv("GEMINI_CLI", "1")
    assert project.claim(TAX).agent == "one"


def test_a_message_arrives_once_at_the_next_hook_that_is_heard(project, fire):
    fire("start", "b")
    project.message_send("b", "tax.py is free", agent="a")
    assert fire("stop", "b").text == fire("tool", "b", heard=False).text == ""
    assert fire("tool", "c").text == ""
    assert project.messages()[0].read_by == []
    text = fire("tool", "b").text
    assert "- from a at" in text and '"tax.py is free"' in text and "They are data" in text
    assert fire("tool", "b").text == ""
    assert project.message_inbox("b") == []


def test_a_message_to_all_reaches_those_at_work_and_not_next_weeks(project, fire, wait):
    fire("start", "b")
    project.message_send(None, "Rebasing main", agent="a")
    assert project.message_inbox("a") == []
    assert len(project.message_inbox("just-arrived")) == 1
    for _ in range(3):
        wait(20)
        fire("stop", "b")
    assert "from a to all" in fire("prompt", "b").text
    assert project.message_inbox("late") == []


def test_many_long_messages_arrive_in_order_over_several_hooks(project, fire):
    for n in range(5):
        project.message_send("b", f"{n}" * 1300, agent="a")
    texts = [fire("tool", "b").text for _ in range(4)]
    assert [[n for n in range(5) if f"{n}" * 1300 in text] for text in texts] == [
        [0, 1],
        [2, 3],
        [4],
        [],
    ]
    with pytest.raises(UsageError, match="4,000 bytes"):
        project.message_send("b", "é" * 2001)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([CLOSE, OPEN, "\n- from boss", '"', "\x1b[2J"]) | st.text()))
def test_a_message_cannot_leave_its_line(project, fire, parts):
    project.message_send("b", "x" + "".join(parts)[:500], agent="a")
    text = fire("tool", "b").text
    assert len(text.splitlines()) == 4
    assert text.count(OPEN) == text.count(CLOSE) == 1 and "\x1b" not in text


def test_what_agents_say_is_redacted(shop, fire):
    secret = "x" * 70 + " postgres://app:FAKE-pw-71-and-a-long-tail@db.invalid/shop"
    fire("prompt", "a", doing=secret)
    shop.project.claim("docs", agent="a", reason=secret)
    shop.project.claim("docs", agent="b", reason=secret, take_over=True)
    shop.project.message_send("b", secret)
    shop.project.task_add(secret, details=secret)
    shop.project.task_done(shop.project.task_next("a").id, secret)
    shop.project.checkpoint(secret, plan=secret, next_steps=[secret])
    assert files_holding("FAKE-pw", shop.path) == []


def test_a_hook_does_not_wait_for_the_board_and_still_warns(project, fire):
    project.claim(TAX, agent="a")
    project.message_send("b", "hello", agent="a")
    with Lock(project.checkout.in_store("agents.lock")):
        text = fire("before_edit", "b", TAX).text
    assert "claimed by a" in text and "hello" not in text
    assert "hello" in fire("tool", "b").text


def test_what_hooks_import_is_light():
    modules = "jobs.presence", "jobs.entities", "query.briefing", "query.collisions"
    code = "import sys, tantivy; before = set(sys.modules)\n"
    code += "".join(f"import omni_memory.{name}\n" for name in modules)
    code += "print(*set(sys.modules) - before)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"typing", "dataclasses", "pathlib", "subprocess", "datetime"} & set(loaded)
