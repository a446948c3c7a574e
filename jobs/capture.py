"""Capturing agents' transcripts: each is read from where the last capture stopped."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from omni_memory.jobs.curate import cite
from omni_memory.jobs.keeping import Keeper
from omni_memory.jobs.reading import open_reader
from omni_memory.jobs.report import Report
from omni_memory.jobs.run import run_job
from omni_memory.pipeline.chats import summary
from omni_memory.pipeline.chats.decisions import decisions
from omni_memory.pipeline.chats.findings import Finding
from omni_memory.pipeline.chats.fixes import fixes
from omni_memory.pipeline.chats.threads import Thread, threads
from omni_memory.pipeline.transcripts import cursors, finding, reading
from omni_memory.pipeline.transcripts.cursors import Cursor
from omni_memory.pipeline.transcripts.events import Chat, Event
from omni_memory.workspace import clock
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, OmniError, describe
from omni_memory.workspace.locks import Busy, Lock
from omni_memory.workspace.text import plural

_CITED = r"\[([\w.:, -]{4,200})\]|\b(?=[a-z]*\d)([0-9a-z]{10})\b"
_OURS = ("chat", "llm")
_CLIENTS = "Claude Code, Codex, Gemini CLI, OpenCode or Cursor"


def capture_transcript(
    checkout: Checkout, path: str, *, client: str | None = None, session: str | None = None
) -> Report:
    """Capture a transcript, or all under a folder.

    A hook names its `client` and `session`. Its chat is going on now, so one that records no
    branch belongs to the branch that is checked out.
    """
    report, path = Report("capture", clock.stamp()), os.path.realpath(path)
    if os.path.isdir(path):
        chats = [c for file in finding.files_under(path) for c in _opened(file, report)]
        if not chats:
            raise OmniError(f"{path} holds no transcript of {_CLIENTS}")
    elif not os.path.isfile(path):
        raise NotFound(f"there is no transcript at {path}")
    elif not (chats := reading.open_chats(path)) and not client and os.path.getsize(path):
        raise OmniError(f"{path} is not a transcript of {_CLIENTS}, or has no messages yet")
    # OpenCode's one database holds the chats of every project.
    own = (c for c in chats if not reading.is_shared(c) or _is_wanted(checkout, c, session))
    chats = [replace(c, session=session) if session and not c.cwd else c for c in own]
    return _capture(checkout, chats, report, live=bool(client))


def capture_past(checkout: Checkout) -> Report:
    """Capture every chat that a client has kept from this repository or its worktrees."""
    report, chats = Report("capture", clock.stamp()), []
    for path, cwd in dict(finding.past_files(checkout)).items():
        found = (
            replace(c, cwd=c.cwd or cwd or "") for c in _opened(os.path.realpath(path), report)
        )
        chats += [chat for chat in found if finding.is_here(checkout, chat.cwd)]
    return _capture(checkout, chats, report)


def fold_duplicates(checkout: Checkout, report: Report) -> None:
    """Publish a capture's statements with their duplicates folded, unless a job is at work.

    They are served from the journal either way, and that job or the next build folds them.
    """
    from omni_memory.jobs.graph import CAPTURE

    with suppress(Busy):
        report.stages = run_job(checkout, "capture", stages=CAPTURE, wait=False).stages


def _is_wanted(checkout: Checkout, chat: Chat, session: str | None) -> bool:
    return chat.session == session if session else finding.is_here(checkout, chat.cwd)


def _opened(path: str, report: Report) -> list[Chat]:
    """Open one file among many, where one that cannot be read must not stop the rest."""
    try:
        return reading.open_chats(path)
    except (OmniError, OSError) as error:
        report.notes.append(f"Skipped: {describe(error)}")
        return []


def _capture(
    checkout: Checkout, chats: list[Chat], report: Report, *, live: bool = False
) -> Report:
    started = time.perf_counter()
    checkout.prepare()
    os.makedirs(checkout.in_store(cursors.FOLDER), mode=0o700, exist_ok=True)
    with Lock(checkout.in_store("capture.lock")):
        run = _Run(checkout, live)
        for chat in chats:
            run.capture(chat)
    drafts, skipped = run.keeper.drafts, sum((chat.skipped for chat in chats), Counter[str]())
    report.notes += [f"Skipped {plural(n, 'record')}: {why}." for why, n in skipped.items()]
    report.details = {"chats": len(chats), "messages": run.messages, "skipped": dict(skipped)}
    report.details |= drafts.details() | {"cited": run.cited}
    _ask_llm(checkout, run.keeper.reader.settings, report)
    prompted = filter(None, run.keeper.reader.recent.values())
    if any(
        m.origin in _OURS and m.kind != "summary" for m in (*report.details["memories"], *prompted)
    ):
        fold_duplicates(checkout, report)
    report.seconds = round(time.perf_counter() - started, 3)
    return report


def _ask_llm(checkout: Checkout, settings: Mapping[str, Any], report: Report) -> None:
    """Send the new turns to an LLM, if one is on. The heuristic result is already stored."""
    if not settings["llm_providers"]:
        return
    from omni_memory.pipeline.llm.extracting import extract
    from omni_memory.pipeline.llm.providers import turned_on

    outcome = extract(checkout, settings, turned_on(settings))
    report.notes += [f"LLM: {'; '.join(outcome.notes)}."] if outcome.notes else []
    report.details["memories"] += outcome.details.get("memories", [])
    report.details |= {"queued": outcome.unfinished, "refused": outcome.details.get("refused", [])}


class _Run:
    """One capture, of any number of chats."""

    def __init__(self, checkout: Checkout, live: bool) -> None:
        self.checkout, self.keeper = checkout, Keeper(checkout, open_reader(checkout), live=live)
        self.messages = 0
        self.cited: list[str] = []

    def capture(self, chat: Chat) -> None:
        before = cursors.load(self.checkout, chat)
        if before.seal != reading.seal(chat, before.end):  # another file has taken its place
            before = replace(before, end=0, resume=0, number=0, given=[])
        if not reading.may_have_grown(chat, before.end):
            return
        chat.branch = before.branch or chat.branch
        self.keeper.enter(chat.session, chat.cwd)
        cursor = replace(before, cwd=chat.cwd, cited=list(before.cited))
        events = self._noted(reading.read(chat, before.resume, before.end), before.end, cursor)
        self._keep(threads(events, before.number), before, cursor)
        self.keeper.drafts.commit()
        if cited := cursor.cited[len(before.cited) :]:
            self.cited += [memory.id for memory in cite(self.checkout, cited)]
        cursor.end, cursor.seal = chat.end, reading.seal(chat, chat.end)
        cursor.branch, cursor.filed = chat.branch, self.keeper.filed(chat.branch)
        if cursor.end != before.end:
            cursors.save(self.checkout, cursor)

    def _noted(self, events: Iterable[Event], seen: int, cursor: Cursor) -> Iterator[Event]:
        """Count the new messages, and note the memories that the assistant cites in them."""
        for event in events:
            if event.position >= seen and event.role in ("user", "assistant"):
                self.messages += 1
                cursor.at = event.at or clock.stamp()
            if event.position >= seen and event.role == "assistant":
                named = " ".join(map(" ".join, re.findall(_CITED, event.text))).replace(",", " ")
                for id_ in named.split():
                    if id_ not in cursor.cited and self.keeper.reader.get(id_):
                        cursor.cited.append(id_)
            yield event

    def _keep(self, found: Iterable[Thread], before: Cursor, cursor: Cursor) -> None:
        keeper = self.keeper
        summary_id = keeper.identify(Finding("", "summary", summary.KEY))
        held = keeper.drafts.get(summary_id)
        digest, given = summary.Summary(held.metadata if held else {}), set[str]()
        erased = {id_ for id_ in before.given if not keeper.drafts.get(id_)}
        for thread in found:
            steps = (step for turn in thread for step in turn.steps if step.position >= before.end)
            touched = keeper.places.files(path for step in steps for path in step.files)
            findings = [*decisions(thread), *fixes(thread)]
            ids = [keeper.identify(one) for one in findings]
            kept = (f for f, id_ in zip(findings, ids, strict=True) if id_ not in erased)
            cursor.given = [memory.id for one in kept if (memory := keeper.keep(one, touched))]
            cursor.given += erased.intersection(ids)
            cursor.resume, cursor.number = thread[0].prompt.position, thread[0].number
            given.update(ids)
            edited = keeper.places.files(path for exchange in thread for path in exchange.edited)
            digest.add(thread, edited, fruitful=bool(cursor.given))
        keeper.withdraw(set(before.given) - given - {summary_id})
        if summary_id not in erased and (whole := digest.finding()):
            held = keeper.keep(whole)
        if held or summary_id in erased:
            cursor.given.append(summary_id)
