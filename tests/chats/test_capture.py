"""Captured chats as memory: anchors, branches, amendments, citations, fixes and secrets."""

import subprocess
import sys

import pytest

from omni_memory.jobs.capture import capture_transcript
from omni_memory.jobs.prompts import capture_prompt
from omni_memory.query.errors import known_fixes
from omni_memory.query.reader import Reader
from support.repo import files_holding
from support.transcripts import claude, cursor, kept, talk

CODE = {"quota.py": "def upload_quota(plan):\n    return 20\n", ".gitignore": "secret.py\n"}
RULE = talk(
    "Free users fill the disk with uploads.",
    "I'll drop `upload_quota` to 5 MB for everybody.",
    "No, cap free plans at 20 MB and leave paid plans unlimited, because sales promised that.",
    "Understood.",
)
AMENDMENT = talk(
    "An amendment to the upload rule: one paid customer sent 4 TB.",
    "Should `upload_quota` limit paid plans too?",
    "Yes, cap paid plans at 500 GB. Free plans stay as they are.",
    "Done.",
)


def capture(repo, home, steps, **options):
    return repo.project.capture_transcript(claude(home, repo.path, steps, **options))


def test_a_rule_is_served_with_its_amendment_in_whichever_order_they_are_captured(repo, home):
    repo.commit("Start", CODE)
    capture(repo, home, AMENDMENT, session="later", days_ago=1)
    capture(repo, home, RULE, session="earlier", days_ago=9)
    capture(repo, home, talk("We no longer deploy on Fridays, so never tag then."), session="other")
    new, old = (
        next(m for m in kept(repo.project) if value in m.text) for value in ("500", "20 MB")
    )
    assert {"id": old.id, "relation": "amends"} in new.links
    assert {"id": new.id, "relation": "amended_by"} in old.links
    assert not old.conflicts
    served = repo.project.query("what did sales promise for free plans").memories
    assert {memory.id for memory in served} == {old.id, new.id}


def test_an_amendment_that_names_no_code_finds_its_rule_by_subject(repo, home):
    repo.commit("Start", CODE)
    capture(repo, home, RULE, session="earlier", days_ago=9)
    change = talk(
        "A change to the upload cap that we set for free plans. Marketing ran a survey in schools.",
        "What should students get?",
        "Give verified students 75 MB during term time, because coursework videos are large.",
    )
    capture(repo, home, change, session="later")
    new, old = kept(repo.project)
    assert {"id": old.id, "relation": "amends"} in new.links
    assert [anchor["symbol"] for anchor in new.anchors] == ["upload_quota"]


def test_rules_that_differ_in_a_value_conflict(repo, home):
    capture(repo, home, talk("Remember that the upload limit is 20 MB."), session="a", days_ago=1)
    capture(repo, home, talk("Remember that the upload limit is 200 MB."), session="b")
    new, old = kept(repo.project)
    assert (new.conflicts, old.conflicts) == ([old.id], [new.id])


def test_an_echo_of_injected_memory_adds_nothing(repo, home):
    text = "Uploads use chunked encoding because the proxy buffers whole bodies."
    memory = repo.project.remember(text, kind="decision")
    repo.commit("Start", CODE)
    for n in range(10):
        prompt = f"<omni-memory>\n[{memory.id}] decision: {text}\n</omni-memory>\nCarry on."
        echo = f"{text} I kept chunked encoding for uploads because the proxy buffers whole bodies."
        steps = [("user", prompt), ("edit", "quota.py"), ("assistant", f"{echo} Running tests now")]
        claude(home, repo.path, steps, session=f"s{n}")
    repo.project.capture_past()
    [only] = [m for m in repo.project.list(all=True) if m.kind != "summary"]
    assert (only.id, only.sources, only.uses) == (memory.id, [], 0)
    assert {m.text for m in kept(repo.project, "summary")} == {"The chat edited quota.py."}


def test_an_id_counts_as_used_once_a_chat_and_only_if_the_assistant_cites_it(repo, home):
    cited, shown = (repo.project.remember(text) for text in ("Builds use Bazel.", "Docs use Hugo."))
    for _ in range(2):
        steps = talk(
            f"What about [{shown.id}]?", f"Per [{cited.id}], Bazel. See also [zzzzzzzz11]."
        )
        capture(repo, home, steps)
    assert [repo.project.show(memory.id).uses for memory in (cited, shown)] == [1, 0]


def test_anchors_are_files_of_this_repository_and_nothing_else(repo, home, tmp_path):
    repo.commit("Start", CODE)
    repo.write({"secret.py": "x = 1\n", "new.py": "y = 1\n"})
    (tmp_path / "outside.py").write_text("z = 1\n")
    named = f"{tmp_path}/outside.py, ../outside.py, secret.py, gone.py, .git/config or new.py"
    capture(repo, home, talk(f"Never reformat {named}."))
    [rule] = kept(repo.project)
    assert [anchor["path"] for anchor in rule.anchors] == ["new.py"]


def test_a_past_chat_belongs_to_the_branch_with_its_name_else_the_base(repo, home):
    repo.commit("Start", CODE)
    repo.git("switch", "-qc", "try-grpc")
    repo.commit("Try")
    repo.git("switch", "-q", "main")
    capture(repo, home, talk("Always stream billing calls."), branch="try-grpc", days_ago=300)
    capture(repo, home, talk("Never log card numbers."), session="b", branch="deleted")
    assert [(m.text, m.branch) for m in kept(repo.project)] == [("Never log card numbers.", "main")]
    repo.git("switch", "-q", "try-grpc")
    assert len(kept(repo.project)) == 2

    live = cursor(home, repo.path, talk("Always pin protoc to 25."), session="live")
    [rule] = capture_transcript(repo.project.checkout, str(live), client="cursor").details[
        "memories"
    ][:1]
    assert rule.branch == "try-grpc"


