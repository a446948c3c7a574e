import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory.workspace.errors import NotFound, OmniError, UsageError
from omni_memory.workspace.mentions import Names

NAMES = Names(
    {"name": name, "aliases": aliases}
    for name, aliases in {
        "billing": ["invoicing"],
        "Billing API": [],
        "Société Générale": [],
        "C++": [],
        "決済": [],
    }.items()
)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("INVOICING's retries", ["billing"]),
        ("the billing-api calls billing.", ["Billing API", "billing"]),
        ("rebilling and billings in C", []),
        ("SOCIE\u0301TE\u0301 générale uses c++", ["Société Générale", "C++"]),
        ("新しい決済は遅い", ["決済"]),
    ],
)
def test_a_mention_is_whole_words_in_any_case(text, found):
    assert NAMES.within(text) == found


@given(st.text(), st.text())
def test_a_name_is_found_amid_any_text(before, after):
    assert "billing" in NAMES.within(f"{before} invoicing {after}")


def texts(project, name):
    return {memory.text for memory in project.entity_show(name).memories}


def test_a_mention_links_whichever_came_first(project, tmp_path):
    project.remember("The Ledger closes at noon.")
    project.remember("Deploys are on Tuesdays.")
    project.entity_add("books", aliases=["ledger"])
    linked = project.entity_show("ledger").memories
    assert {memory.origin for memory in linked} == {"remembered", "mined"}
    assert project.remember("Books are audited in May.").entities == ["books"]
    (tmp_path / "more.jsonl").write_text(json.dumps({"text": "Der Ledger ist groß."}))
    project.import_(tmp_path / "more.jsonl")
    project.check()
    assert "Der Ledger ist groß." in texts(project, "books")
    project.entity_remove("books", aliases=["LEDGER"])
    assert texts(project, "books") == {"Books are audited in May."}


def test_entity_scopes_remember_and_recall(shop):
    project = shop.project
    shop.run("entity", "add", "search", "--alias", "finder")
    project.remember("Timeouts are 30 seconds for mail.")
    own = project.remember("Timeouts grow with the index.", entities=["Finder"])
    assert [m["id"] for m in shop.json("recall", "timeouts", "--entity", "finder")] == [own.id]
    with pytest.raises(NotFound, match="entity add"):
        project.remember("Anything.", entities=["serach"])


def test_a_new_entity_does_not_take_over_one_that_has_its_name_as_an_alias(project):
    project.entity_add("gateway", aliases=["max"])
    with pytest.raises(OmniError, match="the service gateway"):
        project.entity_add("Max", kind="person")


def test_relations_show_from_both_ends_and_go_with_their_entity(project):
    project.entity_add("Acme", kind="Organization")
    project.entity_add("gateway", aliases=["edge"])
    for _ in range(2):
        project.entity_link("acme", "Pays for", "edge")
    [relation] = project.entity_show("gateway").relations
    assert (relation.source, relation.relation, relation.target) == ("Acme", "pays_for", "gateway")
    assert [entity.name for entity in project.entities("organisation")] == ["Acme"]
    with pytest.raises(OmniError, match="already stands for gateway"):
        project.entity_add("proxy", aliases=["Edge"])
    kept = project.remember("The gateway caps bodies at 1 MB.")
    project.entity_remove("edge")
    assert [(e.name, e.relations) for e in project.entities()] == [("Acme", [])]
    assert project.show(kept.id).status == "active"


@pytest.mark.parametrize(
    ("name", "kind"), [("", None), ("--", None), ("x" * 201, None), ("a", "b")]
)
def test_a_bad_entity_is_refused(repo, name, kind):
    with pytest.raises(UsageError):
        repo.project.entity_add(name, kind=kind)
    assert repo.project.entities() == []
