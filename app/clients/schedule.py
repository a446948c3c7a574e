"""`schedule`: git hooks, a timer and a GitHub workflow, which keep memory current."""

import json
import os
import re
from importlib.metadata import distribution
from urllib.parse import urlsplit

from omni_memory.clients import catalog, changes, githooks, program, timers
from omni_memory.clients.changes import Outcome
from omni_memory.clients.parts import Whole
from omni_memory.workspace import bindings
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.files import read_bytes

WORKFLOW = ".github/workflows/omni-memory.yml"
_VARIABLE = "OMNI_MEMORY_SOURCE"


def schedule(
    checkout: Checkout,
    every: str | None,
    github: bool,
    source: str | None,
    remove: bool,
    dry_run: bool,
) -> Outcome:
    if every is not None and (github or remove):
        raise UsageError("--every goes with neither --github nor --remove")
    if source and not github:
        raise UsageError("--source goes with --github")
    if github:
        return _workflow(checkout, source, remove, dry_run)
    return _remove(checkout, dry_run) if remove else _install(checkout, every, dry_run)


def _install(checkout: Checkout, every: str | None, dry_run: bool) -> Outcome:
    outcome, scheduler = Outcome(dry_run), bindings.scheduler(checkout)
    if every is not None:
        minutes = timers.minutes(every)
        if not dry_run:
            checkout.prepare()
        earlier, scheduler = scheduler, timers.install(checkout, minutes, outcome)
        if earlier and earlier != scheduler:
            timers.remove(checkout, earlier, outcome)
    githooks.install(checkout, outcome)
    if not dry_run:
        bindings.save_schedule(checkout, True, scheduler)
    return outcome


def _remove(checkout: Checkout, dry_run: bool) -> Outcome:
    outcome = Outcome(dry_run)
    githooks.remove(checkout, outcome)
    if scheduler := bindings.scheduler(checkout):
        timers.remove(checkout, scheduler, outcome)
    if not dry_run and bindings.is_scheduled(checkout):
        bindings.save_schedule(checkout, False, None)
    return outcome


def _workflow(checkout: Checkout, source: str | None, remove: bool, dry_run: bool) -> Outcome:
    outcome, path = Outcome(dry_run), catalog.locate(checkout.root, WORKFLOW)
    if remove:
        changes.apply(checkout, outcome, remove=[Whole(path, "")])
        return outcome
    if source and not _git_url(source):
        raise UsageError("--source takes an https or ssh git URL, with no password or token in it")
    url = _git_url(source or _installed_from())
    makefile = read_bytes(os.path.join(checkout.root, "Makefile")) or b""
    has_target = re.search(rb"(?m)^memory\s*:(?!=)", makefile) and b"omni-memory" in makefile
    text = catalog.resource("templates/workflow.yml")
    text = text.replace("@BUILD@", "make memory" if has_target else f"{program.NAME} build")
    text = text.replace("@SOURCE@", json.dumps(url) if url else f"${{{{ vars.{_VARIABLE} }}}}")
    if not url:
        outcome.notes.append(
            "The workflow needs omni-memory's git URL. Run this again with --source URL, or set"
            f" the repository variable {_VARIABLE} to git+URL."
        )
    changes.apply(checkout, outcome, add=[Whole(path, text)])
    return outcome


def _installed_from() -> str:
    origin = json.loads(distribution(program.NAME).read_text("direct_url.json") or "{}")
    return f"{origin['url']}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else ""


def _git_url(typed: str) -> str | None:
    """Return pip's spelling of a URL that is fit to commit."""
    url = re.sub(r"^git@([\w.-]+):", r"ssh://git@\1/", typed.removeprefix("git+"))
    if not re.fullmatch(r"(https|ssh)://[\w.@:/~%+#=-]+", url):
        return None
    parts = urlsplit(url)
    return None if parts.password or parts.username not in (None, "git") else "git+" + url
