"""Edges and routes, for the files that changed and those whose references that could affect."""

from collections.abc import Collection

from omni_memory.pipeline.languages.rules import grammars, rules_for
from omni_memory.pipeline.linking.changes import cues_of_change
from omni_memory.pipeline.linking.code import READ, Code, keys
from omni_memory.pipeline.linking.edges import Edge, edges_of
from omni_memory.pipeline.linking.resolver import Resolver
from omni_memory.pipeline.linking.routes import (
    MANIFESTS,
    Declared,
    declared_in,
    mounted,
    scripts_in,
)
from omni_memory.pipeline.parsing.facts import LINK
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.pipeline.stages import parse
from omni_memory.schemas.tables.code import DECLARED_ROUTES, EDGES, LINKED, PARSED, ROUTES

_CHANGED = """
SELECT coalesce(p.path, l.path), l.outline
FROM parsed p FULL JOIN linked l ON p.path = l.path WHERE p.outline IS DISTINCT FROM l.outline
"""
_AFFECTED = "SELECT path FROM linked WHERE list_has_any(cues, (SELECT list(key) FROM changed))"
#: With more files than this to link, everything is loaded at once.
_FEW = 200


def link(ctx: Context) -> Outputs:
    before = dict(ctx.db.rows(_CHANGED))
    if not before:
        return {}
    code = Code(ctx, dict(ctx.db.rows("SELECT path, outline FROM parsed")))
    paths = sorted(_affected(ctx, code, before) & code.outlines.keys())
    _preload(ctx, code, paths)
    resolvers = {name: Resolver(code, rules) for name, rules in grammars().items()}
    edges: list[Edge] = []
    declared: list[Declared] = []
    linked = []
    for done, path in enumerate(paths):
        code.cues = set()
        if rules := rules_for(path):
            edges += edges_of(resolvers[rules.grammar], path)
            declared += declared_in(resolvers[rules.grammar], path)
        if path.rpartition("/")[2] in MANIFESTS:
            declared += scripts_in(code, resolvers["python"], path)
        linked.append((path, code.outlines[path], sorted(code.cues)))
        ctx.progress(done, len(paths))
    drop = {*before, *paths}
    return {
        EDGES: Delta(EDGES.of_tuples(edges), drop),
        LINKED: Delta(LINKED.of_tuples(linked), drop),
        **_routes(ctx, declared, drop),
    }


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
        code.load_definitions(None)
        return
    query = "SELECT DISTINCT unnest(cues) FROM linked WHERE path IN (FROM paths)"
    cues = {cue for (cue,) in ctx.db.rows(query, paths=keys(paths))}
    files = {*paths, *(cue[1:] for cue in cues if cue.startswith(READ))}
    code.load_facts(filter(None, map(code.outlines.get, files)))
    chains = (reference[3] for path in paths for reference in code.facts(path)["references"])
    code.load_definitions(cues.union(*(chain.split(LINK) for chain in chains)))


STAGE = Stage(
    "link",
    "Resolve calls, imports, inheritance and routes.",
    f"1:{parse.STAGE.version}",
    link,
    inputs=(PARSED,),
    outputs=(EDGES, ROUTES, DECLARED_ROUTES, LINKED),
)
