"""Ingesting documents, and ingesting them again."""

import pytest

from omni_memory.query.where import Where
from omni_memory.workspace.errors import NotFound, OmniError
from support.documents import pdf
from support.repo import files_holding

GUIDE = "# Backups\n\nBackups run nightly.\n\n# Uploads\n\nThe upload limit is 20 MB.\n"


def counts(repo, path="guide.md"):
    [document] = repo.project.ingest(path).documents
    return document.added, document.unchanged, document.replaced


def texts(repo):
    return {memory.text: memory for memory in repo.project.list() if memory.origin == "document"}


def test_a_passage_is_recalled_with_its_page(repo, tmp_path):
    path = tmp_path / "ops.pdf"
    path.write_bytes(pdf("Lunch is at noon.", "Certificates rotate every quarter."))
    assert "2 passages from 1 document" in repo.run("ingest", path, "--tag", "ops").stdout
    memory = repo.project.recall("when do certificates rotate", fast=True)[0]
    assert (memory.origin, memory.tags, memory.anchors) == ("document", ["ops"], [])
    assert memory.sources == [{"type": "document", "ref": str(path.resolve()), "detail": "page 2"}]


def test_a_changed_file_replaces_its_passages_and_the_rest_keep_their_ids(repo):
    repo.commit("Start", {"guide.md": GUIDE})
    assert (counts(repo), counts(repo)) == ((2, 0, 0), (0, 2, 0))
    first = texts(repo)
    repo.write({"guide.md": GUIDE.replace("20", "200")})
    repo.project.check()
    assert {memory.freshness for memory in texts(repo).values()} == {"stale"}
    assert counts(repo) == (1, 1, 1)
    repo.project.build(download=False)
    second = texts(repo)
    assert set(second) == {"Backups: Backups run nightly.", "Uploads: The upload limit is 200 MB."}
    assert second["Backups: Backups run nightly."].id == first["Backups: Backups run nightly."].id
    assert {(m.freshness, *m.conflicts) for m in second.values()} == {("fresh",)}
    repo.write({"guide.md": GUIDE})
    assert counts(repo) == (1, 1, 1)
    assert texts(repo).keys() == first.keys()


def test_a_forgotten_passage_stays_forgotten_and_a_locked_one_stays(repo):
    repo.write({"guide.md": GUIDE})
    counts(repo)
    backups, uploads = (memory for _, memory in sorted(texts(repo).items()))
    repo.project.forget(backups.id)
    repo.project.lock(uploads.id)
    repo.write({"guide.md": GUIDE.partition("# Uploads")[0]})
    counts(repo)
    assert list(texts(repo)) == [uploads.text]


def test_the_passages_of_a_renamed_file_keep_their_ids_and_verdicts(repo):
    repo.commit("Start", {"guide.md": GUIDE})
    counts(repo)
    kept, forgotten = texts(repo).values()
    repo.project.forget(forgotten.id)
    repo.commit("Rename", {"guide.md": None, "manual.md": GUIDE})
    assert counts(repo, "manual.md") == counts(repo, "manual.md") == (0, 2, 0)
    assert [(m.id, m.sources[0]["ref"]) for m in repo.project.list()] == [(kept.id, "manual.md")]


def test_a_folder_skips_what_is_ignored_or_unreadable_but_a_named_file_stops_all(repo):
    files = {"docs/guide.md": GUIDE, "docs/bad.pdf": "no", "docs/scan.pdf": pdf("")}
    repo.write(files | {"docs/out/a.md": "Built.", "docs/a.py": "A = 1", ".gitignore": "out/"})
    with pytest.raises(OmniError, match=r"docs/bad\.pdf is not a PDF"):
        repo.project.ingest("docs/guide.md", "docs/bad.pdf")
    with pytest.raises(NotFound):
        repo.project.ingest("nowhere")
    assert not texts(repo)
    bad, scan = repo.project.ingest("docs").notes
    assert "docs/bad.pdf" in bad and "OCR" in scan
    assert {memory.sources[0]["ref"] for memory in texts(repo).values()} == {"docs/guide.md"}


def test_entities_scope_passages_and_secrets_reach_no_file(repo, tmp_path):
    path = tmp_path / "ops.txt"
    path.write_text("Staging uses postgres://app:FAKE-pw-71@db.invalid/shop for the ledger.")
    with pytest.raises(NotFound, match="entity add"):
        repo.project.ingest(path, entities=["billing"])
    for name in ("Billing", "Ledger"):
        repo.run("entity", "add", name)
    repo.run("ingest", path, "--entity", "billing")
    [memory] = repo.project._reader().find(Where(entities=["Billing"]))
    assert memory.entities == ["Billing", "Ledger"]
    assert not files_holding("FAKE-pw-71", repo.path)
