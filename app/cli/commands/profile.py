"""profile."""

import sys
from typing import TYPE_CHECKING

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command, group, piped_text
from omni_memory.project import Project

if TYPE_CHECKING:
    from omni_memory.jobs.profile import Preference

profile = group(
    "profile",
    "Keep your preferences for every project, openly or encrypted.",
    under="Continuity",
    example="profile set indentation tabs",
)
_private = click.option("--private", is_flag=True, help="Use the encrypted profile.")


def _ask(is_new: bool) -> str:
    if not sys.stdin.isatty():
        return ""
    words = "New passphrase for the private profile" if is_new else "Passphrase"
    return str(click.prompt(words, hide_input=True, confirmation_prompt=is_new, err=True))


def _readers(preference: "Preference") -> str:
    return "MCP clients may read it" if preference.allowed else "kept from MCP clients"


def _show_set(done: "Preference") -> str:
    return (
        f"{done.key}: encrypted; {_readers(done)}" if done.private else f"{done.key}: {done.value}"
    )


@command("set", under=profile, example="profile set phone --private", show=_show_set)
@click.argument("key")
@click.argument("value", required=False)
@_private
@click.option("--allow", is_flag=True, help="Let MCP clients read this private value.")
def set_(project: Project, key: str, value: str | None, private: bool, allow: bool) -> "Preference":
    """Set a preference. With no VALUE it is asked for, and stays out of the shell's history."""
    if value is None and sys.stdin.isatty():
        value = click.prompt("Value", hide_input=private, err=True)
    elif value in (None, "-"):
        value = piped_text().rstrip("\r\n")
    return project.profile_set(key, value or "", private=private, allow=allow, ask=_ask)


@command("get", under=profile, example="profile get indentation", show=lambda found: found.value)
@click.argument("key")
@_private
def get(project: Project, key: str, private: bool) -> "Preference":
    """Print one value."""
    return project.profile_get(key, private=private, ask=_ask)


def _show_all(preferences: "list[Preference]") -> str:
    rows = [(p.key, f"({_readers(p)})" if p.private else p.value) for p in preferences]
    return render.table(rows) or "The profile is empty."


@command("list", under=profile, example="profile list --private", show=_show_all)
@_private
def list_(project: Project, private: bool) -> "list[Preference]":
    """List the preferences, or the private keys without their values."""
    return project.profile_list(private=private, ask=_ask)


def _show_deleted(gone: "Preference") -> str:
    return f"Deleted {gone.key}."


@command("delete", under=profile, example="profile delete indentation", show=_show_deleted)
@click.argument("key")
@_private
def delete(project: Project, key: str, private: bool) -> "Preference":
    """Delete a preference."""
    return project.profile_delete(key, private=private, ask=_ask)


@command("allow", under=profile, example="profile allow phone", show=_show_set)
@click.argument("key")
@click.option("--revoke", is_flag=True, help="Keep it from them again.")
def allow(project: Project, key: str, revoke: bool) -> "Preference":
    """Let MCP clients read one private value."""
    return project.profile_allow(key, not revoke, ask=_ask)
