"""Firing hooks, and waiting for the work that they queue."""

import json
import time

from omni_memory.hooks.main import answer
from omni_memory.jobs.background import LANES, waiting
from omni_memory.workspace.checkout import Checkout

_PATIENCE = 180


def payload(repo, event, session="s1", **fields):
    return {"hook_event_name": event, "session_id": session, "cwd": str(repo.path), **fields}


def send(repo, client, fields, *args):
    """Answer a client's own payload in this process, and return the reply, if any."""
    reply = answer(str(repo.path), [client, *args], json.dumps(fields).encode())
    return json.loads(reply) if reply else None


def fire(repo, event, session="s1", client="claude-code", **fields):
    """Return the context that one event adds."""
    reply = send(repo, client, payload(repo, event, session, **fields))
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def wait_for(condition):
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the background work did not end"
        time.sleep(0.05)


def settle(repo):
    """Wait until the queue is empty. A capture queues a build, so that lane is read last."""
    checkout = Checkout(repo.path)
    wait_for(lambda: not any(waiting(checkout, lane) for lane in reversed(LANES)))
