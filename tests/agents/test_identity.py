"""With a real client, a chat is one agent in its hooks, its shell and its MCP server."""

import pytest

from support.clients import ClaudeCode, Codex, Gemini, OpenCode, other
from support.hooks import settle
from support.loopback import Call


@pytest.mark.parametrize(
    ("kind", "tool"),
    [
        (ClaudeCode, "mcp__omni-memory__coordinate"),
        other(Codex, "mcp__omni_memory.coordinate"),
        other(Gemini, "mcp_omni-memory_coordinate"),
        other(OpenCode, "omni-memory_coordinate"),
    ],
)
def test_a_chat_is_not_warned_of_its_own_claims(shop, kind, tool):
    client, project, seen = kind(shop), shop.project, []
    project.bind(client.name)
    project.configure("on_claimed_edit", "deny")

    def look():
        seen.extend(project.agents())
        return "Done."

    requests = client.chat(
        "Tidy the notes",
        Call(tool, {"action": "claim", "target": "docs"}),
        client.shell("omni-memory claim billing"),
        client.read("docs/notes.md"),
        client.edit("docs/notes.md", "Notes", "Tidy notes"),
        look,
    )
    settle(shop)

    [agent] = seen
    is_sandboxed = kind is Codex
    assert agent.client == client.name
    assert agent.claims == (["docs"] if is_sandboxed else ["docs", "billing"])
    assert ("in a sandbox, use the MCP tools" in requests[-1]) == is_sandboxed
    assert "is claimed" not in requests[-1]
    assert (shop.path / "docs/notes.md").read_text() == "Tidy notes\n"
