"""`doctor`'s checks of what `bind` wrote. Hooks are fired, and the MCP server is started."""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence

from omni_memory.clients import bind, changes, githooks, plans, program
from omni_memory.clients.catalog import Client
from omni_memory.clients.changes import Outcome
from omni_memory.clients.checks import REPAIR, Check
from omni_memory.clients.parts import Part
from omni_memory.schemas.dialects import DIALECTS, PLUGIN, PROBE
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.text import plural, shorten

BIND = "omni-memory bind"
_PATIENCE = 30
_FIRED = ("start", "prompt", "tool")


def hooks(checkout: Checkout) -> Iterable[Check]:
    clients = bind.bound(checkout)
    if not clients and PLUGIN not in os.environ:
        yield Check("hooks", "warning", "no client is bound (the plugin needs none)", BIND)
    if clients and (fault := program.path_fault()):
        yield Check("PATH", "fault", *fault)
    for client in clients:
        name, again = f"hooks: {client.name}", f"{BIND} {client.name}"
        if refused := bind.unreadable(checkout, client):
            yield Check(name, "fault", refused[0], f"remove the comments, then: {again}")
        elif lack := bind.hookless(checkout, client):
            yield Check(name, "warning", *lack)
        elif wrong := _out_of_date(checkout, plans.hook_parts(checkout, client)):
            yield Check(name, "fault", wrong, again)
        elif (main := bind.hooks_home(checkout, client)) and (
            wrong := _out_of_date(main, plans.hook_parts(main, client))
        ):
            yield Check(name, "fault", f"in the main worktree, {wrong}", again)
        elif client.hooks:
            yield _fire(checkout, client, name)


def git_hooks(checkout: Checkout) -> Iterable[Check]:
    mend = "omni-memory schedule"
    if missing := githooks.missing(checkout):
        yield Check("git hooks", "warning", f"no build is queued by {', '.join(missing)}", mend)
    elif not shutil.which(command := githooks.command(checkout) or program.NAME):
        yield Check("git hooks", "fault", f"they call {command}, which is not there", mend)
    else:
        yield Check("git hooks", "ok", ", ".join(githooks.HOOKS))


def rules(checkout: Checkout) -> Iterable[Check]:
    clients = bind.bound(checkout)
    parts = [part for client in clients for part in plans.rules_parts(checkout, client)]
    if wrong := _out_of_date(checkout, [plans.rules_part(checkout), *parts]):
        again = " ".join([BIND, *(client.name for client in clients)])
        yield Check("AGENTS.md", "fault" if clients else "warning", wrong, again)
    else:
        yield Check("AGENTS.md", "ok", "it has the block, and each bound client reads it")


def mcp(checkout: Checkout) -> Iterable[Check]:
    for client in bind.bound(checkout):
        if wrong := _out_of_date(checkout, plans.server_parts(checkout, client)):
            yield Check(f"MCP: {client.name}", "fault", wrong, f"{BIND} {client.name}")
    yield _start_server(checkout)


def _out_of_date(checkout: Checkout, parts: Sequence[Part]) -> str:
    """Say which files `bind` would change, if any."""
    outcome = Outcome(dry_run=True)
    changes.apply(checkout, outcome, add=parts)
    paths = [change.path for change in outcome.changes if change.action != "unchanged"]
    return "; ".join([*outcome.faults, *(f"our part of {p} is missing or old" for p in paths)])


def _fire(checkout: Checkout, client: Client, name: str) -> Check:
    """Run the hook as `bind` writes it. No command is ever taken from the repository's files."""
    command = [program.absolute(), "hook", client.name]
    events = {kind: event for event, kind in DIALECTS[client.name].events.items() if kind in _FIRED}
    payload = {"prompt": "doctor", "tool_name": "Read", "tool_input": {"file_path": "AGENTS.md"}}
    started = time.perf_counter()
    for event in events.values():
        done = subprocess.run(
            [*command, event],
            input=json.dumps(payload).encode(),
            capture_output=True,
            cwd=checkout.root,
            env=os.environ | {PROBE: "1"},
        )
        if done.returncode or done.stderr:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            detail = f"{event} failed: {said or f'exit code {done.returncode}'}"
            return Check(name, "fault", detail, REPAIR)
    each = (time.perf_counter() - started) / len(events)
    return Check(name, "ok", f"fired {', '.join(events.values())}; {1000 * each:.0f} ms each")


def _start_server(checkout: Checkout) -> Check:
    from mcp import Client as Caller
    from mcp import StdioServerParameters, stdio_client

    server = StdioServerParameters(
        command=program.absolute(),
        args=["-C", checkout.root, "mcp"],
        env=dict(os.environ),
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:

        async def count_tools() -> int:
            async with asyncio.timeout(_PATIENCE), Caller(stdio_client(server, errors)) as caller:
                return len((await caller.list_tools()).tools)

        try:
            count = asyncio.run(count_tools())
        except (ExceptionGroup, OSError) as error:
            errors.seek(0)
            said = shorten(errors.read().strip().rpartition("\n")[2] or repr(error), 300)
            return Check("MCP", "fault", f"the server did not answer: {said}", "omni-memory mcp")
    return Check("MCP", "ok", f"the server answers with {plural(count, 'tool')}")
