"""Input that crashes, stalls or confuses a grammar costs that file and nothing else."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_memory.pipeline.languages.rules import rules_for
from omni_memory.pipeline.linking.manifests import read_json, read_toml, table_at
from omni_memory.pipeline.parsing import pool
from omni_memory.pipeline.parsing.outlines import outlines
from support.graph import lines, rows
from support.repo import Repo, files_holding

FIXTURES = Path(__file__).parents[1] / "fixtures" / "languages"
SAMPLES = sorted(path for path in FIXTURES.glob("*/**/*.*") if rules_for(path.name))
GOOD = "def fine():\n    return fine()\n"
AWKWARD = {
    "indented.py": "".join(" " * n + "if a:\n" for n in range(600)) + " " * 600 + "'s'\n",
    "commented.py": "def f():\n    a\n" + "    # a\n" * 15_000 + "    b\n",
    "chained.py": "a" + ".b()\\\n" * 10_000 + ".c\n",
    "brackets.js": "[\n" * 10_000 + "]\n" * 10_000,
    "parentheses.js": "(\n" * 10_000 + "a" + ")\n" * 10_000,
    "minified.ts": "let a=1;" * 700_000,
    "random.ts": random.Random(0).randbytes(1_000_000),
    "wide.py": GOOD.encode("utf-16"),
    "quoted.md": ">" * 300 + " a\n" + "- " * 300 + "a\n",
    "nested.yaml": "".join(" " * n + "a:\n" for n in range(300)),
    "latin.py": b"# caf\xe9\ndef caf\xe9(): ...\n" + GOOD.encode(),
    "broken.py": GOOD + "def broken(:\n",
    "package.json": '"' + '\\"' * 300_000 + "\n" * 1000,
    "stars.c": "/*" + "*" * 100_000 + "\n" * 1000 + "a */",
    "good.py": GOOD,
}
_SKIPPED = """SELECT path, coalesce(f.skipped, p.skipped) AS why
    FROM files f LEFT JOIN parsed p USING (path) WHERE why IS NOT NULL"""


def test_each_awkward_file_costs_only_itself(repo):
    repo.commit(files=AWKWARD)
    report = repo.project.map()
    skipped = dict(rows(repo, _SKIPPED)[0])
    # How long a grammar takes depends on the machine, and depth is the other limit that this meets.
    assert skipped.pop("chained.py") in ("too slow to parse", "nested too deeply")
    assert skipped == {
        "indented.py": "crashed the parser",
        "commented.py": "too slow to parse",
        "parentheses.js": "nested too deeply",
        "minified.ts": "oversized",
        "random.ts": "binary",
        "wide.py": "binary",
    }
    notes = [note for stage in report.stages for note in stage.notes]
    assert "skipped indented.py: crashed the parser" in notes
    for name in ("broken.py", "good.py", "latin.py"):
        assert f"{name}: fine calls {name}:fine" in lines(repo, "edges")


def test_workers_that_were_killed_cost_no_file(monkeypatch):
    monkeypatch.setattr(pool, "_idle", [pool._Worker(), pool._Worker()])
    for worker in pool._idle:
        worker.process.kill()
        monkeypatch.setattr(worker.process, "poll", lambda: None)  # the death is not yet seen
    [symbol] = outlines({0: ("a.py", GOOD.encode())})[0].symbols
    assert symbol.symbol == "fine"


def test_modules_of_the_repository_are_never_imported(repo):
    trap = "open(__file__ + '.ran', 'w')\n"
    repo.commit(files={"json.py": trap, "tree_sitter.py": trap, "good.py": GOOD})
    repo.run("map")
    assert not list(repo.path.glob("*.ran"))
    assert lines(repo, "symbols") == ["good.py: 1-2 function fine"]


def test_secrets_in_code_never_reach_the_store(repo):
    secret = "ghp_" + "a1B2" * 9
    source = f'''
        KEY = "{secret}"  # was {secret}

        @app.get("/{secret}")
        def f(token="{secret}"):
            """Use {secret}."""
            "{secret}".strip()
    '''
    repo.commit(files={"a.py": source, "a.js": f"import a from 'https://u:{secret}@h/a.js'"})
    assert lines(repo, "routes") == ["a.py: 4 http GET /[redacted] -> a.py:f"]
    assert not files_holding(secret, repo.path / ".git" / "omni-memory")


def mangled(source, chance):
    pieces = source.split(b" ")
    for _ in range(chance.randint(1, 6)):
        at, other = chance.randrange(len(pieces)), chance.choice(pieces)
        pieces[at] = chance.choice([b"", other, other + pieces[at], pieces[at][:-1], b"\xff", b"|"])
    return b" ".join(pieces)


@pytest.mark.parametrize("seed", range(2))
def test_mangled_sources_are_all_parsed_and_linked(seed, tmp_path):
    chance, repo = random.Random(seed), Repo.create(tmp_path / "repo")
    for copy in range(5):
        names = {path: f"{copy}/{path.relative_to(FIXTURES)}" for path in SAMPLES}
        repo.write({name: mangled(path.read_bytes(), chance) for path, name in names.items()})
    dangling = """FROM edges e WHERE to_symbol IS NOT NULL AND NOT EXISTS
        (FROM symbols s WHERE s.path = e.to_path AND s.symbol = e.to_symbol)"""
    skipped, loose, [(edges,)] = rows(repo, _SKIPPED, dangling, "SELECT count(*) FROM edges")
    assert (skipped, loose) == ([], [])
    assert edges > 100


@settings(max_examples=150)
@given(st.text(alphabet='{}[]",:/*\\\na1=. '))
def test_any_manifest_reads_as_a_table_or_as_nothing(text):
    for data in (read_json(text), read_toml(text)):
        assert isinstance(table_at(data, "a", "a"), dict)
