"""agents, claim, release, claims and message."""

from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command, group
from omni_memory.project import Project
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.text import one_line, shorten

if TYPE_CHECKING:
    from omni_memory.jobs.agents import Agent, Message
    from omni_memory.jobs.claims import Claim

SECTION = "Several agents"
agent_option = click.option(
    "--agent", metavar="NAME", help="Who acts. [default: $OMNI_MEMORY_AGENT, this chat, or user]"
)


def _show_agents(agents: "list[Agent]") -> str:
    rows = [
        (
            agent.name,
            agent.worktree,
            agent.branch,
            render.moment(agent.last_seen_at),
            shorten(", ".join(dict.fromkeys(agent.tasks + agent.claims + agent.editing)), 50),
            agent.doing,
        )
        for agent in agents
    ]
    header = ("agent", "where", "branch", "seen", "holds", "doing")
    return render.table(rows, header) if rows else "No agent is active."


@command("agents", under=SECTION, example='agents --agent ci --doing "Release"', show=_show_agents)
@click.option("--agent", metavar="NAME", help="First register this agent, or renew its lease.")
@click.option("--doing", metavar="TEXT", help="Say what the agent is at.")
@click.option("--leave", is_flag=True, help="End the agent, and free all that it holds.")
def agents(project: Project, agent: str | None, doing: str | None, leave: bool) -> "list[Agent]":
    """Show who is active, where, on which branch and at what."""
    if leave:
        project.leave(agent)
    elif agent is not None or doing is not None:
        project.check_in(agent, doing=doing)
    return project.agents()


def _held(claim: "Claim") -> str:
    return f"branch {claim.target}" if claim.kind == "branch" else claim.target


def _show_claim(claim: "Claim") -> str:
    taken = f", taken from {claim.taken_from}," if claim.taken_from else ""
    until = render.moment(claim.expires_at)
    return f"{claim.agent} holds {_held(claim)}{taken} until {until}; activity renews it."


@command("claim", under=SECTION, example="claim 'billing/*.py' --agent docs", show=_show_claim)
@click.argument("target", metavar="[PATH|GLOB|SYMBOL]", required=False)
@click.option("--branch", metavar="NAME", help="Claim a branch instead.")
@click.option("--reason", metavar="TEXT", help="Tell the others why.")
@click.option("--take-over", "--force", is_flag=True, help="Take it from its holder, who is told.")
@agent_option
def claim(project: Project, target: str | None, **details: Any) -> "Claim":
    """Claim a file, folder, glob, symbol or branch.

    A claim is a lease: activity renews it, and it lapses when its agent ends or goes quiet.
    """
    from omni_memory.api.briefs import unknown_path

    held = project.claim(target, **details)
    if note := unknown_path(project.checkout.root, held):
        click.echo(note, err=True)
    return held


def _show_released(claims: "list[Claim]") -> str:
    return f"Released {', '.join(map(_held, claims))}." if claims else "Nothing was held."


@command("release", under=SECTION, example="release --agent docs", show=_show_released)
@click.argument("target", metavar="[PATH|GLOB|SYMBOL]", required=False)
@click.option("--branch", metavar="NAME", help="Release a branch instead.")
@agent_option
def release(project: Project, target: str | None, **details: Any) -> "list[Claim]":
    """Give up one claim or, with none named, all."""
    return project.release(target, **details)


def _show_claims(found: list[Any]) -> str:
    if click.get_current_context().params["takeovers"]:
        taken = [(render.moment(t.at), t.target, t.taken_from, t.agent, t.reason) for t in found]
        return render.table(taken, ("when", "claim", "from", "by", "why")) if taken else "None."
    rows = [
        (_held(c), c.agent, render.moment(c.expires_at), "edited (soft)" if c.soft else c.reason)
        for c in found
    ]
    return render.table(rows, ("claim", "agent", "until", "why")) if rows else "Nothing is claimed."


@command("claims", under=SECTION, example="claims --takeovers", show=_show_claims)
@click.option("--takeovers", is_flag=True, help="List the claims taken from their holders.")
def claims(project: Project, takeovers: bool) -> list[Any]:
    """List what is claimed, and by whom."""
    return project.takeovers() if takeovers else project.claims()


message = group(
    "message",
    "Send messages between agents, and read them.",
    under=SECTION,
    example='message send --all "Rebasing main; do not push."',
)


def _show_sent(sent: "Message") -> str:
    return f"Sent to {sent.to or 'all'}."


@command("send", under=message, example='message send docs "tax.py is free"', show=_show_sent)
@click.argument("words", metavar="AGENT|--all TEXT", nargs=-1)
@click.option("--all", "to_all", is_flag=True, help="Send it to every other agent.")
@agent_option
def send(project: Project, words: tuple[str, ...], to_all: bool, agent: str | None) -> "Message":
    """Send a message, which arrives once, through the agent's next hook."""
    from omni_memory.api.briefs import absent

    if len(words) != (1 if to_all else 2):
        raise UsageError("give an agent's name or --all, and then the text in quotes")
    sent = project.message_send(None if to_all else words[0], words[-1], agent=agent)
    if note := absent(project.agents(), sent.to):
        click.echo(note, err=True)
    return sent


def _show_inbox(messages: "list[Message]") -> str:
    from omni_memory.query.notices import compose

    return compose((), (), [vars(unread) for unread in messages]) or "No unread messages."


@command("inbox", under=message, example="message inbox --agent docs", show=_show_inbox)
@agent_option
def inbox(project: Project, agent: str | None) -> "list[Message]":
    """Read the unread messages."""
    return project.message_inbox(agent)


def _show_messages(messages: "list[Message]") -> str:
    rows = [
        (render.moment(m.sent_at), m.sender, m.to or "all", ", ".join(m.read_by), one_line(m.text))
        for m in messages
    ]
    return render.table(rows, ("sent", "from", "to", "read by", "text")) if rows else "No messages."


@command("list", under=message, example="message list", show=_show_messages)
def list_(project: Project) -> "list[Message]":
    """List all agents' recent messages, and mark none as read."""
    return project.messages()
