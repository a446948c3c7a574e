import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from omni_memory.pipeline import encoders
from omni_memory.workspace import settings
from support.models import embedder, reranker
from support.repo import Repo
from support.searching import ids, put

MEMORIES = {
    "car": "Every vehicle needs a permit.",
    "slow": "Reports are sluggish on Mondays.",
    "money": "An invoice is final.",
    "other": "Exports are slow, says the owl.",
}


def with_model(repo, folder):
    settings.save(repo.project.checkout, "embedding_model", embedder(folder))
    put(repo, publish=False, **MEMORIES).build()
    return repo


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    return with_model(Repo.create(tmp_path_factory.mktemp("fleet")), tmp_path_factory.mktemp("m"))


def test_meaning_finds_what_words_cannot(fleet):
    project = fleet.project
    assert project.status().semantic
    assert project.recall("automobile", fast=True) == [] and ids(project.query("automobile")) == []
    assert ids(project.recall("automobile")) == ids(project.inject("automobile")) == ["car"]
    assert {"meaning", "rerank"} <= project.scores("automobile")[0].parts.keys()
    assert ids(project.similar("slow"))[0] == "other"
    assert ids(project.inject("best pizza in the city")) == []


def test_what_most_memories_share_counts_for_little(repo, tmp_path):
    settings.save(repo.project.checkout, "embedding_model", embedder(tmp_path / "model"))
    crowd = {f"car{n}": f"Vehicle {n} has a permit." for n in range(60)}
    put(repo, publish=False, rare="An invoice is final.", **crowd).build()
    hits = repo.project.scores("automobile automobile money", limit=61)
    [rare] = [hit for hit in hits if hit.memory.id == "rare"]
    others = [hit for hit in hits if hit is not rare]
    assert all(rare.similarity < hit.similarity for hit in others) and others
    assert all(rare.parts["meaning"] > hit.parts["meaning"] for hit in others)


def test_a_memory_is_found_by_meaning_before_any_build(fleet):
    memory = fleet.project.remember("The river is crossed by ferry, and payment is in cash.")
    assert memory.id in ids(fleet.project.recall("money"))
    fleet.project.forget(memory.id)


def test_a_clear_exact_match_skips_the_models(fleet, monkeypatch):
    monkeypatch.setattr(encoders, "load", lambda name: pytest.fail("a model was loaded"))
    assert ids(fleet.project.recall("needs a permit")) == ["car"]


def test_a_reranker_has_the_last_word(fleet, tmp_path):
    checkout = fleet.project.checkout
    assert ids(fleet.project.recall("reports with latency")) == ["slow", "other"]
    settings.save(checkout, "rerank_model", reranker(tmp_path / "judge", "owl"))
    try:
        assert ids(fleet.project.recall("reports with latency")) == ["other", "slow"]
    finally:
        settings.save(checkout, "rerank_model", None)


@pytest.mark.parametrize(
    ("args", "banned"),
    [
        (["query", "permit"], "numpy onnxruntime duckdb pyarrow click dataclasses subprocess"),
        (["recall", "--fast", "permit"], "numpy onnxruntime duckdb pyarrow"),
    ],
)
def test_the_fast_tier_loads_nothing_heavy(fleet, args, banned):
    command = [sys.executable, "-X", "importtime", "-m", "omni_memory", *args]
    done = subprocess.run(command, cwd=fleet.path, capture_output=True, text=True)
    assert "[car]" in done.stdout and "tantivy" in done.stderr.split()
    assert not set(banned.split()) & set(done.stderr.split())


def test_only_new_texts_are_embedded_until_the_model_changes(repo, tmp_path, monkeypatch):
    project = with_model(repo, tmp_path / "first").project
    texts, embed = [], encoders.Model.embed
    with monkeypatch.context() as patch:
        patch.setattr(encoders.Model, "embed", lambda m, text: texts.append(text) or embed(m, text))
        put(repo, publish=False, new="The car park closes.").build()
    assert texts == ["The car park closes."]
    assert set(ids(project.recall("automobile"))) == {"car", "new"}

    second = embedder(tmp_path / "second", ("automobile invoice", "river", "list"))
    settings.save(project.checkout, "embedding_model", second)
    assert not project.status().semantic and project.recall("automobile") == []
    project.build()
    assert ids(project.recall("automobile")) == ["money"]

    [rows] = (repo.path / ".omni-memory/cache").glob("vectors-*/rows")
    rows.write_bytes(rows.read_bytes() + b"an append that a crash cut short")
    assert ids(project.recall("automobile")) == ["money"]
    rows.write_bytes(b"")
    assert ids(project.recall("automobile")) == ["money"]


def test_a_broken_model_is_noted_and_words_go_on(repo, tmp_path):
    folder = embedder(tmp_path / "model")
    Path(folder, "onnx/model_quantized.onnx").write_bytes(b"not a model")
    settings.save(repo.project.checkout, "embedding_model", folder)
    report = put(repo, publish=False, **MEMORIES).build()
    assert any("cannot run the model" in note for stage in report.stages for note in stage.notes)
    assert ids(repo.project.recall("permit")) == ["car"]


@contextmanager
def hub(monkeypatch, folder):
    """Serve a folder as the Hugging Face hub does, on loopback, and note each request."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            file = folder / self.path.partition("/resolve/")[2].partition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("ETag", f'"{len(content):040}"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield asked
        server.shutdown()


def test_only_a_direct_build_downloads(repo, tmp_path, monkeypatch):
    embedder(tmp_path / "served")
    with hub(monkeypatch, tmp_path / "served") as asked:
        put(repo, publish=False, **MEMORIES).build(download=False)
        assert ids(repo.project.recall("permit")) == ["car"] and not asked
        repo.run("build")
    assert ids(repo.project.recall("automobile")) == ["car"]


def test_a_failed_download_is_noted_and_not_repeated(repo, tmp_path, monkeypatch):
    with hub(monkeypatch, tmp_path / "nothing") as asked:
        assert "could not be fetched" in repo.run("build").stdout
        asked.clear()
        report = put(repo, publish=False, **MEMORIES).build()
    assert any("earlier today" in note for stage in report.stages for note in stage.notes)
    assert not asked and not repo.project.status().semantic
