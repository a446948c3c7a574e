"""`bind` and `unbind`."""

import json
from collections.abc import Sequence

from omni_memory.clients import catalog, changes, githooks, plans, program
from omni_memory.clients.catalog import Client
from omni_memory.clients.changes import Outcome
from omni_memory.clients.parts import Part
from omni_memory.jobs.run import last_run
from omni_memory.pipeline import downloads
from omni_memory.workspace import bindings, settings
from omni_memory.workspace.checkout import Checkout


def bind(checkout: Checkout, names: Sequence[str], dry_run: bool, download: bool) -> Outcome:
    chosen, values = _named(names) or catalog.detected(checkout.root), settings.load(checkout)
    outcome = Outcome(dry_run, [client.name for client in chosen])
    parts: list[Part] = [plans.rules_part(checkout)]
    for client in chosen:
        parts += _own_parts(checkout, client) + plans.rules_parts(checkout, client)
        parts += plans.ignore_parts(checkout, client)
    changes.apply(checkout, outcome, add=parts)
    for client in chosen:
        if main := hooks_home(checkout, client):
            changes.apply(main, outcome, add=plans.hook_parts(main, client), start=checkout.root)
    githooks.install(checkout, outcome)
    if not dry_run:
        bindings.save(checkout, bindings.bound(checkout) + outcome.clients)

    outcome.notes += _advice(checkout, chosen)
    if download and not dry_run and (fault := downloads.fetch(values["embedding_model"])):
        outcome.notes.append(f"Search is by words alone: {fault}.")
    return outcome


def unbind(checkout: Checkout, names: Sequence[str], dry_run: bool) -> Outcome:
    """Take out what `bind` put in, less what the clients that stay bound need."""
    present = bound(checkout)
    chosen = _named(names) or present
    staying = [client for client in present if client not in chosen]
    outcome = Outcome(dry_run, [client.name for client in chosen])
    elsewhere = bindings.bound_elsewhere(checkout)
    parts: list[Part] = [] if staying else [plans.rules_part(checkout)]
    for client in chosen:
        parts += _own_parts(checkout, client) + plans.every_rules_part(checkout, client)
        parts += [] if client.name in elsewhere else plans.ignore_parts(checkout, client)
    changes.apply(checkout, outcome, remove=parts)
    for client in chosen:
        main = None if client.name in elsewhere else hooks_home(checkout, client)
        if main and not plans.is_committed(main, client.hooks["file"]):
            changes.apply(main, outcome, remove=plans.hook_parts(main, client), start=checkout.root)
    if not staying and not elsewhere and not bindings.is_scheduled(checkout):
        githooks.remove(checkout, outcome)
    if not dry_run and bindings.bound(checkout):
        bindings.save(checkout, [client.name for client in staying])
    return outcome


def bound(checkout: Checkout) -> list[Client]:
    """Return the clients that were bound here, or by a teammate in committed settings."""
    recorded = bindings.bound(checkout)
    return [
        client
        for client in catalog.clients().values()
        if client.name in recorded or any(map(changes.holds, _own_parts(checkout, client)))
    ]


def hooks_home(checkout: Checkout, client: Client) -> Checkout | None:
    """Return the main worktree if the client reads its hooks there, and this is another."""
    root = checkout.worktree and client.hooks.get("from_main_worktree") and checkout.main_root()
    return Checkout(root) if root else None


def unreadable(checkout: Checkout, client: Client) -> list[str]:
    """Name the files that we could edit but that the client will refuse."""
    paths = {part.path for part in _own_parts(checkout, client)} if client.strict_json else ()
    notes = []
    for path in sorted(paths):
        try:
            json.loads(changes.read(path).removeprefix(changes.BOM) or "{}")
        except ValueError:
            name = changes.shown(checkout.root, path)
            notes.append(
                f"{client.title} ignores {name} while it is not strict JSON (no comments)."
            )
    return notes


def hookless(checkout: Checkout, client: Client) -> tuple[str, str] | None:
    """If the client's hooks have no place, say why, and give the mending command."""
    if not (name := plans.file_in_the_way(checkout, client)):
        return None
    move = f"mv {name} {name}.md && mkdir {name} && mv {name}.md {name}/rules.md"
    why = f"{client.title} has no hooks while {name} is a file, and not a folder"
    return why, f"{move} && {program.NAME} bind {client.name}"


def _advice(checkout: Checkout, chosen: list[Client]) -> list[str]:
    notes: list[str] = []
    if not chosen:
        notes.append(f"No client was found. Name one: {', '.join(catalog.clients())}.")
    for client in chosen:
        notes += filter(None, [client.note, *unreadable(checkout, client)])
        if lack := hookless(checkout, client):
            notes.append(f"{lack[0]}. To get them: {lack[1]}")
    if fault := program.path_fault():
        notes.append(f"{fault[0]}. Add this to your shell's profile: {fault[1]}")
    if not settings.load(checkout)["enabled"]:
        notes.append("Hooks are off here; `omni-memory on` switches them on.")
    elif not last_run(checkout):
        notes.append("Run `omni-memory build` now, or else the first chat starts one for the next.")
    return notes


def _named(names: Sequence[str]) -> list[Client]:
    return list({client.name: client for client in map(catalog.lookup, names)}.values())


def _own_parts(checkout: Checkout, client: Client) -> list[Part]:
    return plans.server_parts(checkout, client) + plans.hook_parts(checkout, client)
