"""`doctor`: each part of an installation is tried, and nothing is changed."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable

from omni_memory.clients import wiring
from omni_memory.clients.checks import REPAIR, Check, Health
from omni_memory.jobs import keys
from omni_memory.jobs.repair import faults
from omni_memory.jobs.run import last_run
from omni_memory.pipeline import models
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas.index import key
from omni_memory.workspace import activity, git, settings
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotARepository, OmniError, describe
from omni_memory.workspace.text import plural

BUILD = "omni-memory build"
_OLDEST_GIT = (2, 31)
_LOW_DISK = 100_000_000


def examine(path: str) -> Health:
    try:
        checkout = Checkout(path)
    except NotARepository as error:
        return Health(False, [Check("git", "fault", str(error), "git init")])
    parts: dict[str, Callable[[Checkout], Iterable[Check]]] = {
        "git": _git,
        "settings": _settings,
        "store": _store,
        "index": _index,
        "graph": _graph,
        "hooks": wiring.hooks,
        "git hooks": wiring.git_hooks,
        "AGENTS.md": wiring.rules,
        "MCP": wiring.mcp,
        "model": _model,
        "LLM": _llm,
        "background": _background,
    }
    checks: list[Check] = []
    for name, part in parts.items():
        try:
            checks += part(checkout)
        except (OmniError, OSError) as error:
            said = describe(error)
            if not any(check.detail == said for check in checks):  # one cause, told once
                checks.append(Check(name, "fault", said, _mend(error)))
    return Health(all(check.status != "fault" for check in checks), checks)


def _mend(error: OmniError | OSError) -> str:
    if isinstance(error, PermissionError):
        return f"chmod -R u+rwX {shlex.quote(error.filename)}"
    if isinstance(error, IsADirectoryError):
        return (
            f"mv {shlex.quote(error.filename)} {shlex.quote(error.filename + '.old')} && {REPAIR}"
        )
    return REPAIR


def _git(checkout: Checkout) -> Iterable[Check]:
    if not shutil.which("git"):
        yield Check("git", "fault", "git is not installed, or not on PATH", "install git")
        return
    version = git.text(checkout.root, "version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        yield Check("git", "fault", f"{version} is too old", "install git 2.31 or later")
    elif os.path.exists(os.path.join(checkout.common_dir, "shallow")):
        detail = "the clone is shallow, so little of its history can be mined"
        yield Check("git", "warning", detail, "git fetch --unshallow")
    else:
        yield Check("git", "ok", version)


def _store(checkout: Checkout) -> Iterable[Check]:
    folder = checkout.store_dir
    quoted = shlex.quote(folder)
    if not os.path.lexists(folder):
        yield Check("store", "fault", "there is none yet", BUILD)
    elif not os.path.isdir(folder):
        yield Check("store", "fault", f"{folder} is not a folder", f"mv {quoted} {quoted}.old")
    elif not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        detail = f"{folder} cannot be read and written"
        yield Check("store", "fault", detail, f"chmod -R u+rwX {quoted}")
    elif found := faults(checkout):
        yield from (Check("store", "fault", fault, REPAIR) for fault in found)
    elif (free := shutil.disk_usage(folder).free) < _LOW_DISK:
        detail = f"its disk has only {free // 1_000_000} MB free"
        yield Check("store", "fault", detail, "free some space, then: omni-memory gc")
    else:
        yield Check("store", "ok", folder)


def _settings(checkout: Checkout) -> Iterable[Check]:
    try:
        values = settings.load(checkout)
    except OmniError as error:
        path = next(path for path in settings.files(checkout) if path in str(error))
        yield Check("settings", "fault", str(error), f"$EDITOR {shlex.quote(path)}")
        return
    if values["enabled"]:
        yield Check("settings", "ok", f"inject-mode {values['inject_mode']}")
    else:
        yield Check("settings", "warning", "hooks are switched off here", "omni-memory on")


def _index(checkout: Checkout) -> Iterable[Check]:
    reader = Reader(checkout)
    if not reader.published:
        yield Check("index", "fault", "it is missing or damaged", BUILD)
    elif reader.head != checkout.head()[1]:
        yield Check("index", "warning", "HEAD has moved since it was published", BUILD)
    else:
        yield Check("index", "ok", plural(reader.count(Where()), "memory", "memories"))


def _graph(checkout: Checkout) -> Iterable[Check]:
    reader = Reader(checkout)
    if not reader.published or not last_run(checkout):
        yield Check("graph", "warning", "no build has finished in this worktree", BUILD)
    elif code := reader.publication.part("code"):
        files = code.searcher.terms_with_prefix("keys", key("file", ""))
        yield Check("graph", "ok", plural(len(files), "file"))
    else:
        yield Check("graph", "fault", "its part of the index cannot be read", REPAIR)


def _model(checkout: Checkout) -> Iterable[Check]:
    values = settings.load(checkout)
    name = values["embedding_model"]
    if not name:
        yield Check("model", "ok", "none is wanted; search is by words")
    elif not models.available(values):
        yield Check("model", "warning", f"{name} is not here; search is by words alone", BUILD)
    elif not Reader(checkout).semantic:
        yield Check("model", "warning", f"the index has no vectors from {name} yet", BUILD)
    else:
        yield Check("model", "ok", name)


def _llm(checkout: Checkout) -> Iterable[Check]:
    """Only the set-up is looked at: a request would cost money."""
    on = [provider for provider in keys.statuses(checkout) if provider.on]
    if not on:
        yield Check("LLM", "ok", "off; nothing is sent anywhere")
    for provider in on:
        if provider.fault:
            detail, _, remedy = provider.fault.partition("; run ")
            yield Check("LLM", "fault", detail, remedy.strip("`"))
        else:
            yield Check("LLM", "ok", f"{provider.name} at {provider.address}")


def _background(checkout: Checkout) -> Iterable[Check]:
    """Report the queue's last failure, unless the same kind of work has gone well since."""
    latest: dict[str, str | None] = {}
    for entry in activity.read(checkout):
        if entry["action"] == "failed" and entry.get("event") in ("build", "capture"):
            latest[entry["event"]] = f"{entry['event']} failed at {entry['at']}: {entry['detail']}"
        elif entry["action"] in ("built", "captured"):
            latest["build" if entry["action"] == "built" else "capture"] = None
    for detail in filter(None, latest.values()):
        yield Check("background", "warning", detail, "omni-memory logs --failed")
