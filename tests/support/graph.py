"""The code graph of a test repository, as rows and as readable lines."""

from omni_memory.jobs.run import run_job
from omni_memory.pipeline.store import Store

_LINES = {
    "symbols": """
        SELECT path, concat_ws(' ', line || '-' || end_line, kind, symbol,
            if(public, NULL, '(private)'))
        FROM symbols ORDER BY path, line, symbol""",
    "comments": """
        SELECT path, concat_ws(' ', line, if(docstring, 'doc', 'comment'), 'on',
            coalesce(symbol, 'the file') || ':', replace(text, chr(10), ' / '))
        FROM comments JOIN parsed USING (blob) ORDER BY path, line""",
    "edges": """
        SELECT path, concat_ws(' ', coalesce(symbol, 'the file'), kind || 's',
            concat_ws(':', to_path, to_symbol), if(guess, '(guess)', NULL))
        FROM edges ORDER BY path, line, 2""",
    "routes": """
        SELECT path, concat_ws(' ', line, kind, method, name, '->',
            concat_ws(':', to_path, to_symbol))
        FROM routes ORDER BY path, line, 2""",
}


def rows(repo, *queries, job="map"):
    """Run the job, and return the rows of each query."""
    checkout = repo.project.checkout
    run_job(checkout, job)
    with Store(checkout) as db:
        return [db.rows(query) for query in queries]


def lines(repo, table):
    return [f"{path}: {line}" for path, line in rows(repo, _LINES[table])[0]]


def listing(repo):
    """Return every row of the graph, file by file."""
    by_file = {}
    for found in rows(repo, *_LINES.values()):
        for path, line in found:
            by_file.setdefault(path, []).append(f"  {line}\n")
    return "".join(f"{path}\n{''.join(by_file[path])}" for path in sorted(by_file))
