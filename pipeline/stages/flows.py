"""Flow memories: what each route or command goes on to call."""

import pyarrow as pa

from omni_memory.pipeline.linking.flows import Flow, Place, describe
from omni_memory.pipeline.mining.candidates import anchor, candidates
from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.memory import memory_id
from omni_memory.schemas.tables.code import EDGES, FLOWS, PARSED, ROUTES, SYMBOLS
from omni_memory.schemas.tables.mining import BORN
from omni_memory.schemas.tables.table import INT, TEXT, columns

MAX_FLOWS = 200
_MAX_ANCHORS = 4
#: Constructors and accessors are left out: they are not steps of a flow.
_CALLS = r"""
WITH RECURSIVE reach(path, symbol, depth) AS (
    SELECT to_path, to_symbol, 0 FROM routes
    UNION SELECT to_path, to_symbol, depth + 1 FROM reach JOIN edges USING (path, symbol)
    WHERE kind = 'call' AND NOT guess AND depth < 4
)
SELECT e.path, e.symbol, to_path, to_symbol
FROM edges e SEMI JOIN reach USING (path, symbol)
JOIN symbols s ON s.path = to_path AND s.symbol = to_symbol
WHERE e.kind = 'call' AND NOT guess AND s.kind IN ('function', 'method')
    AND NOT (s.end_line - s.line < 3 AND regexp_matches(to_symbol, '\.(get|set|is)[A-Z]\w*$'))
    AND NOT regexp_matches(to_symbol, '\.(__\w+|constructor|init|initialize|new)$')
    AND split_part(to_symbol, '.', -1) <> split_part(to_symbol, '.', -2)
ORDER BY e.line, to_path, to_symbol
"""
_ANCHOR = anchor(
    path="path",
    symbol="symbol",
    fingerprint="s.fingerprint",
    body="body",
    blob="blob",
    line="line",
    end_line="end_line",
)
_MEMORIES = f"""
WITH pinned AS (
    SELECT id, text, arg_min(path, n) AS path, list({_ANCHOR} ORDER BY n) AS anchors
    FROM places JOIN symbols s USING (path, symbol) JOIN parsed USING (path) GROUP BY id, text
)
SELECT id, text, 'flow' AS kind, NULL::TEXT AS status_reason, anchors, NULL::TEXT AS author,
    [{{'type': 'code', 'ref': path, 'detail': NULL::TEXT, 'quote': NULL::TEXT}}] AS sources,
    created_at
FROM pinned JOIN born USING (path)
"""
_PLACES = columns(id=TEXT, text=TEXT, n=INT, path=TEXT, symbol=TEXT)


def flows(ctx: Context) -> Outputs:
    rows = [
        {
            "id": memory_id("flow", *flow.places[0]),
            "text": flow.text,
            "n": n,
            "path": path,
            "symbol": symbol,
        }
        for flow in _flows(ctx)
        for n, (path, symbol) in enumerate(flow.places[:_MAX_ANCHORS])
    ]
    if not rows:
        return {FLOWS: Delta(FLOWS.of(), drop=ctx.db.read(FLOWS, "id")["id"].to_pylist())}
    places = pa.Table.from_pylist(rows, _PLACES)
    return {FLOWS: candidates(ctx, FLOWS, _MEMORIES, places=places)}


def _flows(ctx: Context) -> list[Flow]:
    entries: dict[Place, dict[str, None]] = {}
    query = """SELECT to_path, to_symbol, method, name FROM routes WHERE to_symbol IS NOT NULL
        ORDER BY name, method"""
    for path, symbol, method, name in ctx.db.rows(query):
        if role(path) == "source":
            route = f"{method} {name}".removeprefix("ANY ")
            entry = f"the route `{route}`" if method else f"the command `{name}`"
            entries.setdefault((path, symbol), {})[entry] = None
    calls: dict[Place, list[Place]] = {}
    for path, symbol, to_path, to_symbol in ctx.db.rows(_CALLS) if entries else ():
        calls.setdefault((path, symbol), []).append((to_path, to_symbol))
    found = (describe(list(names), handler, calls) for handler, names in entries.items())
    return sorted(filter(None, found), key=lambda flow: (-flow.weight, flow.places))[:MAX_FLOWS]


STAGE = Stage(
    "flows",
    "Follow each route and command through its resolved calls.",
    "1",
    flows,
    inputs=(ROUTES, EDGES, SYMBOLS, PARSED, BORN),
    outputs=(FLOWS,),
)
