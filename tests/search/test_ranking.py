"""Each signal changes the order. The loser is always the newer, which a tie would put first."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_memory.query.slices import relevant
from support.repo import Repo
from support.searching import SHOP, at, ids, put

EARLIER = {"created_at": "2027-01-01T00:00:00Z"}
LATER = {"created_at": "2027-01-01T00:00:01Z"}
LONG_AGO = {"created_at": "2019-01-01T00:00:00Z"}
SIGNALS = {
    "kind": ({"kind": "decision"}, {}),
    "lesson": ({"kind": "lesson"}, {}),
    "tags": ({"tags": ["tags"]}, {"tags": ["other"]}),
    "citations": ({"uses": 2}, {}),
    "freshness": ({"anchors": at("jobs/mailer.py")}, {"anchors": at("jobs/deleted.py")}),
    "locking": (LONG_AGO | {"locked": True}, {"created_at": "2021-01-01T00:00:00Z"}),
    "evidence": ({"sources": [{"type": "session", "ref": "s", "quote": "evidence!"}]}, {}),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("shop"))
    repo.commit("Start", SHOP)
    pairs = {}
    for name, (winner, loser) in SIGNALS.items():
        pairs[f"{name}_wins"] = EARLIER | {"text": f"Mind {name} here."} | winner
        pairs[f"{name}_loses"] = LATER | {"text": f"Mind {name} here."} | loser
    timeouts = {
        "in_tax": at("billing/tax.py", "exempt"),
        "in_caller": at("web/checkout.py", "submit_order"),
        "in_callee": at("billing/money.py", "round_half_even"),
        "in_mailer": at("jobs/mailer.py"),
        "in_banner": at("web/checkout.py", "show_banner"),
    }
    for n, (name, anchors) in enumerate(timeouts.items()):
        when = f"2027-01-01T00:00:0{n}Z"
        pairs[name] = {"text": f"Timeouts are {n}.", "anchors": anchors, "created_at": when}
    put(
        repo,
        **pairs,
        helper="Always go through safe_join in pkg/helpers.py for uploads.",
        joiner="It is safe to leave; others join later.",
        levy={
            "text": "Finance signed off on two digits.",
            "anchors": at("billing/tax.py", "compute_levy"),
        },
        old=LONG_AGO | {"text": "Mind ageing here."},
        young="Mind ageing here, too.",
        config="The configuration is read once.",
        ticket="See ABC-123 before a release.",
        scattered="ABC has 9 parts, each of size 123.",
    )
    return repo


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_changes_the_order(shop, name):
    assert ids(shop.project.recall(name))[:2] == [f"{name}_wins", f"{name}_loses"]


def test_age_outweighs_a_slightly_better_match(shop):
    young, old = shop.project.scores("ageing")
    assert (young.memory.id, old.memory.id) == ("young", "old")
    assert old.parts["words"] > young.parts["words"]


@pytest.mark.parametrize("query", ["safe_join", "safeJoin", "safe join", "pkg/helpers.py"])
def test_an_identifier_finds_the_note_that_names_it(shop, query):
    assert "helper" in ids(shop.project.query(query))
    assert query == "safe join" or ids(shop.project.recall(query))[0] == "helper"


def test_a_short_form_finds_the_long_one(shop):
    assert ids(shop.project.recall("config")) == ["config"]


def test_words_that_stand_together_count_for_more(shop):
    assert ids(shop.project.recall("ABC-123")) == ["ticket", "scattered"]


def test_nearness_to_the_files_in_hand_orders(shop):
    assert ids(shop.project.recall("timeouts"))[0] == "in_banner"
    found = ids(shop.project.recall("timeouts", files=["billing/tax.py"]))
    assert found[:3] == ["in_tax", "in_caller", "in_callee"]


def test_the_file_being_edited_is_in_hand_by_default(shop):
    shop.write({"jobs/mailer.py": "def send_receipt(address):\n    return [address]\n"})
    try:
        assert ids(shop.project.query("timeouts"))[0] == "in_mailer"
        assert set(ids(shop.project.query())) == {"in_mailer", "freshness_wins"}
    finally:
        shop.git("checkout", "jobs/mailer.py")
        put(shop, later="Unrelated.")


@pytest.mark.parametrize(
    "report",
    [
        "The surcharge that a province adds to my basket is wrong",
        'File "/srv/app/billing/tax.py", line 7, in compute_levy\nTypeError: bad operand',
    ],
)
def test_a_report_reaches_the_memories_of_its_code(shop, report):
    assert ids(shop.project.recall(report))[0] == "levy"
    assert ids(shop.project.query(report))[0] == "levy"


def test_a_file_brings_only_its_own_and_its_callers_memories_once(shop):
    from omni_memory.query.reader import Reader

    reader = Reader(shop.project.checkout)
    first = ids(relevant(reader, files=["billing/tax.py"]))
    assert set(first) == {"in_tax", "levy", "in_caller"} and first[-1] == "in_caller"
    assert relevant(reader, files=["billing/tax.py"], exclude=first).text == ""


def test_explain_shows_parts_that_add_up(shop):
    [best, *_] = shop.json("recall", "--explain", "kind")
    assert best["id"] == "kind_wins"
    assert best["explain"]["words"] == 1 and best["explain"]["kind"] > 0
    assert best["score"] == pytest.approx(sum(best["explain"].values()), abs=0.001)


def test_search_as_you_type(shop):
    reader = shop.project._reader()
    assert ids(reader.search("upl")) == []
    assert ids(reader.search("always upl", prefix=True))[0] == "helper"
    assert ids(reader.search("uploadi", prefix=True)) == ["helper"]


@settings(max_examples=60)
@given(st.text(st.characters()) | st.text('ab_/.\\"*:() \n`AND-+~^[]'))
def test_no_query_is_syntax(shop, text):
    assert len(shop.project.query(text).text) <= 2000


def test_citing_lifts_a_memory_and_showing_does_not(repo):
    project = put(repo, a=EARLIER | {"text": "Queue one."}, b=LATER | {"text": "Queue two."})
    for _ in range(3):
        project.query("queue one")
    assert ids(project.recall("queue")) == ["b", "a"]
    assert project.used("[a]")[0].uses == 1
    assert ids(project.recall("queue")) == ["a", "b"]


def test_of_two_rivals_the_newer_leads_unless_the_other_was_asked_for(repo):
    project = put(
        repo,
        publish=False,
        a=EARLIER | {"text": "Retry on 409 twice", "conflicts": ["b"]},
        b=LATER | {"text": "Whatever happens, never ever retry on 409", "conflicts": ["a"]},
    )
    assert ids(project.recall("retry 409")) == ["b", "a"]
    assert ids(project.recall("retry 409 twice")) == ["a", "b"]
    project.forget("b")
    assert project.show("a").conflicts == [] and project.stats().conflicts == 0
