"""`check --base`, `--strict` and `--format github`."""

import pytest

from omni_memory.workspace.errors import UsageError
from support.repo import Repo
from support.shop import CALLER, CHANGED, OTHER, TOTAL, load, with_total


def on_total(id_, **fields):
    return {"id": id_, "text": id_, "anchors": [{"path": "tax.py", "symbol": "total"}], **fields}


def outcome(repo, base="main"):
    details = repo.project.check(base=base, strict=True).details
    assert details["failed"] == any(finding.blocking for finding in details["memories"])
    return {finding.memory.id: finding.blocking for finding in details["memories"]}


def test_only_remembered_shared_and_locked_memories_block(shop):
    origins = ("remembered", "team", "mined", "chat")
    load(shop, *(on_total(origin, origin=origin) for origin in origins))
    load(shop, on_total("locked", origin="mined", locked=True))
    shop.project.remember("Discounts are flat.", symbols=["discount"])
    shop.git("switch", "-c", "rate")
    shop.commit("Raise", with_total(CHANGED))
    blocking = {"remembered": True, "team": True, "locked": True, "mined": False, "chat": False}
    assert outcome(shop) == outcome(shop, None) | {"mined": False} == blocking


def test_a_caller_is_listed_and_a_comment_is_not(shop, note):
    shop.git("switch", "-c", "net")
    shop.commit("Explain", with_total("# Gross.\n" + TOTAL))
    assert outcome(shop) == {}
    shop.write({"cart.py": CALLER.replace("sum", "net")})
    assert outcome(shop) == {note: False}


def test_what_was_stale_at_the_base_does_not_block_and_the_base_s_own_changes_do_not_count(
    shop, note
):
    other = shop.project.remember("Discounts are flat.", symbols=["discount"]).id
    shop.commit("Raise", with_total(CHANGED))
    shop.git("branch", "again")
    shop.commit("Discount", {"tax.py": f"{CHANGED}\n\n{OTHER.replace('5', '6')}"})
    shop.git("switch", "again")
    shop.commit("Raise again", with_total(CHANGED.replace("21", "23")))
    assert outcome(shop) == {note: False}
    shop.commit("Remove", {"tax.py": None})
    assert outcome(shop) == {note: False, other: True}


def test_a_pure_move_does_not_block_and_confirming_clears_a_change(shop, note):
    shop.git("switch", "-c", "move")
    shop.git("mv", "tax.py", "vat.py")
    shop.commit("Move")
    assert not any(outcome(shop).values())
    shop.commit("Raise", {"vat.py": with_total(CHANGED)["tax.py"]})
    assert outcome(shop) == {note: True}
    shop.project.confirm(note)
    assert outcome(shop) == {note: False}
    with pytest.raises(UsageError, match="fetch"):
        shop.project.check(base="--output=nowhere")


def test_github_gets_annotations_and_a_summary_in_which_text_stays_text(
    shop, tmp_path, monkeypatch
):
    load(shop, on_total("evil", text="100% sure\n::stop-commands::x <img src=x> [a](b) | c"))
    shop.commit("Raise", with_total("\n\n" + CHANGED))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    arguments = ("check", "--base", "HEAD~", "--format", "github")
    annotation, _ = shop.run(*arguments, "--strict", code=1).stdout.splitlines()
    assert annotation.startswith("::error file=tax.py,line=3,title=Memory evil is stale::100%25 ")
    summary = (tmp_path / "summary.md").read_text()
    assert r"\<img src=x\> \[a\](b) \| c" in summary
    assert "```diff\n  def total(price):\n-     tax = price * 19\n" in summary
    assert shop.run(*arguments).stdout.startswith("::warning ")


def test_a_fresh_clone_checks_shared_memories_and_accepts_a_shared_confirmation(
    shop, note, tmp_path
):
    def in_ci(name):
        shop.git("clone", shop.path, tmp_path / name)
        return outcome(Repo(tmp_path / name))

    shop.project.share()
    shop.commit("Share")
    shop.git("switch", "-c", "rate")
    shop.commit("Raise", with_total(CHANGED))
    assert in_ci("first") == {note: True}
    shop.project.confirm(note)
    shop.project.share()
    shop.commit("Confirm")
    assert in_ci("second") == {note: False}


def test_json_gives_each_memory_with_its_place_and_whether_it_blocks(shop, note):
    shop.write(with_total(CHANGED))
    [found] = shop.json("check", "--base", "main", "--strict", code=1)["memories"]
    assert [found[name] for name in ("id", "path", "line", "blocking")] == [note, "tax.py", 1, True]
