"""bind, unbind, hook, inject-mode, on, off, logs, schedule and doctor."""

from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command
from omni_memory.project import Project
from omni_memory.workspace.settings import SETTINGS
from omni_memory.workspace.text import one_line, plural, shorten

if TYPE_CHECKING:
    from omni_memory.clients.changes import Outcome
    from omni_memory.clients.checks import Health

_dry_run = click.option(
    "--dry-run", is_flag=True, help="Say what would change, and change nothing."
)


def _show_outcome(outcome: "Outcome") -> str:
    rows = [(change.action, change.path) for change in outcome.changes]
    lines = [f"Clients: {', '.join(outcome.clients)}"] if outcome.clients else []
    lines += [render.table(rows) or "Nothing to change.", *outcome.notes, *outcome.faults]
    return "\n".join(lines + (["This was a dry run; nothing was written."] * outcome.dry_run))


def _has_faults(outcome: "Outcome") -> bool:
    return bool(outcome.faults)


@command(
    "bind",
    under="Everyday",
    example="bind claude-code",
    show=_show_outcome,
    fails=_has_faults,
    aliases=("setup", "install"),
)
@click.argument("clients", nargs=-1)
@click.option("--platform", multiple=True, metavar="CLIENT", help="The same as naming CLIENT.")
@_dry_run
def bind(
    project: Project, clients: tuple[str, ...], platform: tuple[str, ...], dry_run: bool
) -> "Outcome":
    """Connect your agents: hooks, MCP, AGENTS.md and git hooks.

    CLIENTS are detected when none is named: claude-code, claude-desktop, codex, cursor, windsurf,
    opencode, gemini, antigravity, cline, zed, vscode, claw. Also called `setup` and `install`.
    """
    return project.bind(*clients, *platform, dry_run=dry_run)


@command("unbind", under="Set-up", example="unbind cursor", show=_show_outcome, fails=_has_faults)
@click.argument("clients", nargs=-1)
@_dry_run
def unbind(project: Project, clients: tuple[str, ...], dry_run: bool) -> "Outcome":
    """Undo `bind` for some clients, or for all. Memory stays."""
    return project.unbind(*clients, dry_run=dry_run)


@command("hook", under="Set-up", example="hook claude-code < event.json")
@click.argument("client")
@click.argument("event", required=False)
def hook(project: Project, client: str, event: str | None) -> None:
    """Answer a client's event on stdin; `bind` has clients call it.

    EVENT names the event for a client whose payload does not. It always exits 0.
    """
    from omni_memory.hooks.main import run_hook

    run_hook(project.path, [client, event or ""])


@command(
    "inject-mode", under="Set-up", example="inject-mode auto", show=lambda r: str(r["inject_mode"])
)
@click.argument(
    "mode", required=False, type=click.Choice(SETTINGS["inject_mode"].choices, case_sensitive=False)
)
def inject_mode(project: Project, mode: str | None) -> dict[str, str]:
    """Show or set when hooks inject memory.

    `session` briefs at the start of a chat and speaks up on files and errors; `auto` also injects
    on every prompt; `manual` injects nothing. All three capture.
    """
    return {"inject_mode": project.inject_mode(mode)}


@command("on", under="Set-up", example="on", show=lambda _: "Memory is on in this repository.")
def on(project: Project) -> dict[str, bool]:
    """Switch hooks and background builds on in this repository."""
    project.on()
    return {"enabled": True}


@command("off", under="Set-up", example="off", show=lambda _: "Memory is off in this repository.")
def off(project: Project) -> dict[str, bool]:
    """Switch hooks and background builds off in this repository."""
    project.off()
    return {"enabled": False}


def _show_logs(entries: list[dict[str, Any]]) -> str:
    lines = []
    for entry in entries:
        source = " ".join(entry[key] for key in ("client", "event") if key in entry)
        size = plural(entry["chars"], "character") if "chars" in entry else ""
        fields = [entry["at"][:19].replace("T", " "), f"{entry['action']:<8}", source, size]
        lines.append("  ".join(filter(None, [*fields, one_line(entry.get("detail", ""))])))
        lines += [
            f"    [{m['id']}] {shorten(m['text'] or '(gone)', 100)}" for m in entry["memories"]
        ]
    return "\n".join(lines) or "Nothing is logged."


@command("logs", under="Set-up", example="logs --failed", show=_show_logs)
@click.option(
    "-n", "--limit", type=click.IntRange(1), default=30, show_default=True, help="How many."
)
@click.option("--failed", is_flag=True, help="Show only what failed.")
def logs(project: Project, limit: int, failed: bool) -> list[dict[str, Any]]:
    """Show what was injected and captured, and what failed."""
    return project.logs(limit, "failed" if failed else None)


@command(
    "schedule",
    under="Set-up",
    example="schedule --every 30m",
    show=_show_outcome,
    fails=_has_faults,
)
@click.option("--every", metavar="TIME", help="Also build on a timer: 30m, 2h or 1d, say.")
@click.option("--github", is_flag=True, help="Write a GitHub Actions workflow instead.")
@click.option("--source", metavar="URL", help="The git URL that the workflow installs from.")
@click.option("--remove", is_flag=True, help="Remove the git hooks and timer, or the workflow.")
@_dry_run
def schedule(project: Project, /, **options: Any) -> "Outcome":
    """Rebuild after commits, merges and checkouts, or on a timer."""
    return project.schedule(**options)


def _show_health(health: "Health") -> str:
    rows: list[tuple[str, str, str]] = []
    for check in health.checks:
        rows += [(check.status, check.name, check.detail)]
        rows += [("", "", f"mend: {check.fix}")] if check.fix else []
    return render.table(rows)


@command("doctor", under="Set-up", example="doctor", show=_show_health, fails=lambda h: not h.ok)
def doctor(project: Project) -> "Health":
    """Try each part of the set-up, and say what mends a fault."""
    return project.doctor()
