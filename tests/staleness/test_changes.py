"""What makes a memory stale, what is followed, and which commit is named."""

import os

import pytest

from omni_memory.pipeline.anchors import anchor_to
from omni_memory.pipeline.parsing.outlines import outlines
from omni_memory.pipeline.staleness.excerpts import short_diff
from omni_memory.pipeline.store import Store
from support.repo import Repo, files_holding
from support.shop import CALLER, CHANGED, FILES, OTHER, TOTAL, checked, load, state, with_total


def mine(repo, memory_id, commit, path="tax.py", symbol="total", today=None):
    """Store a memory as the history stage would anchor it."""
    blob = repo.git("rev-parse", f"{commit}:{path}")
    outline = outlines({0: (path, repo.git("cat-file", "blob", blob).encode() + b"\n")})[0]
    found = next((s for s in outline.symbols if s.symbol == symbol), None)
    anchor = anchor_to(today or path, found, outline, blob=blob, commit=commit)
    load(repo, {"id": memory_id, "text": memory_id, "origin": "mined", "anchors": [anchor]})


def gone_at(repo, memory_id):
    with Store(repo.project.checkout) as db:
        return db.rows("SELECT gone_at FROM freshness WHERE id = ?", [memory_id])[0][0]


def test_an_edit_counts_at_once_gains_its_commit_and_is_undone_by_a_revert(shop, note):
    shop.write(with_total(CHANGED))
    change = checked(shop, note).change
    assert (change["commit"], change["uncommitted"]) == (None, True)
    assert "-     tax = price * 19\n+     tax = price * 21" in change["diff"]
    commit = shop.commit("Raise the rate")
    assert checked(shop, note).change == change | {"commit": commit, "uncommitted": False}
    shop.git("commit", "--amend", "-m", "Raise the tax rate")
    assert checked(shop, note).change["commit"] == shop.git("rev-parse", "HEAD")
    shop.git("revert", "--no-edit", "HEAD")
    memory = checked(shop, note)
    assert (memory.freshness, memory.stale_reason, memory.change) == ("fresh", None, None)


def test_the_commit_is_the_one_that_changed_the_code_among_many_that_did_not(shop, note):
    mine(shop, "mined", shop.git("rev-parse", "HEAD"))
    commented = TOTAL.replace("19\n", "19  # per cent\n")
    for n, text in enumerate([TOTAL, commented, commented, commented.replace(" * ", "*")]):
        shop.commit(f"Before {n}", with_total(f"{text}\nA = {n}"))
    culprit = shop.commit("Raise the rate", with_total(CHANGED))
    for n in range(6):
        shop.commit(f"After {n}", with_total(f"{CHANGED.replace('21', f'3{n}')}"))
    assert checked(shop, note).change["commit"] == culprit
    assert shop.project.show("mined").change["commit"] == culprit


def test_a_merge_gives_way_to_the_commit_that_it_brought(shop, note):
    shop.git("switch", "-c", "rate")
    culprit = shop.commit("Raise the rate", with_total(CHANGED))
    shop.commit("Add a constant", with_total(CHANGED + "\nA = 1"))
    shop.git("switch", "main")
    shop.commit("Elsewhere", {"README": "Shop"})
    shop.git("merge", "--no-ff", "-m", "Merge", "rate")
    assert checked(shop, note).change["commit"] == culprit


def test_an_old_commit_s_memory_follows_two_renames_of_its_file(shop):
    first = shop.git("rev-parse", "HEAD")
    shop.git("mv", "tax.py", "vat.py")
    shop.commit("Rename")
    culprit = shop.commit("Raise", {"vat.py": with_total(CHANGED)["tax.py"]})
    shop.commit("Move", {"vat.py": None, "src/vat.py": with_total(CHANGED)["tax.py"]})
    mine(shop, "changed", first)
    mine(shop, "intact", first, symbol="discount")
    mine(shop, "file", first, symbol=None)
    changed, intact, file = map(shop.project.show, ("changed", "intact", "file"))
    assert [state(m) for m in (changed, intact, file)] == ["changed", "fresh", "changed"]
    assert {m.anchors[0]["path"] for m in (changed, intact, file)} == {"src/vat.py"}
    assert changed.change["commit"] == file.change["commit"] == culprit


def test_mined_code_that_changed_and_later_moved_names_the_change(shop):
    first = shop.git("rev-parse", "HEAD")
    culprit = shop.commit("Raise", with_total(CHANGED))
    shop.commit("Split", {"tax.py": OTHER, "rates.py": CHANGED})
    mine(shop, "old", first, today="rates.py")
    assert shop.project.show("old").change["commit"] == culprit


