import pytest

from omni_memory.query.chains import distinct
from omni_memory.query.question import subject
from omni_memory.query.scoring import familiarity
from omni_memory.schemas.memory import Memory
from support.repo import Repo
from support.searching import SHOP, at, ids, put

LEVY = at("billing/tax.py", "compute_levy")
CHAIN = {"decision", "amendment", "gotcha", "constraint"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("shop"))
    repo.commit("Start", SHOP)
    put(
        repo,
        decision={"text": "Totals use banker's rounding.", "kind": "decision", "anchors": LEVY},
        gotcha={"text": "Floats drift past a million.", "kind": "gotcha", "anchors": LEVY},
        constraint={"text": "Stay within six digits.", "kind": "constraint", "anchors": LEVY},
        elsewhere={
            "text": "Zero is special.",
            "kind": "gotcha",
            "anchors": at("billing/tax.py", "exempt"),
        },
        best="The best retry policy is none.",
        reminder={"text": "Rotate the webhook signing keys.", "kind": "reminder"},
        same="The staging cluster is rebuilt from scratch every Sunday.",
        again="Note: staging cluster is rebuilt from scratch on every Sunday!",
        **{f"shard{n}": f"Shard {n} drains before shutdown." for n in range(120)},
    )
    put(repo, publish=False, amendment="Refunds are cut off, though.")
    repo.project.link("amendment", "decision", "amends")
    return repo.project


def test_a_decision_comes_with_its_caveats_and_what_amends_it(shop):
    found = shop.query("banker's rounding")
    assert set(ids(found)) == CHAIN and ids(found)[:2] == ["amendment", "decision"]
    assert "amended by amendment" in found.text and '"not in memory"' in found.text


def test_a_chain_is_never_cut_and_the_budget_never_passed(shop):
    seen = set()
    for budget in range(0, 700, 23):
        found = shop.query("banker's rounding", budget=budget)
        assert len(found.text) <= budget
        assert len(found.memories) + found.omitted == len(CHAIN)
        seen.add(frozenset(ids(found)))
    assert seen == {frozenset(), frozenset({"amendment"}), frozenset(CHAIN)}


def test_all_that_were_left_out_are_counted(shop):
    found = shop.query("shard drains")
    assert (len(found.memories), found.omitted) == (8, 112)
    assert "112 more left out." in found.text


def test_a_repeat_is_shown_once(shop):
    found = shop.query("staging cluster")
    assert (len(found.memories), found.omitted) == (1, 0)


@pytest.mark.parametrize(
    "other",
    [
        "On Linux retry the upload 30 times when status == 503 comes back from our gateway",
        "On Linux never retry the upload 3 times when status == 503 comes back from our gateway",
        "On Linux retry the upload 3 times when status != 503 comes back from our gateway",
        "On macOS retry the upload 3 times when status == 503 comes back from our gateway",
        "On Linux retry the gateway 3 times when status == 503 comes back from our upload",
    ],
)
def test_a_small_difference_is_no_repeat(other):
    text = "On Linux retry the upload 3 times when status == 503 comes back from our gateway"
    assert len(distinct([Memory(id="a", text=text), Memory(id="b", text=other)])) == 2


def test_nothing_fits_an_off_topic_query(shop):
    found = shop.inject("what is the best pizza in the city")
    assert found.to_dict() == {"text": "", "memories": [], "omitted": 0}
    assert shop.recall("what is the best pizza in the city") == []


def test_a_reminder_waits_unless_it_is_asked_for(shop):
    assert ids(shop.query("webhook signing fails")) == []
    assert ids(shop.query("webhook signing")) == ["reminder"]


def test_every_word_fits_however_common_and_however_small_the_store(shop, repo):
    assert len(shop.query("shard").memories) == 8
    project = put(repo, publish=False, only="Deploys happen on Tuesday.")
    assert ids(project.query("deploy")) == ["only"]
    assert ids(project.query("when can we deploy the tuesday build")) == ["only"]
    assert ids(project.query("what is on at the cinema on tuesday evening")) == []


@pytest.mark.parametrize(
    "asked",
    [
        "How does shutdown work?",
        "what are the pitfalls with shutdown",
        "What should I know before changing shutdown?",
        "Please tell me about shutdown.",
    ],
)
def test_the_words_that_frame_a_question_are_not_its_subject(shop, asked):
    assert ids(shop.query(asked)) == ids(shop.query("shutdown")) != []


@pytest.mark.parametrize(
    ("asked", "kept"),
    [
        ("explain analyze is slow", "explain"),
        ("why is editing slow", "editing"),
        ("why does the export not work", "work"),
        ("how does it work", "work"),
        ("what are the gotchas?", "gotchas"),
    ],
)
def test_the_same_words_stay_where_they_are_the_subject(asked, kept):
    assert kept in subject(asked)


def test_recall_lists_a_weak_match_until_the_store_shows_the_query_to_be_foreign(shop, repo):
    small = put(repo, publish=False, a="We chose Postgres as our database.", b="The database naps.")
    assert set(ids(small.recall("database vendor rationale"))) == {"a", "b"}
    assert ids(small.similar("a")) == ["b"]
    assert shop.recall("staging opera tickets, vienna") == []


def test_words_that_no_memory_has_raise_the_bar_only_in_a_large_store():
    assert familiarity(0, 100_000) == 1
    assert familiarity(0.5, 100_000) < 0.75 < 0.99 < familiarity(0.5, 1)


def test_the_start_of_a_word_is_enough_where_no_memory_has_it_whole(repo):
    project = put(repo, publish=False, a="OAuth2Client retries twice.", b="Платежи округляются.")
    assert ids(project.query("oauth")) == ["a"] and ids(project.query("платеж")) == ["b"]
