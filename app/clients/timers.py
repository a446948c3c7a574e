"""A timer that queues a build: the user's crontab, else systemd's, or Windows' task scheduler."""

import os
import re
import shlex
import shutil
import subprocess
import sys

from omni_memory.clients import catalog, changes, program
from omni_memory.clients.changes import Change, Outcome
from omni_memory.clients.parts import SIGNATURE, Part, Whole
from omni_memory.jobs.background import file_name
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError, UsageError

_HOUR, _DAY = 60, 24 * 60
#: A timer starts with a bare environment, and these say where the stores and the model are.
_CARRIED = ("OMNI_MEMORY_HOME", "OMNI_MEMORY_DIR", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME")


def minutes(typed: str) -> int:
    """Read an interval that every system's scheduler can keep."""
    found = re.fullmatch(r"(\d{1,4}) ?(m|min|minutes?|h|hours?|d|days?)", typed.strip().lower())
    count = int(found[1]) * {"m": 1, "h": _HOUR, "d": _DAY}[found[2][0]] if found else 0
    if not count or (_HOUR % count and (count % _HOUR or _DAY % count)):
        raise UsageError(
            f"--every takes a time that divides an hour or a day, as 30m, 2h or 1d; not {typed!r}"
        )
    return count


def install(checkout: Checkout, every: int, outcome: Outcome) -> str:
    """Add or change the timer, and return the name of the scheduler that has it."""
    root = checkout.root
    if "\n" in root:
        raise OmniError("a timer cannot be set for a path with a line break in it")
    command = [program.absolute(), "-C", root, "hook", "timer"]
    if sys.platform == "win32":
        unit = ["/SC", "DAILY"] if every == _DAY else ["/SC", "MINUTE", "/MO", str(every)]
        task = ["/TN", _name(checkout), "/TR", subprocess.list2cmdline(command), *unit]
        _run(outcome, "schtasks", "/Create", "/F", *task)
        outcome.changes.append(Change(f"task {_name(checkout)}", "updated"))
        return "schtasks"
    if carried := [f"{name}={os.environ[name]}" for name in _CARRIED if os.environ.get(name)]:
        command = ["/usr/bin/env", *carried, *command]
    if shutil.which("crontab"):
        _set_crontab(checkout, f"{_cron_times(every)} {_cron_command(command)}", outcome)
        return "crontab"
    if not shutil.which("systemctl"):
        raise OmniError("a timer needs crontab or systemctl, and neither is on PATH")
    units = _units(checkout, command, every)
    changes.apply(checkout, outcome, add=units)
    try:
        _run(outcome, "systemctl", "--user", "daemon-reload")
        _run(outcome, "systemctl", "--user", "enable", "--now", _name(checkout) + ".timer")
    except OmniError:
        changes.apply(checkout, outcome, remove=units)
        raise
    return "systemctl"


def remove(checkout: Checkout, scheduler: str, outcome: Outcome) -> None:
    if scheduler == "schtasks":
        _run(outcome, "schtasks", "/Delete", "/F", "/TN", _name(checkout))
        outcome.changes.append(Change(f"task {_name(checkout)}", "removed"))
    elif scheduler == "crontab":
        _set_crontab(checkout, None, outcome)
    elif any(map(changes.holds, units := _units(checkout, [], 0))):
        _run(outcome, "systemctl", "--user", "disable", "--now", _name(checkout) + ".timer")
        changes.apply(checkout, outcome, remove=units)


def _name(checkout: Checkout) -> str:
    """Name the timer after the store, so that it is found again when the repository has moved."""
    return f"{program.NAME}-{file_name(checkout.token() or '')[-8:]}"


def _cron_times(every: int) -> str:
    if every < _HOUR:
        return f"*/{every} * * * *"
    return "0 12 * * *" if every == _DAY else f"0 */{every // _HOUR} * * *"


def _cron_command(command: list[str]) -> str:
    """cron takes a bare `%` for a line break, and some keep the backslash of one inside quotes."""
    quoted = ("\\%".join(map(shlex.quote, word.split("%"))) for word in command)
    return " ".join(quoted) + " >/dev/null 2>&1"


def _set_crontab(checkout: Checkout, line: str | None, outcome: Outcome) -> None:
    listed = subprocess.run(
        ["crontab", "-l"], capture_output=True, env=os.environ | {"LC_ALL": "C"}
    )
    said = listed.stderr.decode(errors="replace").strip()
    if listed.returncode and said and not re.search("no crontab|No such file", said):
        raise OmniError(f"your crontab could not be read, and was left alone: {said}")
    mark = f" # {_name(checkout)}"
    old = [os.fsdecode(entry) for entry in listed.stdout.splitlines()]
    new = [entry for entry in old if not entry.endswith(mark)] + ([line + mark] if line else [])
    if sorted(new) != sorted(old):
        _run(outcome, "crontab", "-", stdin=os.fsencode("\n".join([*new, ""])))
    outcome.changes.append(
        Change("crontab", "unchanged" if sorted(new) == sorted(old) else "updated")
    )


def _units(checkout: Checkout, command: list[str], every: int) -> list[Part]:
    def quote(word: str) -> str:
        escaped = re.sub(r'(["\\])', r"\\\1", word)
        return '"' + escaped.replace("%", "%%").replace("$", "$$") + '"'

    stem = os.path.join(catalog.config_folder(), "systemd", "user", _name(checkout))
    head = f"# {SIGNATURE}\n[Unit]\nDescription=Refresh a repository's memory\n\n"
    # KillMode lets the detached build outlive the command that queued it.
    service = (
        f"[Service]\nType=oneshot\nKillMode=process\nExecStart={' '.join(map(quote, command))}\n"
    )
    timer = f"[Timer]\nOnActiveSec={every}min\nOnUnitActiveSec={every}min\n\n"
    wanted = "[Install]\nWantedBy=timers.target\n"
    return [Whole(stem + ".service", head + service), Whole(stem + ".timer", head + timer + wanted)]


def _run(outcome: Outcome, *command: str, stdin: bytes = b"") -> None:
    if not outcome.dry_run:
        done = subprocess.run(command, input=stdin, capture_output=True)
        if done.returncode:
            raise OmniError(f"{command[0]} failed: {done.stderr.decode(errors='replace').strip()}")
