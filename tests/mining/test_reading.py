"""What the extractors make of single messages, comments and guides."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory.pipeline.mining import cues
from omni_memory.pipeline.mining.comments import line_comments, read_comment
from omni_memory.pipeline.mining.guides import genre, read_guide
from omni_memory.pipeline.mining.messages import read_message
from omni_memory.pipeline.mining.roles import role
from omni_memory.pipeline.noise import rejection
from omni_memory.pipeline.parsing.outline import Comment
from omni_memory.pipeline.prose import sentences

REASON = "The gateway drops idle sockets after 32 s, so waiting longer only burns a connection."


def comment(text, code="pool.drain(now)", docstring=False, path="pool.py"):
    return read_comment(path, Comment(30, "Pool.close", text, docstring, code))


def kept(path, text):
    return [reading.text for _, _, reading in read_guide(path, text) if not reading.skipped]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Running tests now", "narration"),
        ("Note that I have not run the suite yet", "narration"),
        ("Let's use a print here for a second to debug this", "narration"),
        ("Thanks for the review, looks good!", "chatter"),
        ("It would be nice to cache this some day.", "aspiration"),
        ("TODO: make this faster", "aspiration"),
        ("Should we cache this?", "question"),
        ("Copyright (c) 2020 Acme. All rights reserved.", "boilerplate"),
        ("[k3f9a2c1qd] decision: Totals round half-even.", "our own text"),
        ("From now on use pathlib, not os.path.", None),
        ("Never commit directly to stable.", None),
        ("Sorry, use UTC everywhere, because the ledger does.", None),
        ("金额按银行家舍入法计算", None),
    ],
)
def test_noise(text, reason):
    assert rejection(text) == reason


def test_sentences_survive_abbreviations_code_and_wrapping():
    text = "Use a pool, e.g. Pgbouncer. `a. B` is\nfine. load_env runs first.\n- one\n- two"
    expected = ["Use a pool, e.g. Pgbouncer.", "`a. B` is fine.", "load_env runs first."]
    assert sentences(text) == [*expected, "one", "two"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_commit_keeps_its_reason_and_loses_its_trailers(newline):
    message = (
        f"Cap the backoff at 30 s (#41)\n\n{REASON}\n\nAlso updated the tests.\n\nFixes #40\n"
        "Signed-off-by: A <a@example.invalid>\nChange-Id: I12345"
    )
    reading = read_message(message.replace("\n", newline), "A")
    assert reading == (f"Cap the backoff at 30 s. {REASON}", REASON, "decision", None)


@pytest.mark.parametrize(
    ("message", "author", "reason"),
    [
        (f"Raise the cap\n\n{REASON}", "dependabot[bot]", "bot commit"),
        ("Release 2.1.0\n\nFixes a crash, so that all is well again.", "A", "release chore"),
        (f"Fix typo in the README\n\n{REASON}", "A", "housekeeping"),
        ("Add a pool", "A", cues.NO_REASON),
        ("Add a pool (#4)\n\n* add pool\n\n* fix tests\n\n* address review", "A", cues.NO_REASON),
        (
            "Rename Pool to Basin\n\nThis makes the code easier to read overall.",
            "A",
            cues.NO_REASON,
        ),
    ],
)
def test_commits_that_are_noise(message, author, reason):
    assert read_message(message, author).skipped == reason


@pytest.mark.parametrize(
    "message",
    [
        "Drop the spare pool\n\nIt is no longer needed, because nothing calls it any more.",
        "Use a set\n\nThe loop was hard to follow, so this makes the code easier to read.",
        f"Update comment about idle sockets\n\n{REASON}",
        "docs: fix broken samples\n\nThe formatter broke them, so they would fail when pasted.",
        "Fixes #338\n\nThis attempts to fix it by trying once more, so that nothing is raised.",
        f"Remove TODO about idle sockets\n\n{REASON}",
        'Revert "Fix typo in the pool docs"',
    ],
)
def test_a_trivial_reason_is_none(message):
    assert read_message(message, "A").skipped


@pytest.mark.parametrize(
    ("subject", "first_step"),
    [
        ("Cap the backoff (#4)", "Cap the backoff\ntest: cover the cap"),
        ("Cap the backoff", "Cap the backoff"),
        ("Merge commit from fork", "Cap the backoff"),
    ],
)
def test_a_squashed_commit_loses_its_later_steps(subject, first_step):
    message = f"{subject}\n\n* {first_step}\n\n{REASON}\n\n* Tidy the pool up\n\n* Be explicit"
    assert read_message(message, "A").text == f"Cap the backoff. {REASON}"


def test_a_fix_keeps_the_error_from_its_traceback():
    message = (
        "Fix closing an empty pool\n\nClosing a pool that was never used failed with:\n\n"
        '    Traceback (most recent call last):\n      File "pool.py", line 3, in close\n'
        "    IndexError: pop from empty list\n"
    )
    reading = read_message(message, "A")
    assert reading.kind == "error_pattern"
    assert reading.text.endswith("failed with: `IndexError: pop from empty list`.")


def test_code_in_a_message_is_quoted_exactly():
    body = "`Object.keys(cache)[0]` and `Map<K, V>` allocate, so the hot path avoids both of them."
    assert read_message(f"Probe the cache\n\n{body}", "A").quote == body


def test_a_sentence_goes_with_the_sample_that_it_points_at():
    body = f"{REASON}\n\nConsider the following:\n\n    a = 1\n    b = 2\n\nThis prints nothing."
    assert read_message(f"Cap the backoff\n\n{body}", "A").quote == REASON


def test_a_long_body_keeps_its_opening_and_its_reasons():
    filler = "The helper now takes a list and hands each item on to the writer in turn. " * 8
    reading = read_message(f"Cap the backoff\n\nSleeps stop at 30 s.\n\n{filler}\n\n{REASON}", "A")
    assert reading.quote == f"Sleeps stop at 30 s. {REASON}"


def test_a_comment_says_where_it_stands_and_what_it_points_at():
    reading = comment("This must run before the fork, because the child\ninherits the sockets.")
    assert reading.text == (
        "In `Pool.close`, at `pool.drain(now)`: This must run before the fork, because the child "
        "inherits the sockets."
    )
    assert reading.kind == "constraint"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Drain the pool now", "restates its code"),
        ("Loop over all the items and add each one to the total", cues.NO_REASON),
        ("TODO: we should never block here, but make it async later", "aspiration"),
        ("if x is None:\n    raise Error('must not be None')", cues.NO_REASON),
        ("Otherwise we must go on to the next one, because it may match.", cues.DANGLING),
        ("If we can't fit this word in, then start another line.", cues.NO_REASON),
        ("Buffer already moved to shared storage, so increment the count.", cues.NO_REASON),
        ("Licensed under the MIT licence; you must not remove this notice.", "boilerplate"),
    ],
)
def test_comments_that_are_noise(text, reason):
    assert comment(text).skipped == reason


def test_a_comment_that_says_what_it_guards_against_is_kept():
    assert not comment("Prevent stale headers from reaching the client.").skipped


def test_a_test_beside_its_subject_is_read_as_a_test():
    text = "The escape must still be consumed and never be emitted as text."
    found = [Comment(9, name, text, False, "") for name in ("strip", "tests.strips_escapes")]
    assert [read_comment("src/a.rs", own).skipped for own in found] == [None, cues.NO_REASON]


def test_a_docstring_gives_only_its_warnings():
    warning = "Never call this while holding the lock, because it waits for the workers."
    text = f"Close the pool.\n\nIt has many sockets.\n\n{warning}\n\n:param now: must be a bool"
    assert comment(text, docstring=True).text == f"In `Pool.close`: {warning}"
    assert comment("Close the pool and return how many were open.", docstring=True) is None
    defined = "Indicates that the peer closed the socket because it was sent a frame it cannot use."
    assert comment(defined, docstring=True) is None
    deprecated = comment("Close it.\n@deprecated Use `drain` instead.\n@param x", docstring=True)
    assert deprecated.quote == "Deprecated: Use `drain` instead."


def test_comments_of_a_file_without_a_grammar():
    [found] = line_comments("#!/bin/sh\na: 1\n# One\n# two\nb: 2 # not this\n", "#")
    assert (found.line, found.text, found.code) == (3, "One\ntwo", "b: 2 # not this")


def test_a_rules_file_gives_each_rule_with_its_lead_and_never_our_block():
    text = (
        "# Agents\n\n## Git\n\nNever:\n\n- push to main\n- rewrite a shared branch\n\n"
        "<!-- omni-memory:begin -->\nAlways run `omni-memory query` first.\n"
        "<!-- omni-memory:end -->\n\n## Tests\n\nRun the suite with:\n\n```sh\nmake test\n```\n"
    )
    assert kept("AGENTS.md", text) == [
        "AGENTS.md, “Git”: Never: Push to main.",
        "AGENTS.md, “Git”: Never: Rewrite a shared branch.",
        "AGENTS.md, “Tests”: Run the suite with: `make test`.",
    ]


def test_a_contributing_guide_gives_its_rules_for_code_and_not_its_manners():
    text = (
        "Contributing\n============\n\nPlease use the issue tracker, and be kind.\n\n"
        "Style\n-----\n\nEvery public function must have a docstring.\n"
    )
    assert kept("CONTRIBUTING.rst", text) == [
        "CONTRIBUTING.rst, “Style”: Every public function must have a docstring."
    ]


def test_a_contributing_guide_gives_its_routines_with_their_commands():
    text = (
        "Steps\n~~~~~\n\n#. Fork it.\n\n#. To run all the tests, use::\n\n       $ tox -e py\n\n"
        "#. Create a changelog entry in ``changelog``, named for the issue.\n"
    )
    assert kept("CONTRIBUTING.rst", text) == [
        "CONTRIBUTING.rst, “Steps”: To run all the tests, use: `$ tox -e py`.",
        "CONTRIBUTING.rst, “Steps”: Create a changelog entry in `changelog`, named for the issue.",
    ]


def test_an_adr_gives_its_decision_unless_it_is_superseded():
    text = (
        "# 3. Store events in Postgres\n\n## Status\n\n{}\n\n## Context\n\nKafka needs its own "
        "on-call.\n\n## Decision\n\nEvents go in one table.\n\n## Consequences\n\nReplay is slow.\n"
    )
    assert kept("docs/adr/0003-events.md", text.format("Accepted")) == [
        "Store events in Postgres: Events go in one table. Context: Kafka needs its own on-call.",
        "Consequences of “Store events in Postgres”: Replay is slow.",
    ]
    assert kept("docs/adr/0003-events.md", text.format("Superseded by 9")) == []


def test_files_are_told_apart_by_their_paths():
    paths = ["src/a.go", "src/a_test.go", "src/main/java/com/example/A.java", "docs/conf.py"]
    assert [role(path) for path in paths] == ["source", "test", "source", "docs"]
    paths = [".cursor/rules/a.mdc", "web/CLAUDE.md", "CHANGELOG.md", "ARCHITECTURE.md", "a.py"]
    assert [genre(path) for path in paths] == ["rules", "rules", None, "design", None]


_PIECES = [
    *("\n", "\n\n", "* ", "- ", "    ", "```", ":", "::", ". ", "`", "# ", "---", "\r\n", "> "),
    *("because ", "Never use it ", "This ", ".. note::", "Revert ", "(#1)", "<!--", "@deprecated "),
    *("https://x.invalid", "so that the pool is closed ", '"', "\t", "Fix ", "\x0c", "é", "1. "),
]


@given(st.text() | st.lists(st.sampled_from(_PIECES), max_size=40).map("".join))
def test_any_text_is_read_into_bounded_memories(text):
    readings = [read_message(text, "A"), comment(text or "x"), comment(text or "x", docstring=True)]
    for path in ("AGENTS.md", "adr/1.md", "DESIGN.rst", "docs/a.md"):
        readings += [reading for _, _, reading in read_guide(path, text)]
    for reading in filter(None, readings):
        assert reading.skipped or 0 < len(reading.text) <= cues.MAX_LENGTH + 400
