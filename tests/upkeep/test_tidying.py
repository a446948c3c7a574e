import json

from support.branching import module, started


def test_compacted_lessons_are_each_found_by_their_own_words(repo):
    project, ports = started(repo).project, {"Linux": 8001, "macOS": 8002, "Windows": 8003}
    lessons = {
        system: project.remember(
            f"On {system} the dev server must bind port {port}.", kind="lesson"
        )
        for system, port in ports.items()
    }
    project.remember("Invoices are numbered by the ledger.", kind="lesson")
    [summary] = project.compact()
    assert {link["id"] for link in summary.links} == {lesson.id for lesson in lessons.values()}
    assert "dev server" in summary.text and "Linux" not in summary.text
    assert project.compact() == []
    for system, port in ports.items():
        assert project.recall(f"{system} {port}")[0].id == lessons[system].id
    project.remember("On FreeBSD the dev server must bind port 8004.", kind="lesson")
    [grown] = project.compact()
    assert len(grown.links) == 4 and project.show(summary.id).superseded_by == grown.id


def test_reflect_reports_and_consolidate_tidies(repo, tmp_path):
    project = started(repo).project
    for n in range(3):
        repo.commit(f"Edit {n}", {"busy.py": module(f"busy{n}"), "core.py": module(f"core{n}")})
    links = [{"id": "twin", "relation": "related"}, {"id": "nothing", "relation": "related"}]
    records = [
        {"id": "kept", "text": "Deploys need a green build.", "created_at": "2026-01-01"},
        {"id": "twin", "text": "deploys need a green build", "tags": ["ci"]},
        {"id": "near", "text": "Deploys need a green build and a review.", "links": links},
        {"id": "low", "text": "Upload limit is 20 MB.", "anchors": [{"path": "core.py"}]},
        {"id": "high", "text": "Upload limit is 200 MB."},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    project.import_(tmp_path / "in.jsonl")
    found = project.reflect()
    assert [[m.id for m in group] for group in found.duplicates] == [["kept", "twin"]]
    assert [{m.id for m in each.memories} for each in found.contradictions] == [{"low", "high"}]
    assert [(file.path, file.commits) for file in found.uncovered] == [("busy.py", 3)]

    assert project.consolidate().duplicates == {"twin": "kept"}
    assert {m.id for m in project.list()} == {"kept", "near", "low", "high"}
    assert project.show("near").links == [{"id": "kept", "relation": "related"}]
    assert project.consolidate().duplicates == {}
    project.restore("twin")
    assert project.consolidate().duplicates == {}
