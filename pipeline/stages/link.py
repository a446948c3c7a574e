"""Edges and routes, for the files that changed and those whose references that could affect."""

import json
from collections.abc import Collection, Mapping

import pyarrow as pa

from omni_memory.pipeline.collector import collector_paused
from omni_memory.pipeline.languages.rules import grammars
from omni_memory.pipeline.linking.changes import cues_of_change
from omni_memory.pipeline.linking.code import READ, Code
from omni_memory.pipeline.linking.edges import Edge, edges_of
from omni_memory.pipeline.linking.resolver import Resolver
from omni_memory.pipeline.linking.routes import (
    MANIFESTS,
    Declared,
    declared_in,
    mounted,
    scripts_in,
)
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.pipeline.stages import parse
from omni_memory.schemas.tables.code import DECLARED_ROUTES, EDGES, LINKED, PARSED, ROUTES
from omni_memory.schemas.tables.table import keys

_CHANGED = """
SELECT coalesce(p.path, l.path), l.outline
FROM parsed p FULL JOIN linked l ON p.path = l.path WHERE p.outline IS DISTINCT FROM l.outline
"""
_AFFECTED = "SELECT path FROM linked WHERE list_has_any(cues, (SELECT list(key) FROM changed))"
#: With more files than this to link, everything is loaded at once.
_FEW = 200
#: These two bound the memory that a large repository takes.
_BATCH, _MAX_ANSWERS = 300, 60_000


@collector_paused()
def link(ctx: Context) -> Outputs:
    before = dict(ctx.db.rows(_CHANGED))
    if not before:
        return {}
    code = Code(ctx, dict(ctx.db.rows("SELECT path, outline FROM parsed")))
    paths = sorted(_affected(ctx, code, before) & code.outlines.keys())
    _preload(ctx, code, paths)
    resolvers = {name: Resolver(code, rules) for name, rules in grammars().items()}
    edges, linked = [EDGES.of()], [LINKED.of()]
    declared: list[Declared] = []
    for start in range(0, len(paths), _BATCH):
        ctx.progress(start, len(paths))
        rows, cues = [], []
        for path, uses in code.uses(paths[start : start + _BATCH]).items():
            grammar = code.outlines[path].partition(":")[2]
            own_edges, own_routes = _link_file(resolvers, path, grammar, uses)
            rows += own_edges
            declared += own_routes
            cues.append((path, code.outlines[path], code.take_cues()))
        edges.append(EDGES.of_tuples(rows))
        linked.append(LINKED.of_tuples(cues))
        for resolver in resolvers.values():
            resolver.memo.forget(_MAX_ANSWERS)
    drop = {*before, *paths}
    return {
        EDGES: Delta(pa.concat_tables(edges), drop),
        LINKED: Delta(pa.concat_tables(linked), drop),
        **_routes(ctx, declared, drop),
    }


def _link_file(
    resolvers: Mapping[str, Resolver], path: str, grammar: str, stored: str | None
) -> tuple[list[Edge], list[Declared]]:
    is_manifest = path.rpartition("/")[2] in MANIFESTS
    scripts = scripts_in(resolvers["python"], path) if is_manifest else []
    if not stored:
        return [], scripts
    resolver, uses = resolvers[grammar], json.loads(stored)
    return edges_of(resolver, path, uses), declared_in(resolver, path, uses["routes"]) + scripts


def _routes(ctx: Context, declared: list[Declared], replaced: set[str]) -> Outputs:
    """A mount in one file moves the routes of another, so any change lays them all out again."""
    earlier = list(map(Declared._make, ctx.db.rows("FROM declared_routes")))
    now = [row for row in earlier if row.path not in replaced] + declared
    if set(now) == set(earlier):
        return {}
    return {DECLARED_ROUTES: DECLARED_ROUTES.of_tuples(now), ROUTES: ROUTES.of_tuples(mounted(now))}


def _affected(ctx: Context, code: Code, before: dict[str, str | None]) -> set[str]:
    if len(before) > max(_FEW, len(code.outlines) // 2) or code.outlines.keys() <= before.keys():
        return set(code.outlines)
    code.load_facts(filter(None, [*before.values(), *map(code.outlines.get, before)]))
    cues = cues_of_change(code, before)
    if cues is None:
        return set(code.outlines)
    affected = ctx.db.rows(_AFFECTED, changed=keys(cues)) if cues else []
    return {*before, *(path for (path,) in affected)}


def _preload(ctx: Context, code: Code, paths: Collection[str]) -> None:
    """Load in a few queries what these files are likely to ask for."""
    if len(paths) > _FEW:
        code.load_facts(code.outlines.values())
        code.expected_names = None
        return
    query = "SELECT DISTINCT unnest(cues) FROM linked WHERE path IN (FROM paths)"
    cues = {cue for (cue,) in ctx.db.rows(query, paths=keys(paths))}
    files = {*paths, *(cue[1:] for cue in cues if cue.startswith(READ))}
    code.load_facts(filter(None, map(code.outlines.get, files)))
    code.expected_names = cues


STAGE = Stage(
    "link",
    "Resolve calls, imports, inheritance and routes.",
    f"1:{parse.STAGE.version}",
    link,
    inputs=(PARSED,),
    outputs=(EDGES, ROUTES, DECLARED_ROUTES, LINKED),
)
