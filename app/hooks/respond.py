"""What each event does. Each step stands alone, so that one fault costs only its own part."""

from __future__ import annotations

import os
from functools import cached_property

from omni_memory.hooks.chat import Chat
from omni_memory.hooks.failure import report
from omni_memory.jobs import background
from omni_memory.workspace import activity, bindings, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from omni_memory.hooks.event import Event
    from omni_memory.query.reader import Reader
    from omni_memory.query.slices import Slice
    from omni_memory.schemas.dialects import Reply
    from omni_memory.workspace.checkout import Checkout

#: Claude Code shows only a preview of more than 10,000 characters.
MAX_CONTEXT = 9500
#: Journal entries past which a hook has the index published again, since each slows every read.
_BEHIND = 50
_PRESENCE = {"before_tool": "before_edit", "tool_failed": "tool", "compact": "stop"}
#: Marks among what a chat has seen.
_BRIEFED, _COMPACTED, _QUEUED = "!briefed", "!compacted", "!queued"


class Response:
    """One event's work. With `probe`, or before `build` or `bind` has run, it writes nothing."""

    def __init__(self, checkout: Checkout, event: Event, *, probe: bool = False) -> None:
        self.checkout, self.event = checkout, event
        self.settings = settings.load(checkout)
        self.writes = not probe and bindings.is_set_up(checkout)
        self.heard = self.settings["inject_mode"] != "manual" and event.kind in event.dialect.heard
        self.paths = event.paths(checkout) if "tool" in event.kind else []
        self.chat = Chat(checkout, f"{event.client}-{event.session}-{event.subagent}")
        self.captured: list[str] = []
        self.notice, self.denied = "", False
        self.found: list[Slice] = []
        self._about = {"client": event.client, "event": event.name, "session": event.session}

    def reply(self) -> Reply | None:
        event = self.event
        if not self.settings["enabled"] or (event.kind == "before_tool" and not event.edits):
            return None
        if self.writes:
            self._attempt(self._queue, self._capture, self._attend)
        if self.denied and event.dialect.deny:
            return event.dialect.deny(self.notice)
        if event.kind not in ("stop", "end", "before_tool"):
            if self.writes:
                self._attempt(self.chat.open)
            self._attempt(self._recall, self.chat.close)
        text = "\n".join(filter(None, [*(found.text for found in self.found), self.notice]))
        if not (text and self.heard):
            return None
        if self.writes:
            self._attempt(lambda: self._log(len(text)))
        return event.dialect.context(event.name, text)

    def _attempt(self, *steps: Callable[[], object]) -> None:
        for step in steps:
            try:
                step()
            except Exception as error:  # noqa: BLE001  (logged; the other steps still count)
                report(self.checkout if self.writes else None, error, **self._about)

    def _queue(self) -> None:
        checkout, event = self.checkout, self.event
        if event.kind == "start":
            background.queue_build(checkout)
            background.queue_unfinished(checkout)
        elif event.transcript and event.kind in ("prompt", "stop", "compact", "end"):
            path, held = os.path.abspath(event.transcript), event.kind == "prompt"
            if held or os.path.isfile(path):
                background.queue_capture(checkout, path, event.client, event.session, mid_turn=held)

    def _capture(self) -> None:
        if self.event.kind == "prompt" and self.event.prompt:
            from omni_memory.jobs.prompts import capture_prompt

            kept = capture_prompt(self.checkout, self.event.prompt, self.event.session)
            self.captured = [memory.id for memory in kept]
            if kept:
                activity.note(self.checkout, "captured", ids=self.captured, **self._about)

    def _attend(self) -> None:
        """Tell the other agents of this one, and take what they have for it."""
        event = self.event
        if event.kind == "subagent":
            return
        from omni_memory.jobs.presence import agent_name, on_event

        edited = event.kind == "tool" and event.edits
        notice = on_event(
            self.checkout,
            self.settings,
            event="after_edit" if edited else _PRESENCE.get(event.kind, event.kind),
            agent=agent_name(event.client, event.session),
            client=event.client,
            paths=event.paths(self.checkout, any_worktree=True) if event.edits else (),
            doing=event.prompt if event.kind == "prompt" else None,
            heard=self.heard and not event.subagent,
        )
        self.notice, self.denied = notice.text, notice.deny

    def _recall(self) -> None:
        event, seen = self.event, self.chat.seen
        if event.loses_context:
            seen.clear()
            seen.add(_COMPACTED)
        if not self.heard:
            return
        from omni_memory.hooks import recall

        if self._owes_briefing():
            self._add(recall.briefing(self._reader, event))
            seen.discard(_COMPACTED)
            seen.add(_BRIEFED)
        asks = event.kind == "prompt" and event.prompt and self.settings["inject_mode"] == "auto"
        if not (asks or self.paths or event.error):
            return
        if recall.is_too_slow(self.checkout):
            self._catch_up()
        elif asks:
            found = self._add(recall.for_prompt(self._reader, event, self.captured))
            seen.update(memory.id for memory in found.memories)
        else:
            self._add(recall.after_tool(self._reader, event, self.paths, seen))

    def _owes_briefing(self) -> bool:
        """A client with no event for a start or after a compaction is briefed when it can be."""
        event, seen = self.event, self.chat.seen
        if event.kind in ("start", "subagent") or _COMPACTED in seen:
            return True
        return self.writes and "start" not in event.dialect.heard and _BRIEFED not in seen

    def _add(self, found: Slice) -> Slice:
        self.found.append(found)
        self._reader.settings["budget"] = self._budget()
        return found

    def _budget(self) -> int:
        used = len(self.notice) + sum(len(found.text) for found in self.found)
        return max(0, min(int(self.settings["budget"]), MAX_CONTEXT - used))

    @cached_property
    def _reader(self) -> Reader:
        from omni_memory.query.reader import Reader

        reader = Reader(self.checkout)
        reader.settings["budget"] = self._budget()
        if not reader.published or reader.behind > _BEHIND:
            self._catch_up()
        return reader

    def _catch_up(self) -> None:
        """Have the index published, but ask once a chat: the build may be failing."""
        if self.writes and _QUEUED not in self.chat.seen and self.event.kind != "start":
            self.chat.seen.add(_QUEUED)
            self._attempt(lambda: background.queue_build(self.checkout))

    def _log(self, chars: int) -> None:
        from omni_memory.workspace.usage import log_shown

        ids = [memory.id for found in self.found for memory in found.memories]
        log_shown(self.checkout, ids, chars, via="hook", session=self.event.session)
        activity.note(self.checkout, "injected", ids=ids, chars=chars, **self._about)
