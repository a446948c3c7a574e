"""`omni-memory hook CLIENT [EVENT]`. Whatever happens, it ends in time and with exit code 0."""

from __future__ import annotations

import _thread
import json
import os
import sys
import time

from omni_memory.hooks.event import Event
from omni_memory.schemas.dialects import ALIASES, DIALECTS, PLUGIN, PROBE
from omni_memory.workspace import bindings
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotARepository, OmniError, UsageError
from omni_memory.workspace.files import read_bytes

DEADLINE = 2.0
MAX_PAYLOAD = 64_000_000
_TIME_TO_LOG = 0.2
#: Callers that send no event, and only ask for a build.
_TRIGGERS = ("git", "timer")


def run_hook(path: str, args: list[str]) -> None:
    """Answer the event on stdin, and end the process."""
    _thread.start_new_thread(_watch, (path,))
    args = [ALIASES.get(arg, arg) for arg in args]
    try:
        _skip_python_datetime()
        if reply := answer(path, args, _payload(args)):
            sys.stdout.write(reply + "\n")
            sys.stdout.flush()
    except Exception as error:  # noqa: BLE001  (exit code 2 would block the user's prompt)
        _report(path, error)
    finally:
        os._exit(0)  # which also saves the interpreter's tidying up


def answer(path: str, args: list[str], payload: bytes) -> str:
    """Do what a hook does, and return its output."""
    if os.environ.get("OMNI_MEMORY_INTERNAL"):
        return ""
    if args[0] in _TRIGGERS:
        _queue_build(path)
        return ""
    event = Event(args[0], _parse(payload), *args[1:2])
    reply = None
    checkout = _checkout(path, event) if event.kind else None
    if checkout and not _is_second_call(checkout, args[0], event):
        from omni_memory.hooks.respond import Response

        reply = Response(checkout, event, probe=PROBE in os.environ).reply()
    reply = reply or event.dialect.silence
    return "" if reply is None else json.dumps(reply)


def _skip_python_datetime() -> None:
    """Python 3.11 takes 1 ms to define `datetime`, which tantivy imports, then uses the C one."""
    if sys.version_info < (3, 12) and sys.implementation.name == "cpython":
        sys.modules.setdefault("datetime", __import__("_datetime"))


def _payload(args: list[str]) -> bytes:
    if not args or args[0] not in (*DIALECTS, *_TRIGGERS):
        raise UsageError(f"`hook` takes one of: {', '.join(DIALECTS)}")
    return b"" if args[0] in _TRIGGERS else sys.stdin.buffer.read(MAX_PAYLOAD + 1)


def _parse(payload: bytes) -> dict[str, object]:
    if len(payload) > MAX_PAYLOAD:
        raise OmniError(f"the hook's payload is over {MAX_PAYLOAD:,} bytes, and was not read")
    try:
        fields = json.loads(payload.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise OmniError(f"the hook's payload is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise OmniError("the hook's payload is not a JSON object")
    return fields


def _checkout(path: str, event: Event) -> Checkout | None:
    """Find the repository where the agent stands, or else started, if it has a store."""
    for folder in (event.folder if path == "." else "", path):
        if os.path.isdir(folder):
            try:
                checkout = Checkout(folder)
            except NotARepository:
                continue
            return checkout if checkout.token() else None
    return None


def _is_second_call(checkout: Checkout, called_as: str, event: Event) -> bool:
    """Whether the hook that `bind` wrote for this client gets the event too."""
    if called_as != event.client and event.client in bindings.bound(checkout):
        return True
    if PLUGIN not in os.environ:
        return False
    # In a linked worktree, Claude Code also runs the main one's hooks.
    roots = filter(None, {checkout.root, checkout.main_root()})
    files = (read_bytes(os.path.join(root, ".claude", "settings.local.json")) for root in roots)
    return any(b" hook claude-code" in (file or b"") for file in files)


def _queue_build(path: str) -> None:
    from omni_memory.jobs.background import queue_build
    from omni_memory.workspace import settings

    checkout = Checkout(path)
    if bindings.is_set_up(checkout) and settings.load(checkout)["enabled"]:
        queue_build(checkout)


def _watch(path: str) -> None:
    """End the process at the deadline, whatever it is waiting for."""
    time.sleep(DEADLINE)
    late = OmniError(f"the hook gave up after {DEADLINE:g} s")
    _thread.start_new_thread(_report, (path, late))
    time.sleep(_TIME_TO_LOG)
    os._exit(0)


def _report(path: str, error: Exception) -> None:
    from omni_memory.hooks.failure import report

    try:
        checkout = Checkout(path)
        logs = bindings.is_set_up(checkout) and PROBE not in os.environ
    except (OmniError, OSError):
        logs = False
    report(checkout if logs else None, error, event="hook")
