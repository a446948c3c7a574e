"""Keeping the entities: services, people, organisations and projects, and how they relate."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from omni_memory.jobs.entities import lookup
from omni_memory.jobs.reading import open_reader, refresh
from omni_memory.query.verify import verified
from omni_memory.query.where import Where
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotFound, OmniError, UsageError
from omni_memory.workspace.locks import Lock
from omni_memory.workspace.mentions import KINDS, Names, entity_records, words
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import one_line

if TYPE_CHECKING:
    from omni_memory.workspace.records import Record

MAX_ENTITIES, MAX_ALIASES, MAX_NAME, MAX_DESCRIPTION = 10_000, 100, 200, 5000
_SPELLINGS = {"organization": "organisation", "org": "organisation"}


@dataclass(frozen=True)
class Relation:
    source: str
    relation: str
    target: str


@dataclass
class Entity:
    name: str
    kind: str
    aliases: list[str]
    description: str
    created_at: str
    #: Those that lead from it, and those that lead to it.
    relations: list[Relation]
    #: The newest that are linked to it; filled in for one entity, and not in a list.
    memories: list[Memory] = field(default_factory=list)


def add(
    checkout: Checkout, name: str, kind: str | None, aliases: Sequence[str], description: str | None
) -> Entity:
    """Add an entity, or add to the one that has this name."""
    name, *aliases = map(_name, (name, *aliases))
    if description and len(description) > MAX_DESCRIPTION:
        raise UsageError(f"a description holds at most {MAX_DESCRIPTION:,} characters")
    with _editing(checkout) as records:
        known = Names(records.values())
        said, name = name, known.lookup(name) or name
        if kind and words(said) != words(name) and _kind(kind) != records[name]["kind"]:
            raise OmniError(f"{said!r} already stands for the {records[name]['kind']} {name}")
        blank = {"name": name, "kind": "service", "aliases": [], "description": "", "links": []}
        record = dict(records.get(name) or blank | {"created_at": clock.stamp()})
        for alias in aliases:
            if (owner := known.lookup(alias)) not in (None, name):
                raise OmniError(f"{alias!r} already stands for {owner}")
        spellings = {words(spelling): spelling for spelling in (*record["aliases"], *aliases)}
        record["aliases"] = [typed for key, typed in spellings.items() if key != words(name)]
        record["kind"] = _kind(kind) if kind else record["kind"]
        record["description"] = record["description"] if description is None else _line(description)
        records[name] = record
        if len(records) > MAX_ENTITIES or len(record["aliases"]) > MAX_ALIASES:
            raise UsageError(
                f"the limits are {MAX_ENTITIES:,} entities, {MAX_ALIASES} aliases each"
            )
    refresh(checkout, wait=False)  # links the memories that already mention it
    return _shown(records)[name]


def every(checkout: Checkout, kind: str | None = None) -> list[Entity]:
    wanted = _kind(kind) if kind else None
    found = _shown(entity_records(checkout).read()).values()
    return sorted((e for e in found if wanted in (None, e.kind)), key=lambda e: e.name.casefold())


def show(checkout: Checkout, name: str, limit: int) -> Entity:
    records = entity_records(checkout).read()
    entity = _shown(records)[lookup(Names(records.values()), name)]
    reader = open_reader(checkout)
    entity.memories = verified(reader, reader.find(Where(entities=[entity.name]), limit))
    return entity


def link(checkout: Checkout, source: str, relation: str, target: str, *, remove: bool) -> Entity:
    relation = re.sub(r"[\s-]+", "_", _name(relation).lower())
    with _editing(checkout) as records:
        known = Names(records.values())
        source, target = lookup(known, source), lookup(known, target)
        if source == target:
            raise UsageError(f"{source} cannot be linked to itself")
        wanted, links = {"relation": relation, "target": target}, records[source]["links"]
        if remove and wanted not in links:
            raise NotFound(f"there is no link {source} {relation} {target}")
        links = [held for held in links if held != wanted] + ([] if remove else [wanted])
        records[source] = records[source] | {"links": links}
    return _shown(records)[source]


def remove(checkout: Checkout, name: str, aliases: Sequence[str]) -> Entity:
    """Remove some aliases or, with none given, the entity and its links. Memories all stay."""
    with _editing(checkout) as records:
        name = lookup(Names(records.values()), name)
        if aliases:
            held = {words(alias): alias for alias in records[name]["aliases"]}
            if unknown := [alias for alias in aliases if held.pop(words(alias), None) is None]:
                raise NotFound(f"{name} has no alias {unknown[0]!r}")
            records[name] = records[name] | {"aliases": list(held.values())}
        entity = _shown(records)[name]
        if not aliases:
            del records[name]
            for other, record in records.items():
                links = [held for held in record["links"] if held["target"] != name]
                records[other] = record | {"links": links}
    refresh(checkout, wait=False)
    return entity


@contextmanager
def _editing(checkout: Checkout) -> Iterator[dict[str, "Record"]]:
    """Yield the records, and store those that the block replaced or removed."""
    checkout.prepare()
    stored = entity_records(checkout)
    with Lock(checkout.in_store("entities.edit.lock")):
        before = stored.read()
        yield (after := dict(before))
        stored.write({n: after.get(n) for n in before | after if before.get(n) != after.get(n)})


def _shown(records: dict[str, "Record"]) -> dict[str, Entity]:
    found = {
        name: Entity(**{k: v for k, v in record.items() if k != "links"}, relations=[])
        for name, record in records.items()
    }
    for name, record in records.items():
        for held in record["links"]:
            if target := found.get(held["target"]):
                found[name].relations.append(relation := Relation(name, **held))
                target.relations.append(relation)
    return found


def _line(typed: str) -> str:
    return redact(one_line(typed.encode(errors="replace").decode()))


def _name(typed: str) -> str:
    if len(typed) > MAX_NAME or not words(name := _line(typed)):
        raise UsageError(f"a name needs a letter or digit, and has at most {MAX_NAME} characters")
    return name


def _kind(typed: str) -> str:
    if (kind := _SPELLINGS.get(typed.lower(), typed.lower())) not in KINDS:
        raise UsageError(f"an entity's kind is one of {', '.join(KINDS)}, not {typed!r}")
    return kind
