"""Capturing "Remember that…" and stated rules from a prompt, as soon as it is typed."""

from __future__ import annotations

from omni_memory.pipeline.chats.cues import may_hold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace.checkout import Checkout


def capture_prompt(checkout: Checkout, prompt: str, session: str) -> list[Memory]:
    """Store what a prompt says is to be kept, and return it. Most prompts cost a substring test."""
    if not may_hold(prompt):
        return []
    from omni_memory.pipeline.chats.spoken import spoken
    from omni_memory.pipeline.chats.standing import standing
    from omni_memory.pipeline.chats.wording import AMENDS, has, said
    from omni_memory.workspace.redact import redact

    sentences = said(redact(spoken(prompt)), typed=True)
    if not (statements := standing(sentences)):
        return []
    from omni_memory.jobs.keeping import Keeper
    from omni_memory.pipeline.chats.findings import Finding
    from omni_memory.query.reader import Reader

    keeper = Keeper(checkout, Reader(checkout))
    keeper.enter(session, checkout.start)
    branch, amends = checkout.head()[0], has(AMENDS, " ".join(sentences))
    kept = [keeper.keep(Finding(s.text, s.kind, amends=amends, branch=branch)) for s in statements]
    keeper.drafts.commit()
    return [memory for memory in kept if memory and memory.status == "active"]
