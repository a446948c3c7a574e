"""What each event does. Each step stands alone, so that one fault costs only its own part."""

from __future__ import annotations

import os
import sys

from omni_memory.hooks.chat import Chat
from omni_memory.jobs import background
from omni_memory.workspace import activity, bindings, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from omni_memory.hooks.dialects import Reply
    from omni_memory.hooks.event import Event
    from omni_memory.query.slices import Slice
    from omni_memory.workspace.checkout import Checkout

#: Claude Code shows only a preview of more than 10,000 characters.
MAX_CONTEXT = 9500
#: Journal entries past which a hook has the index published again.
_BEHIND = 50
_PRESENCE = {"before_tool": "before_edit", "tool_failed": "tool", "compact": "stop"}


def respond(checkout: Checkout, event: Event) -> Reply | None:
    if event.kind == "before_tool" and not event.edits:
        return None
    turn = _Turn(checkout, event)
    if not turn.settings["enabled"]:
        return None
    if turn.writes:
        turn.attempt(turn.capture)
    if event.kind in ("stop", "end"):
        turn.attempt(turn.attend)
        return None
    if not (turn.writes and turn.attempt(turn.speak_once)):
        turn.speak()
    return turn.reply


class _Turn:
    def __init__(self, checkout: Checkout, event: Event) -> None:
        self.checkout, self.event = checkout, event
        self.settings = settings.load(checkout)
        self.writes = bindings.is_set_up(checkout)
        self.injects = self.settings["inject_mode"] != "manual" and bool(event.dialect.heard)
        self.paths = event.paths(checkout) if "tool" in event.kind else []
        self.chat = Chat(checkout, f"{event.client}-{event.session}-{event.subagent}")
        self.reply: Reply | None = None
        self._spoken = False
        self._about = {"client": event.client, "event": event.name, "session": event.session}

    def attempt(self, step: Callable[[], object]) -> bool:
        try:
            step()
        except Exception as error:  # noqa: BLE001  (logged; the hook's other steps still count)
            print(f"omni-memory: {activity.explain(error)}", file=sys.stderr)
            if self.writes and os.access(self.checkout.store_dir, os.W_OK):
                try:
                    activity.failed(self.checkout, error, **self._about)
                except OSError:
                    return False  # a full disk: stderr has it
            return False
        return True

    def capture(self) -> None:
        """Keep what a prompt states now, and queue the slow work."""
        checkout, event = self.checkout, self.event
        if event.kind == "prompt" and event.prompt:
            from omni_memory.jobs.prompts import capture_prompt

            if ids := [m.id for m in capture_prompt(checkout, event.prompt, event.session)]:
                activity.note(checkout, "captured", ids=ids, **self._about)
        elif event.kind in ("stop", "compact", "end") and os.path.isfile(event.transcript):
            transcript = os.path.abspath(event.transcript)
            background.queue_capture(checkout, transcript, event.client, event.session)

    def attend(self) -> None:
        """Tell the other agents of this one, and take what they have for it."""
        if not self.writes or self.event.kind == "subagent":
            return
        from omni_memory.jobs.presence import on_event

        event = self.event
        edited = event.kind == "tool" and event.edits
        notice = on_event(
            self.checkout,
            self.settings,
            event="after_edit" if edited else _PRESENCE.get(event.kind, event.kind),
            agent=event.session,
            client=event.client,
            paths=self.paths,
            doing=event.prompt or None,
        )
        if notice.deny and event.dialect.deny:
            self.reply = event.dialect.deny(notice.text)
        elif notice.text and self.injects:
            self.chat.held.append(notice.text)

    def speak_once(self) -> None:
        with self.chat:
            self.speak()

    def speak(self) -> None:
        if self._spoken:
            return
        self._spoken = True
        if self.event.kind == "compact" or self.event.source in ("compact", "clear"):
            self.chat.seen.clear()
        self.attempt(self.attend)
        slices: list[Slice] = []
        heard = self.injects and self.event.kind in self.event.dialect.heard and not self.reply
        if heard:
            self.attempt(lambda: self._recall(slices))
            if text := "\n\n".join([*(s.text for s in slices), *self.chat.held]):
                self.reply = self.event.dialect.context(self.event.name, text)
                self.chat.held.clear()
        if self.writes:
            self.attempt(lambda: self._record(slices))

    def _recall(self, slices: list[Slice]) -> None:
        from omni_memory.hooks.recall import Recall

        recall = Recall(self.checkout, self.settings, self.event, self.chat.seen)
        for found in recall.slices(self.paths):
            if found.text:
                slices.append(found)

    def _record(self, slices: list[Slice]) -> None:
        if slices:
            from omni_memory.workspace.usage import log_shown

            ids = [memory.id for found in slices for memory in found.memories]
            chars = sum(len(found.text) for found in slices)
            log_shown(self.checkout, ids, chars, via="hook", session=self.event.session)
            activity.note(self.checkout, "injected", ids=ids, chars=chars, **self._about)
        if self.event.kind == "start":
            background.queue_build(self.checkout)
            background.wake(self.checkout, "capture")