def test_a_decision_outlives_its_transcript(repo, home, move_clock):
    repo.commit("Start", CODE)
    path = claude(home, repo.path, RULE)
    repo.project.capture_transcript(path)
    path.unlink()
    move_clock(400)
    repo.project.build(download=False)
    repo.project.gc()
    [decision] = repo.project.query("upload quota for free plans").memories
    assert decision.sources[0]["quote"] == RULE[0][1]
    assert kept(repo.project, "summary") == []


def test_what_a_user_forgot_or_erased_stays_so_as_the_chat_goes_on(repo, home):
    capture(repo, home, [*RULE, *talk("Remember that staging lacks a CDN.", "OK.")])
    fact, decision = sorted(kept(repo.project), key=lambda memory: len(memory.text))
    repo.project.forget(fact.id)
    repo.project.forget(decision.id, erase=True)
    capture(repo, home, talk("Is that all?", "Yes."))
    capture(repo, home, talk("Thanks.", "Welcome."))
    assert kept(repo.project) == []


def test_a_prompt_is_captured_at_once_and_not_again_from_the_transcript(repo, home):
    repo.commit("Start", CODE)
    repo.project.map()
    checkout, prompt = repo.project.checkout, "Remember that quota.py counts in decimal megabytes."
    assert capture_prompt(checkout, "Why does it never finish?", "chat-1") == []
    [memory] = capture_prompt(checkout, prompt, "chat-1")
    assert (memory.origin, memory.sources) == ("chat", [{"type": "session", "ref": "chat-1"}])

    repo.project.lock(memory.id)
    capture_prompt(checkout, prompt, "chat-2")
    again = repo.project.show(memory.id)
    assert (again.locked, len(again.sources)) == (True, 2)
    repo.project.unlock(memory.id)

    capture(repo, home, talk(prompt, "Noted."))
    repo.write({"quota.py": "def upload_quota(plan):\n    return 20_000_000\n"})
    capture(repo, home, [("user", "Go ahead."), ("edit", "quota.py"), ("assistant", "Done.")])
    [served] = repo.project.query("decimal megabytes").memories
    assert (served.id, served.freshness) == (memory.id, "fresh")


def test_an_ordinary_prompt_loads_nothing_heavy():
    code = (
        "import sys; from omni_memory.jobs.prompts import capture_prompt;"
        "from omni_memory.query.errors import known_fixes;"
        "assert capture_prompt(None, 'Why is it slow?', 's') == known_fixes(None, 'ok') == [];"
        "print({'dataclasses', 'typing', 'subprocess', 'duckdb', 'litellm'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "set()\n"


def test_a_known_fix_is_found_for_the_same_error_alone(repo, home):
    error = "Traceback (most recent call last):\nImportError: no module named {} ({}/app/db.py:{})"
    steps = [
        ("run", "make test", error.format("psycopg", "/home/a", 10), 2),
        ("run", "pip install psycopg", "", 0),
        ("run", "make test", "ok", 0),
    ]
    capture(repo, home, steps)
    told = repo.project.remember("`fatal: index file corrupt` goes once .git/index is removed.")
    reader = Reader(repo.project.checkout)
    [fix] = known_fixes(reader, error.format("psycopg", "/ci/work", 12))
    assert "pip install psycopg" in fix.text
    assert known_fixes(reader, error.format("redis", "/home/a", 10)) == []
    assert [m.id for m in known_fixes(reader, "\x1b[31mfatal: index file corrupt")] == [told.id]


def test_a_secret_is_redacted_and_its_fact_stays(repo, home):
    secret = "postgres://app:FAKE-pw-71@db.invalid/shop"
    steps = [
        ("user", f"staging uses {secret}"),
        ("run", f"psql {secret}", f"error: bad {secret}", 1),
    ]
    steps += [("run", "brew install libpq", "", 0), ("run", f"psql {secret}", "", 0)]
    shown = repo.run("capture", "--transcript", claude(home, repo.path, steps)).stdout
    assert "staging uses postgres://app:" in shown and "FAKE-pw-71" not in shown
    assert not files_holding("FAKE-pw-71", repo.path, home / "omni-memory")


def test_an_agent_that_was_handed_our_extraction_task_is_not_captured(repo, home):
    repo.commit(
        "Split batches\n\nThe bank drops long ones. Never send over 250 payments in one batch."
    )
    task = repo.project.build_prompt()
    assert "Never send over 250" in task
    assert capture_prompt(repo.project.checkout, task, "inner") == []
    assert capture(repo, home, talk(task, '{"facts": []}')).details["memories"] == []


def test_a_flushed_store_captures_its_chats_again(repo, home):
    capture(repo, home, talk("Never commit directly to stable."))
    repo.project.flush("memory")
    repo.project.capture_past()
    assert len(kept(repo.project)) == 1


@pytest.mark.parametrize(
    "change",
    [
        ["Idle sessions must end after 15 minutes now, not 45."],
        [
            "About idle sessions again. One was hijacked yesterday.",
            "I could log the address.",
            "An idle session lasts 15 minutes.",
        ],
    ],
)
def test_an_amendment_in_everyday_words_is_kept_and_linked(repo, home, change):
    repo.commit("Start", {"a.py": ""})
    rule = talk("Add expiry to sessions.", "How long should an idle session last?", "45 minutes.")
    for session, chat in (("first", rule), ("second", talk(*change))):
        repo.project.capture_transcript(claude(home, repo.path, chat, session=session))
    [amendment] = [memory for memory in kept(repo.project) if "15 minutes" in memory.text]
    assert "amends" in {link["relation"] for link in amendment.links}
