import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory import OmniError
from omni_memory.workspace.journal import Journal


@pytest.fixture
def journal(tmp_path):
    return Journal(str(tmp_path / "log" / "journal"))


def texts(journal):
    return [entry["text"] for entry in journal.read()[0]]


def test_entries_are_numbered_and_a_reader_catches_up(journal):
    journal.append([{"text": "a"}, {"text": "b"}])
    _, position = journal.read()
    journal.append([{"text": "c"}])
    entries, end = journal.read(position)
    assert [(entry["n"], entry["text"]) for entry in entries] == [(3, "c")]
    assert end == journal.position()


def test_a_torn_line_costs_only_itself(journal):
    journal.append([{"text": "kept"}, {"text": "torn"}])
    os.truncate(journal.path, os.path.getsize(journal.path) - 9)
    journal.append([{"text": "later"}])
    assert texts(journal) == ["kept", "later"]
    assert journal.damaged_lines() == 1


def test_a_rewrite_sends_readers_back_to_the_start(journal):
    journal.append([{"text": "a"}, {"text": "secret"}])
    _, position = journal.read()
    journal.rewrite(lambda entries: [e for e in entries if e["text"] != "secret"])
    assert [entry["text"] for entry in journal.read(position)[0]] == ["a"]


def test_a_newer_journal_is_refused(journal):
    journal.append([{"text": "a"}])
    with open(journal.path, "r+b") as file:
        file.write(b"omni-memory-journal 9")
    with pytest.raises(OmniError, match="upgrade"):
        journal.append([{"text": "b"}])


@given(st.lists(st.text(), min_size=1, max_size=5), st.integers(0, 999), st.binary(max_size=9))
def test_spoiled_bytes_never_invent_an_entry_or_stop_writes(tmp_path_factory, said, at, junk):
    journal = Journal(str(tmp_path_factory.mktemp("fuzz") / "journal"))
    journal.append({"text": text} for text in said)
    assert texts(journal) == said
    with open(journal.path, "r+b") as file:
        header = len(file.readline())
        file.seek(header + at % (os.path.getsize(journal.path) - header))
        file.write(junk)
    journal.append([{"text": "after"}])
    *survivors, last = texts(journal)
    assert last == "after"
    assert set(survivors) <= set(said)
    assert len(survivors) >= len(said) - 2
