"""Reading back what mining left out."""

from omni_memory.pipeline.store import Store
from omni_memory.schemas.memory import Memory
from omni_memory.schemas.tables.memories import from_arrow
from omni_memory.schemas.tables.mining import COMMITS, PASSAGES, REACHED, REJECTED
from omni_memory.workspace.checkout import Checkout

#: What the filter dropped, then the passages and commits from which nothing was proposed.
_REJECTIONS = """
SELECT id, text, kind, status_reason, sources, created_at, 0 AS part FROM rejected
UNION ALL SELECT id, text, kind, skipped,
    [{'type': if(type = 'comment', type, 'file'), 'ref': path, 'detail': detail, 'quote': NULL}],
    NULL, 1
FROM passages WHERE skipped IS NOT NULL
UNION ALL SELECT id, text, kind, skipped,
    [{'type': 'commit', 'ref': commit, 'detail': NULL, 'quote': NULL}], created_at, 0
FROM commits SEMI JOIN reached USING (commit) WHERE skipped <> 'merge'
ORDER BY part, created_at DESC, sources
"""


def rejected(checkout: Checkout, limit: int | None = None, offset: int = 0) -> list[Memory]:
    """Return the last build's rejections, newest first, with the reason as `status_reason`."""
    with Store(checkout) as db:
        db.ensure(REJECTED, PASSAGES, COMMITS, REACHED)
        page = f"SELECT *, 'mined' AS origin FROM ({_REJECTIONS} LIMIT ? OFFSET ?)"
        return from_arrow(db.sql(page, [limit, offset]))


def count_rejected(checkout: Checkout) -> int:
    with Store(checkout) as db:
        db.ensure(REJECTED, PASSAGES, COMMITS, REACHED)
        return int(db.rows(f"SELECT count(*) FROM ({_REJECTIONS})")[0][0])
