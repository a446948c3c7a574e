"""One short summary a chat: what was asked, and which files were edited."""

from collections.abc import Mapping
from typing import Any

from omni_memory.pipeline.chats import wording
from omni_memory.pipeline.chats.findings import Finding
from omni_memory.pipeline.chats.standing import standing
from omni_memory.pipeline.chats.threads import Thread
from omni_memory.workspace.text import shorten

KEY = "summary"
_MAX_REQUEST = 140
_MAX_REQUESTS = 3
_MAX_FILES = 50
_NAMED_FILES = 5
_MIN_TERMS = 2
#: With no edit and nothing kept, a thread is worth a mention only from this many turns on.
_MIN_TURNS = 3


class Summary:
    """It grows a thread at a time, from the `metadata` of the summary that is already stored."""

    def __init__(self, metadata: Mapping[str, Any]) -> None:
        self.asked: list[str] = list(metadata.get("asked", ()))
        self.edited: list[str] = list(metadata.get("edited", ()))
        self._last: Thread = []

    def add(self, thread: Thread, edited: list[str], *, fruitful: bool) -> None:
        if not (edited or fruitful or len(thread) >= _MIN_TURNS):
            return
        self._last = thread
        self.edited = list(dict.fromkeys([*self.edited, *edited]))[:_MAX_FILES]
        if (request := _request(thread)) and request not in self.asked:
            self.asked = [*self.asked[: _MAX_REQUESTS - 1], request]

    def finding(self) -> Finding | None:
        parts = [f"A chat about: {wording.joined(self.asked)}"] if self.asked else []
        if self.edited:
            more = len(self.edited) - _NAMED_FILES
            rest = f" and {more} more" if more > 0 else ""
            parts.append(f"The chat edited {', '.join(self.edited[:_NAMED_FILES])}{rest}.")
        if not parts or not self._last:
            return None
        last, facts = self._last[-1].prompt, {"asked": self.asked, "edited": self.edited}
        return Finding(
            " ".join(parts), "summary", KEY, metadata=facts, at=last.at, branch=last.branch
        )


def _request(thread: Thread) -> str | None:
    """Return the first sentence that asks for something lasting, and is not kept on its own."""
    sentences = thread[0].asked
    kept = {s for statement in standing(sentences, facts=True) for s in statement.sentences}
    for sentence in (wording.bare(s) for s in sentences if s not in kept):
        idle = f"{wording.PASSING}|{wording.HEDGE}|{wording.SMALL_TALK}|{wording.DANGLING}"
        if len(wording.terms(sentence)) >= _MIN_TERMS and not wording.has(idle, sentence):
            return shorten(sentence, _MAX_REQUEST)
    return None
