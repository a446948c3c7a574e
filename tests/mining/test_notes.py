WARNING = "Never round before summing, because the ledger rounds only the total."


def module(comment=WARNING, value=1, top=""):
    return f"{top}def total_due(lines):\n    # {comment}\n    return sum(lines) * {value}\n"


def built(repo):
    repo.project.build()
    return repo.project.list()


def test_a_comment_lives_as_long_as_its_passage_and_keeps_its_id(repo):
    repo.write({"tax.py": module()})
    [memory] = built(repo)
    assert [(a["path"], a["symbol"]) for a in memory.anchors] == [("tax.py", "total_due")]
    assert memory.sources == [
        {"type": "comment", "ref": "tax.py", "detail": "line 2", "quote": WARNING}
    ]
    rewrapped = WARNING.replace(", ", ",\n    # ")
    repo.commit("Edit", {"tax.py": module(rewrapped, 2, "import os\n").encode()})
    assert [(m.id, m.freshness) for m in built(repo)] == [(memory.id, "fresh")]
    repo.write({"tax.py": module("Sum the lines")})
    assert built(repo) == []
    rejected = [(m["status_reason"], m["text"]) for m in repo.json("list", "--rejected")]
    assert rejected == [("gives no reason", "Edit"), ("restates its code", "Sum the lines")]


def test_a_rule_is_anchored_to_the_code_that_it_names(repo):
    rules = (
        "\ufeff# Rules\r\n\r\n- Never call `total_due` from `web/views.py`.\r\n- Use tabs only.\r\n"
    )
    repo.commit("Add", {"AGENTS.md": rules.encode(), "web/views.py": "x = 1\n"})
    built(repo)
    repo.write({"tax.py": module("Sum")})
    anchors = {m.text: [(a["path"], a["symbol"]) for a in m.anchors] for m in built(repo)}
    assert anchors == {
        "AGENTS.md, “Rules”: Never call `total_due` from `web/views.py`.": [
            ("tax.py", "total_due"),
            ("web/views.py", None),
        ],
        "AGENTS.md, “Rules”: Use tabs only.": [],
    }


def test_one_statement_from_several_sources_is_one_memory_that_stays_forgotten(repo):
    files = {"tax.py": module(), "old.py": module(), "CLAUDE.md": f"- {WARNING}\n"}
    commit = repo.commit(f"Sum first\n\n{WARNING}", files)
    [memory] = built(repo)
    assert {source["ref"] for source in memory.sources} == {commit, *files}
    repo.project.forget(memory.id)
    repo.commit("Copy", {"new.py": module(), memory.sources[0]["ref"]: None})
    assert built(repo) == []


def test_only_the_new_comments_of_an_edited_file_are_read(repo, monkeypatch):
    repo.write({"tax.py": module(top="x = 1  # noqa\n\n")})
    [before] = built(repo)
    monkeypatch.setattr("omni_memory.pipeline.mining.comments.read_comment", None)
    repo.write({"tax.py": module(top="x = 1  # noqa\n\n\n")})
    [after] = built(repo)
    assert (after.text, after.sources[0]["detail"]) == (before.text, "line 5")
