"""Capturing "Remember that…" and stated rules from a prompt, as soon as it is typed.

This runs inside a hook, so it opens no index and parses no code. The capture of the transcript at
the end of the turn gives the same memory its author, anchors, amendments and conflicts.
"""

from __future__ import annotations

from omni_memory.pipeline.chats.cues import may_hold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.schemas.memory import Memory, Source
    from omni_memory.workspace.checkout import Checkout


def capture_prompt(checkout: Checkout, prompt: str, session: str) -> list[Memory]:
    """Store what a prompt says is to be kept, and return it. Most prompts cost a substring test."""
    if not may_hold(prompt):
        return []
    from omni_memory.pipeline.chats.spoken import spoken
    from omni_memory.pipeline.chats.standing import standing, statement_id
    from omni_memory.pipeline.chats.wording import said
    from omni_memory.workspace.redact import redact

    if not (statements := standing(said(redact(spoken(prompt)), typed=True))):
        return []
    from omni_memory.schemas import entries
    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace import clock, journals
    from omni_memory.workspace.branches.stamps import stamp

    source: Source = {"type": "session", "ref": session}
    branch, branch_id = stamp(checkout)
    common = Memory(origin="chat", sources=[source], branch=branch, branch_id=branch_id)
    common.created_at = clock.stamp()
    memories = [
        common.replace(id=statement_id(s.text, branch_id), text=s.text, kind=s.kind)
        for s in statements
    ]
    # A verdict that carries its memory creates it, or else adds to the one that is there.
    revived = {"status": "active", "status_reason": None, "superseded_by": None}
    changes = {"op": "repeated", "add": {"sources": [source]}, "set": revived}
    journals.record(checkout, [entries.put(memory) | changes for memory in memories])
    return memories
