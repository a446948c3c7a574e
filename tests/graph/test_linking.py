"""What is an edge and what is not, and that linking in steps equals linking at once."""

import random
import shutil
from pathlib import Path

import pytest

from support.graph import lines, listing, rows
from support.repo import Repo

FIXTURES = Path(__file__).parents[1] / "fixtures" / "languages"


def calls(repo, files):
    repo.write(files)
    return [line for line in lines(repo, "edges") if " calls " in line]


def test_the_same_name_elsewhere_is_no_edge(repo):
    files = {
        "other.py": "def load_all(): ...\nclass Json:\n    def to_text(self): ...\n",
        "other.js": "export function save() {}",
        "tools/json.py": "def dumps(): ...",
        "main.py": """
            import json
            from yaml import load_all

            def main():
                load_all(), json.dumps(), save(), json.JSONEncoder().to_text(), "".to_text()
        """,
    }
    assert calls(repo, files) == []


def test_a_guess_needs_the_only_method_of_its_name(repo):
    method = "class {}:\n    def net_total(self): ...\n"
    files = {"a.py": method.format("A"), "main.py": "def f(x): x.net_total()"}
    assert calls(repo, files) == ["main.py: f calls a.py:A.net_total (guess)"]
    assert calls(repo, {"b.py": method.format("B")}) == []


def test_definitions_for_different_platforms_are_guesses(repo):
    files = {f"{name}.go": "package p\nfunc open() {}" for name in ("a_linux", "a_windows")}
    files["b.go"] = "package p\nfunc f() { open() }"
    assert calls(repo, files) == ["b.go: f calls a_linux.go:open (guess)"]


def test_cycles_of_imports_and_bases_end(repo):
    files = {
        "a.py": "from b import *\nfrom b import x\nclass A(B):\n    def f(self): self.g(x(y()))",
        "b.py": "from a import *\nfrom a import x\nclass B(A):\n    def g(self): self.h()",
    }
    assert calls(repo, files) == ["a.py: A.f calls b.py:B.g"]


def test_packages_of_a_monorepo_are_found(repo):
    files = {
        "libs/core/src/core/__init__.py": "def run(): ...",
        "apps/web/main.py": "import core\ncore.run()",
        "libs/ui/package.json": '{"name": "@shop/ui", "main": "dist/index.js"}',
        "libs/ui/src/index.ts": "export function draw() {}",
        "apps/web/main.ts": "import { draw } from '@shop/ui'\ndraw()",
    }
    assert calls(repo, files) == [
        "apps/web/main.py: the file calls libs/core/src/core/__init__.py:run",
        "apps/web/main.ts: the file calls libs/ui/src/index.ts:draw",
    ]


def test_a_router_keeps_its_prefix_in_other_files_and_tests_declare_no_routes(repo):
    route = "from auth import bp\n@bp.post('/login')\ndef login(): ..."
    blueprint = "bp = Blueprint('auth', __name__, url_prefix='/auth')"
    repo.write({"auth/__init__.py": blueprint, "auth/views.py": route, "tests/test_a.py": route})
    assert lines(repo, "routes") == [
        "auth/views.py: 2 http POST /auth/login -> auth/views.py:login"
    ]


def test_a_change_links_only_the_files_that_it_can_affect(repo, monkeypatch):
    from omni_memory.pipeline.stages import link

    library = "def f(): return 1\ndef g(): ...\n"
    users = {f"use_{name}.py": f"from lib import *\n{name}()" for name in "fgh"}
    calls(repo, {"lib.py": library, **users})
    linked, original = [], link.edges_of
    monkeypatch.setattr(link, "edges_of", lambda *args: linked.append(args[1]) or original(*args))
    found = calls(repo, {"lib.py": library.replace("1", "2") + "def h(): ..."})
    assert linked == ["lib.py", "use_h.py"]
    assert "use_h.py: the file calls lib.py:h" in found


def change(repo, chance, originals):
    """Delete, restore, move or cut a file, or rename a word in it."""
    name = chance.choice(sorted(originals))
    content = originals[name]
    cut = content.split(b"\n")
    del cut[chance.randrange(len(cut))]
    word = chance.choice([b"total", b"Total", b"Invoice", b"round", b"shop", b"audit", b"billing"])
    moved = Path(name).parent / chance.choice(["", "..", "inner"]) / f"copy{Path(name).suffix}"
    repo.write({name: content})
    repo.write(
        chance.choice(
            [
                {},
                {name: None},
                {name: b"\n".join(cut)},
                {name: content.replace(word, b"other")},
                {moved: content},
            ]
        )
    )


@pytest.mark.parametrize("seed", range(2))
def test_linking_in_steps_equals_linking_at_once(seed, tmp_path):
    chance, repo = random.Random(seed), Repo.create(tmp_path / "repo")
    originals = {str(p.relative_to(FIXTURES)): p.read_bytes() for p in FIXTURES.glob("*/**/*.*")}
    repo.write(originals)
    for step in range(9):
        rows(repo)
        for _ in range(6):
            change(repo, chance, originals)
        if step % 3 == 2:
            clean = Repo.create(tmp_path / f"clean{step}")
            skip = shutil.ignore_patterns(".git", ".omni-memory")
            shutil.copytree(repo.path, clean.path, ignore=skip, dirs_exist_ok=True)
            assert listing(repo) == listing(clean)
