"""MEMORY.md, api-map.md and linkup.md."""

import pytest
from markdown_it import MarkdownIt

from omni_memory.pipeline.store import Store
from support.repo import Repo
from support.shop import CHANGED, FILES, load, with_total

WEB = """\
from flask import Flask
from cart import checkout

app = Flask(__name__)


@app.post("/pay")
def pay():
    return checkout(None)


def _hidden():
    pass
"""
NAMES = ("MEMORY.md", "api-map.md", "linkup.md")


def pages(repo):
    repo.project.build(download=False)
    return [(repo.path / ".omni-memory" / name).read_text("utf-8") for name in NAMES]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("pages"))
    tests = {"tests/test_tax.py": "from tax import total\n\n\ndef test_it():\n    total(1)\n"}
    repo.commit("Start", FILES | tests | {"web.py": WEB, 'a"]|b.py': "import tax\n"})
    return repo


def test_the_api_map_has_routes_and_public_symbols(shop):
    _, api, _ = pages(shop)
    assert "- `POST /pay` → `web.py::pay`" in api
    assert "### `tax.py`\n\n- `def total(price)`\n- `def discount(price)`" in api
    assert "_hidden" not in api and "test_it" not in api


def test_linkup_draws_the_project_s_own_modules(shop):
    *_, linkup = pages(shop)
    boxes = ['m0["a#34;#93;#124;b.py"]', 'm1["cart.py"]', 'm2["tax.py"]', 'm3["web.py"]']
    arrows = ["m0 -->|1| m2", "m1 -->|2| m2", "m3 -->|2| m1"]
    assert "\n    ".join(["```mermaid\nflowchart LR", *boxes, *arrows]) + "\n```" in linkup
    assert "## `cart.py`\n\n- Uses: `tax.py` (2)\n- Used by: `web.py` (2)" in linkup


def test_pages_are_stable_are_restored_and_leave_git_clean(shop):
    first = pages(shop)
    (shop.path / ".omni-memory" / "linkup.md").unlink()
    assert pages(shop) == first
    with Store(shop.project.checkout) as db:
        db.flush(["worktree"])
    assert pages(shop) == first
    assert shop.git("status", "--porcelain") == ""


def test_memory_is_marked_scoped_and_inert(repo, tmp_path):
    repo.commit("Start", FILES)
    (repo.path / ".omni-memory").mkdir()
    (repo.path / ".omni-memory" / "MEMORY.md").symlink_to(tmp_path / "outside")
    project, hostile = repo.project, "# Big ![x](http://a.invalid/x) <script>1</script> `<b>"
    project.remember("Totals are gross.", symbols=["total"], lock=True)
    project.remember(hostile)
    project.forget(project.remember("Forgotten words.").id)
    repo.git("switch", "-c", "grpc")
    repo.commit("Try", {"rpc.txt": "x"})
    project.remember("Billing speaks gRPC.")
    repo.git("switch", "main")
    repo.commit("Raise", with_total(CHANGED))
    memory, *_ = pages(repo)
    assert "## Locked (1)\n\n- **fact, ⚠ stale: changed**: Totals are gross." in memory
    assert "Forgotten" not in memory and "gRPC" not in memory
    html = MarkdownIt().render(memory)
    assert "# Big ![x](http://a.invalid/x) &lt;script&gt;1&lt;/script&gt; `&lt;b&gt;" in html
    assert not (tmp_path / "outside").exists()


def test_a_large_project_s_pages_stay_short(repo):
    functions = "".join(f"def f{n}():\n    pass\n" for n in range(8))
    repo.commit(
        "Start",
        {
            f"p{p}/m{m}.py": f"import p{(p * m + 1) % 30}.m{m}\n{functions}"
            for p in range(30)
            for m in range(8)
        },
    )
    load(repo, *({"text": f"Queue {n} drains before shutdown."} for n in range(600)))
    memory, api, linkup = pages(repo)
    assert "600 memories" in memory and "most used of 240 files" in api
    assert linkup.count("-->|") <= 40 and '["p1/"]' in linkup
    assert [page.count("\n") < most for page, most in ((memory, 600), (api, 1300))] == [True] * 2
