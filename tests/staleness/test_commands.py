"""Naming code, `why` and `confirm`."""

import pytest

from omni_memory.workspace.errors import NotFound, UsageError
from support.repo import Repo
from support.shop import CALLER, CHANGED, OTHER, TOTAL, checked, load, state, with_total

INVOICE = """\
class Invoice:
    def net_sum(self):
        return 1

    def due(self):
        return 2
"""


@pytest.fixture(scope="module")
def billing(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("billing"))
    files = {"billing/invoice.py": INVOICE, "a.py": OTHER, "b.py": OTHER, "old.py": TOTAL}
    commit = repo.commit("Start", files | {"report.sql": "CREATE VIEW late AS SELECT 1"})

    def about(id_, symbol, path="billing/invoice.py"):
        return {"id": id_, "text": f"About {id_}.", "anchors": [{"path": path, "symbol": symbol}]}

    load(
        repo,
        about("sum", "Invoice.net_sum") | {"sources": [{"type": "commit", "ref": commit}]},
        about("due", "due"),
        about("class", "Invoice"),
        about("file", None),
        about("old", "total", "old.py"),
        {"id": "named", "text": "Never cache net_sum."},
    )
    repo.commit("Remove", {"old.py": None})
    repo.project.check()
    return repo


@pytest.mark.parametrize(
    "typed",
    [
        "net_sum",
        "net_sum()",
        "Invoice.net_sum",
        "Invoice::net_sum",
        "Invoice#net_sum",
        "billing.invoice.Invoice.net_sum",
        "billing/invoice.py::net_sum",
        "billing/invoice.py:3",
    ],
)
def test_why_a_symbol_gives_its_own_then_its_class_s_then_mentions(billing, typed):
    assert [memory.id for memory in billing.project.why(typed)] == ["sum", "class", "named"]


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("billing/invoice.py", {"sum", "due", "class", "file"}),
        ("billing/", {"sum", "due", "class", "file"}),
        ("Invoice", {"sum", "due", "class"}),
        ("old.py", {"old"}),
        ("total", {"old"}),
        ("old.py::total", {"old"}),
        ("a.py", set()),
    ],
)
def test_why(billing, typed, ids):
    assert {memory.id for memory in billing.project.why(typed)} == ids


def test_why_says_where_each_memory_came_from(billing):
    assert (
        f"from commit {billing.git('rev-parse', 'HEAD~')[:10]}"
        in billing.run("why", "net_sum").stdout
    )
    assert "no file or symbol is named 'nothing'" in billing.run("why", "nothing", code=1).stderr


def test_a_name_must_mean_one_symbol(billing):
    remember = billing.project.remember
    with pytest.raises(UsageError, match=r"a\.py::discount, b\.py::discount"):
        remember("Flat.", symbols=["discount"])
    with pytest.raises(NotFound, match="discuont"):
        remember("Flat.", symbols=["discuont"], files=["a.py"])
    with pytest.raises(NotFound, match=r"c\.py"):
        remember("Flat.", files=["c.py"])
    [anchor] = remember("Flat.", symbols=["discount"], files=["b.py"]).anchors
    assert (anchor["path"], anchor["symbol"]) == ("b.py", "discount")


def test_a_symbol_in_a_language_without_a_grammar_falls_back_to_its_file(repo):
    repo.commit("Start", {"report.sql": "CREATE VIEW late AS SELECT 1"})
    memory = repo.project.remember("Late is after noon.", symbols=["late"], files=["report.sql"])
    assert state(checked(repo, memory.id)) == "fresh"
    repo.write({"report.sql": "CREATE VIEW late AS SELECT 2"})
    assert state(checked(repo, memory.id)) == "changed"
    repo.write({"report.sql": "CREATE VIEW early AS SELECT 1"})
    assert state(checked(repo, memory.id)) == "removed"


def test_a_symbol_and_a_caller_written_since_the_last_build_are_found(shop):
    shop.project.check()
    caller = "from fees import fee\n\n\ndef pay():\n    return fee(1)\n"
    shop.commit("Fees", {"fees.py": "def fee(n):\n    return n\n", "pay.py": caller})
    memory = shop.project.remember("Fees are flat.", symbols=["fee"])
    shop.write({"pay.py": caller.replace("1", "2")})
    assert state(checked(shop, memory.id)) == "caller_changed"


def test_confirm_pins_to_the_code_and_its_callers_as_they_are_now(shop, note):
    shop.write(with_total(CHANGED) | {"cart.py": CALLER.replace("sum", "net")})
    assert [m["freshness"] for m in shop.json("confirm", note)] == ["fresh"]
    assert state(checked(shop, note)) == "fresh"
    shop.git("checkout", "tax.py")
    assert "-     tax = price * 21\n+     tax = price * 19" in checked(shop, note).change["diff"]


def test_confirm_takes_a_new_name_and_lets_go_of_removed_code(shop, note):
    shop.commit("Rename", with_total(TOTAL.replace("total", "gross")))
    assert [anchor["symbol"] for anchor in shop.project.confirm(note)[0].anchors] == ["gross"]
    shop.commit("Remove", {"tax.py": OTHER})
    with pytest.raises(NotFound):
        shop.project.confirm(note, "nosuchid")
    assert state(shop.project.show(note)) == "removed"
    assert state(shop.project.confirm(note)[0]) == state(checked(shop, note)) == "unanchored"
