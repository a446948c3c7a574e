"""What is served between checks, and which files are read at all."""

import os
import sys

from omni_memory.pipeline.store import Store
from support.repo import Repo
from support.shop import CHANGED, TOTAL, checked, state, with_total


def served(repo, path):
    [memory] = repo.project.query(files=[path]).memories
    return memory


def test_deleted_code_is_labelled_at_once_and_fresh_again_after_a_revert(repo):
    repo.commit("Start", {"quota.py": "LIMIT = 20\n"})
    repo.project.remember("The upload quota is counted per team.", files=["quota.py"])
    repo.project.check()
    repo.commit("Delete", {"quota.py": None})
    assert "⚠ stale (removed)" in repo.json("query", "upload quota")["text"]
    repo.project.check()
    repo.git("revert", "--no-edit", "HEAD")
    [memory] = repo.json("query", "upload quota")["memories"]
    assert (memory["freshness"], memory["stale_reason"]) == ("fresh", None)


def test_an_edited_file_is_unverified_until_a_check_has_looked(shop, note):
    assert state(served(shop, "tax.py")) == "fresh"
    shop.write(with_total("# Gross.\n" + TOTAL))
    assert state(served(shop, "tax.py")) == "unverified"
    assert state(shop.project.show(note)) == state(*shop.project.list()) == "unverified"
    shop.project.check()
    assert state(served(shop, "tax.py")) == "fresh"


def test_a_memory_pinned_in_another_worktree_is_not_fresh_for_this_one_s_code(shop, tmp_path):
    shop.project.check()
    shop.git("worktree", "add", "--detach", tmp_path / "other")
    other = Repo(tmp_path / "other")
    other.write(with_total(CHANGED))
    other.project.configure("branch_aware", False)
    other.project.remember("The rate is 21.", symbols=["total"])
    assert state(served(other, "tax.py")) == "fresh"
    assert state(served(shop, "tax.py")) == "unverified"


def test_converted_line_ends_are_no_change(shop, note):
    shop.git("config", "core.autocrlf", "true")
    (shop.path / "tax.py").unlink()
    shop.git("checkout", "tax.py")
    assert b"\r\n" in (shop.path / "tax.py").read_bytes()
    assert state(served(shop, "tax.py")) == state(checked(shop, note)) == "fresh"


def test_a_folder_that_a_sparse_checkout_leaves_out_is_not_removed(repo):
    repo.commit("Start", {"tax/vat.py": TOTAL, "web/app.py": "A = 1"})
    repo.project.remember("Totals are gross.", symbols=["total"])
    repo.git("sparse-checkout", "set", "web")
    repo.project.check()
    assert state(served(repo, "tax/vat.py")) == "fresh"


def test_no_ignored_file_is_read_and_the_file_set_is_git_s(shop):
    shop.commit("Ignore", {"web/.gitignore": "out/\n", "web/app.py": "def serve():\n    pass\n"})
    out = shop.path / "web" / "out"
    out.mkdir()
    for n in range(5000):
        (out / f"g{n}.py").write_text(TOTAL)
    opened, watching = [], [True]

    def watch(event, args):
        if watching and event == "open" and isinstance(args[0], str | os.PathLike):
            opened.append(os.fspath(args[0]))

    sys.addaudithook(watch)
    try:
        shop.project.build(download=False)
        by_symbol = shop.project.remember("Totals are gross.", symbols=["total"])
        by_file = shop.project.remember("It is generated.", files=["web/out/g1.py"])
        assert state(checked(shop, by_file.id)) == "fresh"
    finally:
        watching.clear()
    assert by_symbol.anchors[0]["path"] == "tax.py"
    assert any(path.endswith("app.py") for path in opened)
    assert not [path for path in opened if path.startswith(str(out))]
    with Store(shop.project.checkout) as db:
        files = [path for (path,) in db.rows("SELECT path FROM files ORDER BY path")]
    assert files == shop.git("ls-files").split()