def test_an_old_commit_s_memory_notices_a_caller_s_change_but_not_its_comment(shop):
    mine(shop, "old", shop.git("rev-parse", "HEAD"))
    shop.commit("Explain", {"cart.py": CALLER.replace("sum)", "sum)  # gross")})
    assert state(checked(shop, "old")) == "fresh"
    commit = shop.commit("Net", {"cart.py": CALLER.replace("sum", "net")})
    memory = checked(shop, "old")
    assert state(memory) == "caller_changed"
    assert (memory.change["symbol"], memory.change["commit"]) == ("checkout", commit)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cart.py": "from tax import total\n"}, "caller_changed"),
        ({"cart.py": None, "basket.py": CALLER}, "fresh"),
        ({"cart.py": CALLER.replace("checkout", "pay")}, "fresh"),
        ({"cart.py": CALLER + "\n\ndef refund():\n    return total(-1)\n"}, "fresh"),
    ],
    ids=["removed", "moved", "renamed", "added"],
)
def test_callers(shop, note, files, expected):
    shop.commit("Edit", files)
    assert state(checked(shop, note)) == expected


def test_a_guessed_caller_never_counts(repo):
    guess = "def pay(thing):\n    return thing.grand_total(1)\n"
    invoice = "class Invoice:\n    def grand_total(self, n):\n        return n\n"
    repo.commit("Start", {"invoice.py": invoice, "pay.py": guess})
    memory = repo.project.remember("Totals are gross.", symbols=["grand_total"])
    repo.commit("Edit", {"pay.py": guess.replace("1", "2")})
    assert state(checked(repo, memory.id)) == "fresh"


def test_a_twin_that_was_always_there_is_not_the_removed_symbol(repo):
    repo.commit("Start", {"tax.py": f"{TOTAL}\n{OTHER}", "old/tax.py": TOTAL})
    memory = repo.project.remember("Totals are gross.", symbols=["tax.py::total"])
    repo.commit("Remove", {"tax.py": OTHER})
    assert state(checked(repo, memory.id)) == "removed"


def test_removed_code_is_dated_and_found_again_wherever_it_returns(shop, note):
    shop.write({"tax.py": OTHER})
    assert state(checked(shop, note)) == "removed"
    assert gone_at(shop, note) is None
    shop.git("commit", "-am", "Remove", env={"GIT_COMMITTER_DATE": "2040-03-01T10:00:00Z"})
    assert checked(shop, note).change["commit"] == shop.git("rev-parse", "HEAD")
    assert gone_at(shop, note) == "2040-03-01T10:00:00Z"
    shop.write({"rates.py": CHANGED})
    memory = checked(shop, note)
    assert (state(memory), memory.anchors[0]["path"]) == ("changed", "rates.py")
    assert gone_at(shop, note) is None


def test_code_of_an_unmerged_branch_is_not_dated_as_gone_from_the_base(shop):
    shop.git("switch", "-c", "fees")
    shop.write(with_total(f"{TOTAL}\ndef fee():\n    return 2\n"))
    memory = shop.project.remember("Fees are flat.", symbols=["fee"])
    shop.commit("Fees")
    shop.git("switch", "main")
    shop.commit("Raise", with_total(CHANGED))
    assert checked(shop, memory.id).change["commit"] is None
    assert gone_at(shop, memory.id) is None


def test_a_file_anchor_follows_an_uncommitted_move_and_ignores_line_ends(repo):
    repo.commit("Start", {"deploy.yml": "replicas: 2\nzone: a\n"})
    memory = repo.project.remember("Two replicas at least.", files=["deploy.yml"])
    repo.write({"deploy.yml": None, "ops/prod.yml": b"replicas: 2\r\nzone: a\r\n"})
    moved = checked(repo, memory.id)
    assert (state(moved), moved.anchors[0]["path"]) == ("fresh", "ops/prod.yml")
    repo.write({"ops/prod.yml": None, "deploy.yml": "replicas: 1\nzone: a\n"})
    assert checked(repo, memory.id).change["diff"] == "- replicas: 2\n+ replicas: 1\n  zone: a"


def test_a_folder_only_has_to_exist(repo):
    repo.commit("Start", {"db/one.sql": "SELECT 1"})
    memory = repo.project.remember("Migrations only go forward.", files=["db"])
    repo.commit("More", {"db/two.sql": "SELECT 2"})
    assert state(checked(repo, memory.id)) == "fresh"
    repo.git("rm", "-r", "db")
    assert state(checked(repo, memory.id)) == "removed"


