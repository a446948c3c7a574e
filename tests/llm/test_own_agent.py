"""`build --prompt` and `capture`, and the reading of answers that they share with an LLM."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory.jobs.extraction import NOTHING_LEFT
from omni_memory.pipeline.llm import answers
from omni_memory.pipeline.llm.passages import MAX_PASSAGE, of_file
from support.llm import NOTHING, facts, passages
from support.transcripts import claude, kept, talk

WHY = "The bank drops a batch that holds more than 250 payments, so longer lists are split."
FACT = {"quote": "drops a batch that holds more than 250", "text": "Bank batches end at 250 items."}


def module(name, functions):
    return "".join(f"def {name}_{n}(value):\n    return value + {n}\n\n" for n in range(functions))


def test_an_agent_is_given_everything_once_and_its_facts_are_checked(repo, home):
    repo.commit(f"Split batches\n\n{WHY}", {"bank.py": module("send", 600)})
    repo.project.capture_transcript(claude(home, repo.path, talk("Why is payroll late?")))
    task = repo.run("build", "--prompt").stdout
    assert "omni-memory capture" in task and WHY in task and "payroll" in task
    assert repo.project.build_prompt() == task.strip()

    claude(home, repo.path, talk("And one more question."))
    repo.project.capture_past()
    invented = FACT | {"quote": "the bank is closed on Sundays"}
    refused = repo.run("capture", stdin=facts(invented), code=1)
    assert "its quote is not in its source" in refused.stdout
    [memory] = repo.json("capture", stdin=facts(FACT, invented))["memories"]
    assert memory["sources"][0]["ref"] == repo.git("rev-parse", "HEAD")
    assert [anchor["path"] for anchor in memory["anchors"]] == ["bank.py"]

    seen = list(passages(task).values())
    while (task := repo.project.build_prompt()) != NOTHING_LEFT:
        seen += passages(task).values()
        repo.project.capture(NOTHING)
    everything = "\n".join(seen)
    assert {everything.count(part) for part in (WHY, "payroll", "one more", "send_599(")} == {1}


def test_an_agent_may_quote_a_file_that_it_read_for_itself(repo):
    repo.commit("Start", {"bank.py": f"# {WHY}\n{module('send', 5)}"})
    repo.project.capture(json.dumps([FACT | {"files": "bank.py"}]))
    assert [memory.sources[0]["ref"] for memory in kept(repo.project)] == ["bank.py"]
    assert WHY in repo.project.build_prompt()


def test_input_that_is_no_answer_is_refused_with_its_cause(repo):
    assert "--transcript" in repo.run("capture", code=2).stderr
    assert "no whole JSON" in repo.run("capture", stdin='{"storage_path": "x"}', code=1).stderr


@pytest.mark.parametrize(
    "answer",
    [
        'Checked {cart}: {"facts": [1]} Anything else?',
        '<think>{"facts": [2]}</think>{"Facts": [1]}',
        "\ufeff```json\r\n[1]\r\n```",
        '{"note": {"a": []}} {"memories": [1]}',
    ],
)
def test_json_is_found_amid_talk(answer):
    assert answers.listed(answer) == [1]


@pytest.mark.parametrize(
    "answer", ["", '{"facts": [{"files": []}, {', "[" * 9999, '{"' * 9999, " " * 2_000_001], ids=len
)
def test_half_an_answer_is_none(answer):
    with pytest.raises(answers.BrokenAnswer):
        answers.listed(answer)


VALUES = st.none() | st.integers() | st.text(max_size=5) | st.just("\ud800") | st.lists(st.none())
FIELDS = st.sampled_from(["text", "quote", "Evidence", "kind", "passage", "files", "symbols"])


@given(st.lists(st.dictionaries(FIELDS, VALUES) | VALUES, max_size=3), st.text(max_size=5))
def test_any_answer_gives_a_fact_or_a_fault_for_each_item(items, talk_before):
    with suppress(answers.BrokenAnswer):
        found, faults = answers.parse(answers.listed(f"{talk_before} {facts(*items)}"))
        assert len(found) + len(faults) == len(items)


def test_an_edit_leaves_most_of_a_files_passages_as_they_were():
    text = module("step", 1500)
    before, after = (of_file("a.py", t.encode()) for t in (text, module("new", 9) + text))
    assert max(len(passage.text) for passage in before) <= MAX_PASSAGE
    assert len({p.id for p in after} - {p.id for p in before}) <= 3 < len(before) / 4
