"""Hooks, MCP tools and the dashboard, each through the interface that its client uses."""

import json
import signal
import subprocess
import time
import urllib.request
from urllib.parse import urlencode

from measure import Results, peak
from repositories import Subject
from yardsticks.product import cli, cli_json

from omni_memory.jobs.background import LANES, waiting
from omni_memory.workspace.checkout import Checkout
from support import stdio

HOOK_RUNS = 20
_TOOLS = """
recall query={query}
recall mode=browse
remember text={query}
why target={file}
explore id={id}
explore view=similar id={id}
overview
revise action=lock id={id}
revise action=unlock id={id}
cite ids={id}
checkpoint task=Rotate
remind
profile
task action=list
coordinate action=agents
entity action=list
maintain job=check
"""
_REQUESTS = """
pulse
overview
memories
memories q={query}
memory id={id}
review queue=mined
review queue=rejected
docs
knowledge
code
code path={file}
branches
agents
"""


def time_hooks(results: Results, subject: Subject) -> None:
    cli(subject.path, "inject-mode", "auto")
    for name in ("prompt", "read", "before edit", "edit", "failed command", "stop", "start", "end"):
        for n in range(HOOK_RUNS):
            payload = json.dumps(_event(subject, name, n))
            results.time(
                f"hook: {name}", ["omni-memory", "hook", "claude-code"], subject.path, payload
            )
            _await_background(subject)


def _event(subject: Subject, name: str, n: int) -> dict[str, object]:
    sentence = subject.sentences[n % len(subject.sentences)]
    file = {"file_path": str(subject.path / subject.files[n % len(subject.files)])}
    failure = {
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
        "error": f"ValueError: {sentence}",
    }
    event, fields = {
        "start": ("SessionStart", {"source": "startup"}),
        "prompt": ("UserPromptSubmit", {"prompt": sentence}),
        "read": ("PostToolUse", {"tool_name": "Read", "tool_input": file}),
        "before edit": ("PreToolUse", {"tool_name": "Edit", "tool_input": file}),
        "edit": ("PostToolUse", {"tool_name": "Edit", "tool_input": file}),
        "failed command": ("PostToolUseFailure", failure),
        "stop": ("Stop", {}),
        "end": ("SessionEnd", {}),
    }[name]
    return {"hook_event_name": event, "session_id": f"s{n}", "cwd": str(subject.path), **fields}


def _await_background(subject: Subject) -> None:
    """Hooks are timed on an idle machine, so let the work that one has queued finish."""
    checkout = Checkout(subject.path)
    if any(waiting(checkout, lane) for lane in LANES):
        while any(waiting(checkout, lane) for lane in LANES):
            time.sleep(0.05)
        time.sleep(0.1)  # for the worker to exit


def _calls(subject: Subject, script: str, n: int) -> list[tuple[str, str, dict[str, str]]]:
    """Return each line's row, name and arguments."""
    [memory] = cli_json(subject.path, "list", "--limit", "1")
    values = {"query": subject.sentences[n + 40], "file": subject.files[n], "id": memory["id"]}
    calls = []
    for line in script.strip().splitlines():
        name, *pairs = line.split()
        arguments = dict(pair.format(**values).split("=", 1) for pair in pairs)
        calls.append(
            (line.replace("{", "").replace("}", "").replace("id=id", "id"), name, arguments)
        )
    return calls


def time_mcp(results: Results, subject: Subject, runs: int) -> None:
    start = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    server = subprocess.Popen(["omni-memory", "mcp"], cwd=subject.path, **pipes)
    stdio.initialise(server)
    ready = time.perf_counter() - start
    for n in range(runs):
        for row, name, arguments in _calls(subject, _TOOLS, n):
            typed = {key: [value] if key == "ids" else value for key, value in arguments.items()}
            start = time.perf_counter()
            reply = stdio.call(server, "tools/call", name=name, arguments=typed)
            failed = " (failed)" if reply.get("isError") else ""
            results.add(f"MCP: {row}{failed}", time.perf_counter() - start)
    server.stdin.close()
    results.add("MCP: start, and peak memory", ready, peak(server))


def time_dashboard(results: Results, subject: Subject, runs: int) -> None:
    start = time.perf_counter()
    command = ["omni-memory", "ui", "--no-open"]
    server = subprocess.Popen(command, cwd=subject.path, stdout=subprocess.PIPE, text=True)
    try:
        root, _, token = server.stdout.readline().strip().partition("?token=")
        ready = time.perf_counter() - start
        for n in range(runs):
            for row, name, arguments in _calls(subject, _REQUESTS, n):
                start = time.perf_counter()
                query = urlencode(arguments | {"token": token})
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with opener.open(f"{root}api/{name}?{query}") as response:
                    response.read()
                results.add(f"dashboard: {row}", time.perf_counter() - start)
    finally:
        server.send_signal(signal.SIGINT)
    results.add("dashboard: start, and peak memory", ready, peak(server))
