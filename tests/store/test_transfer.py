import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory import OmniError
from omni_memory.pipeline.records import parse_record
from omni_memory.schemas.memory import FIELDS
from omni_memory.schemas.tables.memories import to_arrow
from support.samples import billing


def lines(tmp_path, *records):
    path = tmp_path / "memories.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def durable(project):
    ignored = {"topic": None}
    return {
        m.id: m.replace(
            links=[link for link in m.links if link["relation"] != "similar"], **ignored
        )
        for m in project.list(all=True)
    }


def test_export_flush_import_is_a_round_trip(repo, tmp_path):
    project = billing(repo).project
    project.build()
    first = project.remember("Totals exclude tax.", symbols=["Invoice.total"], tags=["tax"])
    second = project.remember("Refunds go through the ledger.", kind="decision", lock=True)
    project.link(first.id, second.id)
    project.used(first.id)
    project.forget(project.recall("why integer cents")[0].id)
    project.build()
    before = durable(project)

    repo.run("export", tmp_path / "all.jsonl")
    repo.run("flush", "-y")
    assert project.list(all=True) == []
    assert repo.json("import", tmp_path / "all.jsonl")["imported"] == len(before)
    assert durable(project) == before
    project.build()
    assert durable(project) == before


def test_flushing_the_graph_keeps_what_was_said(repo):
    project = billing(repo).project
    kept = project.remember("Refunds go through the ledger.")
    project.build()
    project.flush("graph")
    assert [memory.id for memory in project.list()] == [kept.id]
    project.flush("memory")
    assert project.list(all=True) == []


def test_a_clashing_id_is_reported_and_a_repeat_adds_nothing(repo, tmp_path):
    project = billing(repo).project
    path = lines(tmp_path, {"id": "a1", "text": "One."}, {"text": "Two."})
    assert project.import_(path).imported == 2
    assert project.import_(path).unchanged == 2
    assert project.import_(lines(tmp_path, {"id": "a1", "text": "Other."})).clashes == ["a1"]
    assert project.show("a1").text == "One."


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"storage_path": "x"}, "text"),
        ({"text": "Two.", "kind": "rumour"}, "kind"),
        ({"text": "Two.", "id": "a] [b"}, "id"),
        ({"text": "Two.", "created_at": "01/02/2024"}, "2027-01-02"),
        ({"text": "Two.", "anchors": [{"path": "../../etc/passwd"}]}, "inside the repository"),
    ],
)
def test_one_bad_record_refuses_the_file_with_its_cause(repo, tmp_path, bad, cause):
    project = billing(repo).project
    with pytest.raises(OmniError, match=cause):
        project.import_(lines(tmp_path, {"text": "One."}, bad))
    assert project.list(all=True) == []


def test_a_file_as_people_save_it_reads_like_a_clean_one(repo, tmp_path):
    record = {
        "Text": "Größe zählt.",
        "Kind": "Error Pattern",
        "created_at": "2026-03-01 12:00+02:00",
    }
    path = tmp_path / "saved.jsonl"
    path.write_bytes(f"\ufeff\r\n{json.dumps(record, ensure_ascii=False)}\r\n\r\n".encode())
    repo.project.import_(path)
    [memory] = repo.project.list()
    assert (memory.text, memory.kind) == ("Größe zählt.", "error_pattern")
    assert memory.created_at == "2026-03-01T10:00:00Z"


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["path", "id", "type", "text", "at"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(list(FIELDS)), VALUES, max_size=2))
def test_any_record_is_refused_or_fits_the_store(fields):
    try:
        memory = parse_record({"text": "A fact."} | fields, "line 1")
    except OmniError as error:
        assert str(error).startswith("line 1: `")
    else:
        assert to_arrow([memory]).num_rows == 1
