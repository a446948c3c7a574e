"""Each fault that `doctor` finds is mended by the command that it gives."""

import shutil
import subprocess

import pytest

from omni_memory import Project
from omni_memory.clients import wiring
from omni_memory.clients.checks import Check

pytestmark = pytest.mark.usefixtures("workers")


@pytest.fixture
def ready(repo):
    repo.commit("Start", {"tax.py": "def total(lines):\n    return sum(lines)\n"})
    repo.project.bind("claude-code")
    repo.project.build(download=False)
    return repo


@pytest.fixture
def no_server(monkeypatch):
    """Starting the server takes a second, and one test does it."""
    monkeypatch.setattr(wiring, "_start_server", lambda _: Check("MCP", "ok", ""))


def complaints(repo):
    checks = repo.project.doctor().checks
    return {check.name: check for check in checks if check.status != "ok" and check.name != "model"}


def test_a_sound_set_up_passes_and_is_not_changed(ready):
    health = ready.json("doctor")

    checks = {check["name"]: check for check in health["checks"]}
    assert health["ok"]
    assert checks.keys() >= {"git", "store", "index", "graph", "AGENTS.md", "model", "LLM"}
    assert "fired SessionStart" in checks["hooks: claude-code"]["detail"]
    assert checks["graph"]["detail"] == "4 files"  # one of code, and three that `bind` wrote
    assert "14 tools" in checks["MCP"]["detail"]
    assert (checks["model"]["status"], checks["model"]["fix"]) == ("warning", "omni-memory build")
    assert ready.project.logs() == ready.project.agents() == []


def test_a_rules_file_in_the_way_of_clines_hooks_is_one_note_with_its_mend(ready, no_server):
    ready.write({".clinerules": "Be brief.\n"})
    outcome = ready.project.bind("cline")
    mend = complaints(ready)["hooks: cline"].fix
    assert not outcome.faults and any(mend in note for note in outcome.notes)

    subprocess.run(mend, shell=True, cwd=ready.path, check=True, capture_output=True)
    assert complaints(ready) == {}
    assert (ready.path / ".clinerules/rules.md").read_text() == "Be brief.\n"


def test_the_commands_that_it_gives_mend_the_faults(ready, no_server):
    settings = ready.path / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace('"/', '"/moved/'))
    ready.write({"CLAUDE.md": "Mine\n", ".mcp.json": None, ".git/hooks/post-merge": None})
    shutil.rmtree(ready.path / ".omni-memory/cache")
    (ready.path / ".git/omni-memory/memory.duckdb").write_bytes(b"\xff" * 20_000)
    ready.project.off()

    found = complaints(ready)
    assert found.keys() == {
        *("store", "settings", "index", "graph", "git hooks", "AGENTS.md"),
        *("hooks: claude-code", "MCP: claude-code"),
    }
    for fix in dict.fromkeys(check.fix for check in found.values()):
        subprocess.run(fix, shell=True, cwd=ready.path, check=True, capture_output=True)

    assert complaints(ready) == {}


def test_unreadable_settings_are_told_once_with_their_file(ready, no_server):
    ready.write({".omni-memory/config.toml": "budget = lots\n"})
    found = complaints(ready)
    assert "config.toml" in found["settings"].fix
    assert found.keys() == {"settings", "hooks: claude-code"}


def test_a_provider_that_is_on_with_no_key_is_a_fault(repo, no_server):
    repo.project.configure("llm_providers", ["openai"])
    assert complaints(repo)["LLM"].fix == "omni-memory key openai"


def test_outside_a_repository_it_says_so(tmp_path):
    health = Project(tmp_path).doctor()
    assert not health.ok
    assert [check.fix for check in health.checks] == ["git init"]
