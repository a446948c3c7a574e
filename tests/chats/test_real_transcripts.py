"""`capture --past` on what real clients write, with no hooks bound."""

import pytest

from support.clients import ClaudeCode, Codex, Gemini, OpenCode, other
from support.transcripts import kept

RULE = "Never commit directly to stable."
CHECK = "grep -q ready conf.txt || { echo 'LedgerError: currency table is not loaded'; exit 3; }\n"


@pytest.mark.parametrize("kind", [ClaudeCode, *map(other, (Codex, Gemini, OpenCode))])
def test_a_real_transcript_gives_its_rule_fix_and_summary(repo, kind):
    files = {"check.sh": CHECK, "conf.txt": "waiting\n", "AGENTS.md": "Always obey this file.\n"}
    repo.commit("Start", files)
    client = kind(repo)
    run, edit = client.shell("sh check.sh"), client.edit("conf.txt", "waiting", "ready")
    client.chat(f"{RULE} Get the ledger check green.", run, client.read("conf.txt"), edit, run)

    assert repo.project.capture_past().details["chats"] == 1
    found = {memory.kind: memory for memory in kept(repo.project)}
    assert found.keys() == {"constraint", "error_pattern"}
    assert found["constraint"].text == RULE
    assert "`LedgerError: currency table is not loaded`" in found["error_pattern"].text
    assert [anchor["path"] for anchor in found["error_pattern"].anchors] == ["conf.txt"]
    [summary] = kept(repo.project, "summary")
    assert summary.text == "A chat about: Get the ledger check green. The chat edited conf.txt."
