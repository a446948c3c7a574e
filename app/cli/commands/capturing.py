"""capture and key."""

import sys
from typing import TYPE_CHECKING

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command
from omni_memory.project import Project
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.text import plural

if TYPE_CHECKING:
    from omni_memory.jobs.keys import ProviderStatus
    from omni_memory.jobs.report import Report

_LISTED = 20
#: Bytes read from standard input: enough for a longer answer than is allowed to be seen as such.
_MAX_PIPED = 8 << 20


def _show_capture(run: "Report") -> str:
    found = run.details
    new = [memory for memory in found["memories"] if memory.status == "active"]
    kept = f"Kept {plural(len(new), 'new memory', 'new memories')}"
    if "chats" in found:
        kept += (
            f" from {plural(found['messages'], 'new message')} in {plural(found['chats'], 'chat')}"
        )
    if found["updated"]:
        kept += f", and updated {len(found['updated']):,}"
    listed = [render.memories(new[-_LISTED:])] if new else []
    return "\n".join([*listed, *run.notes, f"{kept} ({run.seconds:.2f} s)."])


@command(
    "capture",
    under="Sources",
    example="capture --past",
    show=_show_capture,
    fails=lambda run: run.details.get("accepted") == 0 and bool(run.details["refused"]),
)
@click.option("--transcript", metavar="PATH", help="An agent's transcript, or a folder of them.")
@click.option("--past", is_flag=True, help="Find the earlier chats of this repository.")
def capture(project: Project, transcript: str | None, past: bool) -> "Report":
    """Keep the decisions, rules and fixes from agents' chats.

    With no option, read from standard input the JSON that `build --prompt` asks an agent for.
    """
    if transcript is not None and past:
        raise UsageError("give --transcript or --past, not both")
    if transcript:
        return project.capture_transcript(transcript)
    if past:
        return project.capture_past()
    if sys.stdin.isatty() or not (answer := _piped()).strip():
        raise UsageError("give --transcript PATH or --past, or pipe in an agent's JSON")
    return project.capture(answer)


def _piped() -> str:
    return sys.stdin.buffer.read(_MAX_PIPED).decode("utf-8-sig", errors="replace")


def _show_providers(found: "list[ProviderStatus]") -> str:
    rows = [(p.name, p.on, p.key, p.cheap_model, p.strong_model) for p in found]
    sent = [
        p.fault
        or f"This repository's code, commit messages and captured chats will be sent to {p.name} "
        f"at {p.address}, with secrets redacted. `omni-memory key {p.name} --off` stops that."
        for p in found
        if p.on
    ]
    advice = "`omni-memory build --dry-run` estimates the cost."
    table = render.table(rows, ("provider", "on", "key", "filters with", "extracts with"))
    return "\n".join(
        [table, "", *([*sent, advice] if sent else ["No LLM is on; nothing is sent."])]
    )


@command("key", under="Set-up", example="key anthropic", show=_show_providers)
@click.argument("provider", required=False)
@click.option("--base-url", metavar="URL", default="", help="The address of a server or gateway.")
@click.option("--model", metavar="NAME", default="", help="Use this model for every task.")
@click.option("--off", is_flag=True, help="Turn the provider off for this repository.")
@click.option("--forget", is_flag=True, help="Turn it off, and delete its stored key.")
def key(
    project: Project, provider: str | None, base_url: str, model: str, off: bool, forget: bool
) -> "list[ProviderStatus]":
    """Turn on an LLM for this repository, or show which are on.

    PROVIDER is anthropic, openai, gemini, xai, groq or local. Its key is read from a prompt or
    from standard input; give none to use the stored one, or the one in the environment.
    """
    if provider is None:
        if base_url or model or off or forget:
            raise UsageError("name the provider, as in `omni-memory key local --off`")
    elif off or forget:
        project.key_off(provider, forget=forget)
    elif sys.stdin.isatty():
        asking = f"Key for {provider}, which will be sent this repository's code and chats"
        typed = click.prompt(asking, default="", hide_input=True, show_default=False, err=True)
        project.key(provider, typed, base_url=base_url, model=model)
    else:
        project.key(provider, _piped(), base_url=base_url, model=model)
    return project.providers()