def test_code_pinned_before_any_commit_has_a_diff_that_leaks_no_secret(repo):
    code = 'def connect():\n    url = "postgres://app:FAKE-pw-71@db.invalid/a"\n    return 1\n'
    repo.write({"db.py": code})
    memory = repo.project.remember("One connection.", symbols=["connect"])
    repo.write({"db.py": code.replace("return 1", "return 2")})
    assert "-     return 1\n+     return 2" in checked(repo, memory.id).change["diff"]
    folders = repo.project.checkout.store_dir, repo.path / ".omni-memory"
    assert not files_holding("FAKE-pw-71", *folders)


def test_a_fingerprint_from_another_release_raises_no_alarm(shop, note):
    [anchor] = shop.project.show(note).anchors
    load(shop, {"id": "old", "text": "Old.", "anchors": [anchor | {"fingerprint": "0" * 16}]})
    shop.commit("Elsewhere", with_total(TOTAL + "\nA = 1"))
    assert state(checked(shop, "old")) == "fresh"


def test_a_file_that_is_no_longer_read_leaves_its_memories_unverified(shop, note):
    shop.project.configure("exclude", ["tax.py"])
    shop.commit("Raise", with_total(CHANGED))
    assert state(checked(shop, note)) == "unverified"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_the_history_still_knows_the_reason(shop, note, tmp_path, option):
    record = shop.project.show(note).to_dict()
    shop.commit("Raise", with_total(CHANGED))
    shop.commit("Later", {"README": "Shop"})
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", option, shop.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    load(clone, record | {"branch": None, "branch_id": None})
    memory = checked(clone, note)
    assert state(memory) == "changed"
    assert memory.change["commit"] != shop.git("rev-parse", "HEAD")


def test_checking_step_by_step_equals_checking_once(shop):
    places = [
        ("tax.py", "total"),
        ("tax.py", "discount"),
        ("tax.py", None),
        ("cart.py", "checkout"),
    ]
    load(shop, *({"text": f"{p} {s}", "anchors": [{"path": p, "symbol": s}]} for p, s in places))
    for files in (
        {"cart.py": CALLER.replace("sum", "net")},
        {"tax.py": None, "vat.py": FILES["tax.py"]},
        {"vat.py": CHANGED, "offers.py": OTHER},
        {"offers.py": None, "vat.py": CHANGED + OTHER.replace("discount", "rebate")},
        {"cart.py": None, "README": "Shop"},
    ):
        shop.commit("Step", files)
        shop.project.check()
    stepwise = shop.project.list()
    with Store(shop.project.checkout) as db:
        db.flush(["worktree"])
    shop.project.check()
    assert shop.project.list() == stepwise
    assert sorted(map(state, stepwise)) == ["changed", "changed", "removed", "renamed"]


def test_a_script_is_read_by_its_first_line(repo):
    script = "#!/usr/bin/env python3\ndef main():\n    step()\ndef step():\n    pass\n"
    repo.commit(files={"bin/deploy": script})
    memory = repo.project.remember("A step is idempotent.", symbols=["step"])
    repo.write({"bin/deploy": script.replace("    step()", "    return step()")})
    assert state(checked(repo, memory.id)) == "caller_changed"


def test_a_file_that_is_renamed_and_edited_is_followed_before_the_commit(repo):
    repo.commit(files={"a.sql": "select 1;\n" * 9})
    memory = repo.project.remember("It runs nightly.", files=["a.sql"])
    repo.git("mv", "a.sql", "b.sql")
    repo.write({"b.sql": "select 2;\n"})
    memory = checked(repo, memory.id)
    assert (state(memory), memory.anchors[0]["path"]) == ("changed", "b.sql")


def test_the_diff_shows_the_code_that_changed_and_not_the_comments():
    old = "".join(f"    # old {n}\n    a()\n    b()\n    c()\n" for n in range(5)) + "    return 1"
    diff = short_diff(old.encode(), old.replace("old", "new").replace("n 1", "n 2").encode())
    assert diff == "  c()\n- return 1\n+ return 2"


def test_gc_drops_the_copies_of_code_that_no_memory_is_pinned_to(repo, move_clock):
    repo.write(with_total(TOTAL))
    memory = repo.project.remember("Totals include the tax.", symbols=["total"])
    repo.write(with_total(CHANGED))
    [confirmed] = repo.project.confirm(memory.id)
    move_clock(2)
    repo.project.gc()
    copies = os.listdir(repo.project.checkout.in_store("pinned"))
    assert copies == [confirmed.anchors[0]["fingerprint"]]
