import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory import OmniError, Project
from omni_memory.jobs import formats
from omni_memory.pipeline.formats import jsonlines, markdown, omega
from omni_memory.pipeline.records import parse_record
from support.branching import clone, remote, served, squash, started, switch, work
from support.samples import billing

ONE, TWO = {"text": "Größe zählt.\u2028Wirklich."}, {"text": "Two."}
LINES = [json.dumps(record, ensure_ascii=False) for record in (ONE, TWO)]


def read(tmp_path, content, name="in.jsonl"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [record for _, record in formats.read_records(str(tmp_path / name), None)[0]]


@pytest.mark.parametrize(
    "saved",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n",
        "\r".join(LINES),
        "\ufeff" + "\n\ufeff".join(LINES),
        json.dumps([ONE, TWO], indent=2),
        json.dumps(ONE, indent=2) + json.dumps(TWO, indent=2),
    ],
)
def test_json_lines_as_people_save_them(tmp_path, saved):
    assert read(tmp_path, saved) == [ONE, TWO]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (LINES[1] + '\n\n{"text": "cut', "line 3 is not JSON"),
        ("[" + LINES[1], "cut short"),
        (LINES[0].encode("utf-16"), "UTF-16"),
        ('\n{"text": "Größe"}'.encode("cp1252"), "line 2 is not UTF-8"),
        ('{"text": ' + "[" * 100_000, "nesting"),
        ("ENC:gAAAAAB", "OMEGA_ENCRYPT=0"),
        ('{"version": "omega-sqlite-v1"}', "nodes"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, saved, cause):
    with pytest.raises(OmniError, match=cause):
        read(tmp_path, saved)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.jsonl", "wb") as file:
        file.truncate(formats.MAX_IMPORT_BYTES + 1)
    with pytest.raises(OmniError, match="limit of 500 MB"):
        formats.read_records(str(tmp_path / "huge.jsonl"), None)


@pytest.mark.parametrize(
    "spelling",
    ["2026/03/01", "1 March 2026", "Mar 1, 2026", "Sun, 01 Mar 2026 02:00:00 +0200", 1772323200],
)
def test_unambiguous_dates_are_read(spelling):
    assert parse_record(TWO | {"created_at": spelling}, "here").created_at == "2026-03-01T00:00:00Z"


NOTES = """\
---
name: notes
---
# Project notes

<!-- a comment -->
## Decisions
- Totals round half-even in `billing/tax.py`,
  because the ledger does.
  - Refunds too.
- [Index](other.md)

## Build
Before a release:
1. [x] Run the linter.

Start it like so:
```sh
make run
```

| Service | Port |
|---|---|
| api | 8000 |
"""


def test_markdown_notes(repo, tmp_path):
    project = billing(repo).project
    (tmp_path / "MEMORY.md").write_bytes(("\ufeff" + NOTES).replace("\n", " \r\n").encode())
    project.import_(tmp_path / "MEMORY.md")
    first = "Totals round half-even in `billing/tax.py`, because the ledger does.\n  - Refunds too."
    assert served(repo) == {
        first,
        "Before a release: Run the linter.",
        "Start it like so:\n```sh\nmake run\n```",
        "Service: api; Port: 8000",
    }
    [decision] = project.list(kinds=["decision"])
    assert (decision.tags, decision.anchors[0]["path"]) == (["decisions"], "billing/tax.py")
    assert project.import_(tmp_path).unchanged == 4


