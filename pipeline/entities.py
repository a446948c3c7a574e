"""Linking memories to the entities that they mention, whichever of the two came first."""

import pyarrow as pa

from omni_memory.pipeline.stage import Context
from omni_memory.workspace import mentions

#: A cheap first sieve. A memory that passes it gets a digest that changes when the names do.
_MARKED = """
SELECT r.* REPLACE (if(c.id IS NULL, r.digest, hash(r.digest, ?)::TEXT) AS digest)
FROM recipes r LEFT JOIN (
    SELECT DISTINCT id FROM (SELECT id, text FROM stored UNION ALL SELECT id, text FROM accepted)
    WHERE strlen(text) <> length(text) OR regexp_matches(text, ?, 'i')
) c USING (id)
"""


def marked(ctx: Context, recipes: pa.Table, names: mentions.Names) -> pa.Table:
    """Return the recipes of `reconcile`, so marked that a change of names redoes few memories."""
    if not names:
        return recipes
    first_words = "|".join(sorted({word.rstrip("+#") for word in names.first_words()}))
    return ctx.db.sql(_MARKED, [mentions.version(ctx.checkout), first_words], recipes=recipes)


def linked(memories: pa.Table, names: mentions.Names) -> pa.Table:
    """Add to each memory the entities that its text names."""
    if not names:
        return memories
    pairs = zip(memories["entities"].to_pylist(), memories["text"].to_pylist(), strict=True)
    found = [list(dict.fromkeys([*(held or ()), *names.within(text)])) for held, text in pairs]
    at = memories.schema.get_field_index("entities")
    return memories.set_column(at, memories.field(at), pa.array(found, memories.field(at).type))
