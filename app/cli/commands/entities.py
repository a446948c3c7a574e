"""entity."""

from typing import TYPE_CHECKING, Any

import click

from omni_memory.cli import render
from omni_memory.cli.kit import command, group
from omni_memory.project import Project

if TYPE_CHECKING:
    from omni_memory.jobs.directory import Entity

entity = group(
    "entity",
    "Keep the services, people, organisations and projects that memories are about.",
    under="Curate",
    example="entity add billing --alias invoicing",
)
_kind = click.option("--kind", "--type", help="service, person, organisation or project.")


def _show(found: "Entity") -> str:
    from omni_memory.api.briefs import entity_brief

    return entity_brief(found)


@command("add", under=entity, example="entity add billing --alias invoicing", show=_show)
@click.argument("name")
@_kind
@click.option("--alias", "aliases", multiple=True, metavar="NAME", help="Another name for it.")
@click.option("--description", metavar="TEXT", help="What it is.")
def add(project: Project, name: str, **details: Any) -> "Entity":
    """Add an entity, by default a service, or add to one."""
    return project.entity_add(name, **details)


def _show_all(entities: "list[Entity]") -> str:
    rows = [(e.name, e.kind, ", ".join(e.aliases), e.description) for e in entities]
    return render.table(rows, ("name", "kind", "aliases", "")) if rows else "No entities."


@command("list", under=entity, example="entity list --kind person", show=_show_all)
@_kind
def list_(project: Project, kind: str | None) -> "list[Entity]":
    """List the entities."""
    return project.entities(kind)


@command("show", under=entity, example="entity show billing", show=_show)
@click.argument("name")
@click.option("--limit", type=click.IntRange(1), default=20, help="The most memories to show.")
def show(project: Project, name: str, limit: int) -> "Entity":
    """Show an entity with its relations and its newest memories."""
    return project.entity_show(name, limit=limit)


@command("link", under=entity, example="entity link billing depends_on ledger", show=_show)
@click.argument("source")
@click.argument("relation")
@click.argument("target")
@click.option("--remove", is_flag=True, help="Remove that relation.")
def link(project: Project, source: str, relation: str, target: str, remove: bool) -> "Entity":
    """Relate two entities. RELATION is any word, such as owns or depends_on."""
    return project.entity_link(source, relation, target, remove=remove)


def _show_removed(found: "Entity") -> str:
    only_aliases = click.get_current_context().params["aliases"]
    return _show(found) if only_aliases else f"Removed {found.name}. Its memories stay."


@command("remove", under=entity, example="entity remove billing", show=_show_removed)
@click.argument("name")
@click.option("--alias", "aliases", multiple=True, metavar="NAME", help="Remove only this alias.")
def remove(project: Project, name: str, aliases: tuple[str, ...]) -> "Entity":
    """Remove an entity and its relations. Its memories stay."""
    return project.entity_remove(name, aliases=aliases)