def test_omegas_export(repo, tmp_path):
    def node(n, content, **metadata):
        return {
            "id": f"mem-{n:012x}",
            "content": content,
            "created_at": "2026-03-01T10:00:00+00:00",
            "access_count": n,
            "last_accessed": None,
            "ttl_seconds": 86400,
            "metadata": {"project": str(repo.path)} | metadata,
        }

    project, saved = billing(repo).project, {"task_title": "Rotate keys", "plan": "One by one"}
    nodes = [
        node(1, "Invoice.total rounds half-even.", event_type="decision", tags=["tax"]),
        node(2, "Use postgres://app:FAKE-pw-71@db.invalid/shop", event_type="lesson_learned"),
        node(3, "Totals round up.", superseded=True, superseded_by="the decision of March 1"),
        node(4, "Checkpoint", event_type="checkpoint", checkpoint_data=saved),
        node(5, "Renew it.", event_type="reminder", remind_at="2026-04-01T09:00:00+00:00"),
        node(6, "Another project's.", project=str(tmp_path / "elsewhere")),
    ]
    (tmp_path / "out.json").write_text(json.dumps({"version": "omega-sqlite-v1", "nodes": nodes}))
    report = project.import_(tmp_path / "out.json")
    assert (report.imported, report.notes) == (5, ["Left 1 note of other projects (elsewhere)."])
    decision, lesson, old, checkpoint, reminder = (project.show(n["id"]) for n in nodes[:5])
    assert (decision.status, decision.uses, decision.tags) == ("active", 1, ["tax"])
    assert decision.anchors[0]["symbol"] == "Invoice.total"
    assert lesson.kind == "lesson" and "FAKE-pw" not in project.export()
    assert (old.status, checkpoint.status) == ("superseded", "expired")
    assert checkpoint.metadata["task"] == "Rotate keys"
    assert reminder.metadata == {"due_at": "2026-04-01T09:00:00Z"}


def test_an_export_keeps_merged_and_unmerged_apart_in_another_clone(repo, tmp_path):
    started(repo)
    for name in ("merged", "open"):
        switch(repo, name, "main")
        work(repo, name)
        repo.project.remember(f"Learned on {name}.")
    switch(repo, "main")
    squash(repo, "merged")
    other = clone(remote(repo), "other")
    other.run("import", "-", stdin=repo.project.export())
    assert served(other) == {"Learned on merged."}
    repo.git("push", "-q", "origin", "open")
    other.git("fetch", "-q")
    other.git("switch", "-q", "open")
    assert served(other) == {"Learned on merged.", "Learned on open."}


def test_global_memory_makes_a_round_trip(tmp_path, monkeypatch):
    project = Project(tmp_path)
    project.remember("Prefer pathlib.", is_global=True, lock=True, tags=["style"])
    before = project.export("all.jsonl", is_global=True)
    monkeypatch.setenv("OMNI_MEMORY_HOME", str(tmp_path / "new-home"))
    project.import_("all.jsonl", is_global=True)
    assert project.export(is_global=True) == before


@given(st.lists(st.sampled_from([*'[]{},:"\n 1a\\', '{"text": "A."}'])).map("".join))
def test_any_text_is_values_or_a_named_fault(text):
    try:
        assert all(place.startswith("in line ") for place, _ in jsonlines.values(text, "in"))
    except OmniError as error:
        assert str(error).startswith("in ")


@given(st.lists(st.sampled_from([*"\n\n\r\t #>|-*:`a", "1. ", "```", "---", "|-|"])).map("".join))
def test_any_markdown_gives_sound_records(text):
    assert all(parse_record(record, where).text for where, record in markdown.notes(text, "in"))


ODD = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.just([{}])
KEYS = "id content created_at ttl_seconds access_count superseded remind_at checkpoint_data tags"


@given(
    st.dictionaries(st.sampled_from(KEYS.split()), ODD, max_size=3),
    st.sampled_from(["checkpoint", "reminder", "decision"]),
)
def test_any_omega_note_is_a_record_or_a_named_fault(odd, kind):
    node = {
        "content": "A.",
        "created_at": "2026-03-01",
        "metadata": odd | {"event_type": kind},
    } | odd
    try:
        for where, record in omega.records({"nodes": [node]}, "in", lambda _: True)[0]:
            assert parse_record(record, where).text
    except OmniError as error:
        assert str(error).startswith("in note 1")
