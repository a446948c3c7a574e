"""What the heuristic extractor keeps of a conversation. The chats are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_memory.pipeline.chats.cues import may_hold
from omni_memory.pipeline.chats.decisions import decisions
from omni_memory.pipeline.chats.fixes import fixes
from omni_memory.pipeline.chats.standing import standing
from omni_memory.pipeline.chats.threads import threads
from omni_memory.pipeline.chats.wording import said
from omni_memory.pipeline.transcripts.events import speech, tool_call, tool_result
from support.transcripts import talk


def found(steps):
    events = []
    for n, (kind, *what) in enumerate(steps):
        if kind == "run":
            events += tool_call("Bash", {"command": what[0]}, str(n))
            events += tool_result(str(n), what[1], failed=bool(what[2]))
        elif kind == "edit":
            events += tool_call("Edit", {"file_path": what[0]}, str(n))
        else:
            events += speech(kind, what[0])
    return [f for thread in threads(events) for f in (*decisions(thread), *fixes(thread))]


def texts(*turns):
    return [finding.text for finding in found(talk(*turns))]


@pytest.mark.parametrize(
    ("prompt", "text", "kind"),
    [
        ("From now on use pathlib, not os.path.", None, "constraint"),
        ("Never commit directly to stable.", "Never commit directly to stable.", "constraint"),
        ("Always run make fmt before committing", None, "constraint"),
        ("Use pnpm from now on.", None, "constraint"),
        ("remember that the VPN drops at midnight", "the VPN drops at midnight.", "fact"),
        ("Fix the login. Remember: ids are ULIDs.", "ids are ULIDs.", "fact"),
        ("Can you remember that QA owns port 8443?", "QA owns port 8443.", "fact"),
        ("Don't use requests, use httpx.", None, "constraint"),
        ("Stop adding docstrings to private functions.", None, "constraint"),
        ("No floats anywhere in billing.", None, "constraint"),
        ("I prefer small commits over big ones.", None, "preference"),
        ("We decided to drop IE11 because nobody uses it.", None, "decision"),
        ("Let's use Postgres rather than MySQL, as we need jsonb.", None, "decision"),
        ("Never mock the clock. It hides DST bugs.", None, "constraint"),
        ("Remember that 订单金额必须四舍五入到分", "订单金额必须四舍五入到分.", "fact"),
    ],
)
def test_a_statement_that_stands_alone_is_kept(prompt, text, kind):
    assert may_hold(prompt)
    [statement] = standing(said(prompt, typed=True))
    assert (statement.text, statement.kind) == (text or prompt.rstrip(".") + ".", kind)
    assert texts(prompt, "Understood.") == [statement.text]


@pytest.mark.parametrize(
    "remark",
    [
        "Let's use a print here for a second to debug this",
        "Note that I have not run the suite yet",
        "Use SQLite for now because Postgres is down.",
        "Maybe we should always use Redis instead of memcached.",
        "Should we never retry on 409?",
        "Do you remember that bug in the parser?",
        "Remember to run the tests.",
        "Never mind the lint errors.",
        "Always do that.",
        "Skip the slow tests just this once.",
        "We could move to gRPC at some point.",
        "Run the tests and commit.",
        "Don't touch the tests.",
        "Nope, still slow, put it back.",
        "It still fails with the same error on line 40.",
        "The cart no longer loads since 2.3.",
        "Add a button to the settings page.",
        "Thanks, that looks great!",
        "```\nNever free this pointer twice.\n```\nWhat does this comment mean?",
        "> Always restart the daemon.\nIs that advice right?",
    ],
)
def test_what_is_passing_doubtful_or_pasted_is_not_kept(remark):
    assert texts(remark, "Sure, running tests now.") == []
    assert texts("Fix the cart total.", "I changed the rounding.", remark, "Done.") == []


def test_a_correction_is_kept_with_its_reason_and_not_the_guess():
    [text] = texts(
        "Thumbnails come out blurry on the product page.",
        "I'll raise the JPEG quality to 100 in make_thumb.",
        "No, that triples our egress bill. Keep quality at 82 and render at 2x the width.",
        "Understood. make_thumb now renders at 2x width with quality 82.",
    )
    assert "quality at 82" in text and "2x" in text and "egress" in text and "blurry" in text
    assert "100" not in text


def test_a_recap_leads_and_the_users_reasons_follow():
    [text] = texts(
        "Invoices get duplicate numbers under load.",
        "I could use a random suffix. Should numbers be sequential?",
        "They must be gapless, because the tax office audits the sequence.",
        "And when does the counter restart?",
        "Restart it on 1 April, the start of our fiscal year.",
        "To summarise:\n- invoice numbers are gapless\n- the counter restarts on 1 April",
    )
    assert text.startswith("Invoice numbers are gapless")
    assert "tax office" in text and "random" not in text


def test_a_short_answer_is_kept_with_its_question():
    [text] = texts(
        "Add expiry to sessions.", "How long should an idle session last?", "45 minutes."
    )
    assert "idle session" in text and "45 minutes" in text


def test_a_numbered_option_is_spelled_out():
    options = "1. **SQS**: managed.\n2. **RabbitMQ**: self-hosted.\n\nWhich do you prefer?"
    [text] = texts("Pick a queue.", options, "Go with 1, nobody here wants to run a broker.")
    assert "SQS" in text and "broker" in text and "RabbitMQ" not in text


def test_an_answer_to_a_proposal_needs_no_order_or_capitals():
    [text] = texts(
        "Usernames are too free.",
        "I'd restrict them to letters.",
        "underscores are fine too. max is 24 because the legacy column is varchar(24)",
    )
    assert "Underscores are fine" in text and "24" in text


def test_a_value_that_is_taken_back_is_not_kept():
    [text] = texts(
        "Add a timeout to the webhook client.",
        "What should the timeout be?",
        "Set the webhook timeout to 30 seconds.",
        "Done.",
        "Actually, make it 8 seconds, because the load balancer cuts off at 10.",
        "Changed: the webhook timeout is 8 seconds.",
    )
    assert "8 seconds" in text and "webhook" in text and "30" not in text


def test_a_proposal_counts_only_once_it_is_accepted():
    asked = "How should we store money?"
    advice = "I recommend integer cents rather than floats, because floats drift in sums."
    assert "cents" in texts(asked, advice, "Sounds good, go ahead.", "Done.")[0]
    assert texts(asked, advice) == []
    assert texts(asked, advice, "OK, maybe. I'm not sure yet.", "Fine.") == []


def test_two_requests_in_one_chat_give_two_decisions():
    first, second = texts(
        "Add pagination to the orders endpoint.",
        "I added offset pagination.",
        "No, use cursor pagination, because offsets skip rows during inserts.",
        "Switched.",
        "Now write a cleanup job for expired uploads.",
        "It deletes them nightly.",
        "Don't delete them. Move them to cold storage, since legal needs 7 years.",
        "Done.",
    )
    assert "cursor" in first and "cold storage" not in first
    assert "cold storage" in second and "cursor" not in second


@pytest.mark.parametrize(
    ("turns", "wanted", "unwanted"),
    [
        (
            ("Add discounts.", "I wrote it to stack coupons.", "Biggest coupon wins.", "Updated."),
            ["Biggest coupon wins"],
            "stack",
        ),
        (
            (
                "Password resets get abused.",
                "I could rate limit by IP.",
                "Three resets per account per hour. Could you make sure the reply is the same?",
            ),
            ["Three resets", "Make sure the reply is the same"],
            "IP",
        ),
        (
            (
                "Reports go out at odd hours.",
                "I'll convert to server time and send at 08:00, skipping weekends.",
                "Skipping weekends is fine but it has to be the customer's zone, not the server's.",
            ),
            ["08:00", "customer's zone"],
            "server time",
        ),
        (
            ("Add shipping.", "Should PO boxes pay the surcharge?", "nah, USPS charges us 0 extra"),
            ["surcharge? No. USPS"],
            "nah",
        ),
        (
            ("Uploads fail.", "I'd allow 100 MB.", "Make it 25 MB, all the gateway takes today."),
            ["25 MB"],
            "100",
        ),
        (
            ("Amounts must be Decimal. No floats anywhere in billing.", "Understood."),
            ["Decimal", "No floats"],
            "Understood",
        ),
        (
            (
                "Remember the cache TTL we picked? It's 10 minutes now, 5 hurt the origin.",
                "Updated.",
            ),
            ["cache TTL", "10 minutes"],
            "Updated",
        ),
        (
            ("Logins collide.", "I'll strip dots from addresses.", "Only for gmail.com users."),
            ["Strip dots", "Only for gmail.com"],
            "I'll",
        ),
        (
            (
                "Usage shows NaN.",
                "And usage above quota?",
                "Let it pass 100, billing wants overage.",
            ),
            ["above quota", "100"],
            "And",
        ),
        (
            ("Page size?", "I'd cap it at 200.", "I think 50 is fine but the max is 500."),
            ["max is 500"],
            "200",
        ),
        (("FYI the vendor API returns 200 on errors.", "Noted."), ["returns 200"], "FYI"),
    ],
)
def test_a_rule_needs_no_set_phrase(turns, wanted, unwanted):
    [text] = texts(*turns)
    assert all(words in text for words in wanted) and unwanted not in text


def test_ordinary_work_on_a_change_settles_nothing():
    assert not texts(
        *("Add a dark mode toggle", "I added the toggle to `Header.tsx`."),
        *("The icon is misaligned on mobile", "Fixed."),
        *("You missed the one in docs/theme.md", "Fixed."),
        *("Extract the icon into its own file", "Which import is missing?"),
        *("It's `Moon`. The traceback points at line 42.", "I added it."),
        *("the PR is #412, update its description", "Updated."),
    )


def test_an_explanation_that_settles_nothing_gives_nothing():
    assert not texts(
        "Why does the cache use two tiers?",
        "The first is per process and the second is shared. Does that help?",
        "Right, makes sense. It feels like a CPU cache. What evicts entries?",
        "An LRU list does.",
        "Good to know, thanks!",
    )


def test_the_assistants_own_choice_and_diagnosis_need_real_work():
    report = (
        "The root cause was a naive datetime in `due_at`. "
        "I used zoneinfo instead of pytz because pytz is not a dependency. All tests pass."
    )
    steps = [("user", "Reminders fire an hour late."), ("edit", "due.py"), ("assistant", report)]
    assert {finding.kind for finding in found(steps)} == {"decision", "lesson"}
    assert found([steps[0], steps[2]]) == []


MISSING = ("run", "pytest -q", "E   ModuleNotFoundError: No module named 'yaml'", 1)
PASSES = ("run", "cd app && python -m pytest -q tests 2>&1 | tail -3", "3 passed", 0)


@pytest.mark.parametrize(
    ("between", "fix"),
    [
        ([("run", "ls", "", 0), ("run", "pip install pyyaml", "", 0)], "`pip install pyyaml`"),
        ([("edit", "/somewhere/pyproject.toml")], "editing pyproject.toml"),
    ],
)
def test_an_error_is_kept_with_what_fixed_it(between, fix):
    [finding] = found([("user", "Go on."), MISSING, *between, PASSES])
    assert finding.kind == "error_pattern"
    assert "No module named 'yaml'" in finding.text and fix in finding.text
    assert "`ls`" not in finding.text


def test_a_command_run_another_way_is_a_fix():
    [finding] = found([MISSING, ("run", "uv run pytest -q", "3 passed", 0)])
    assert "`uv run pytest -q` instead" in finding.text


@pytest.mark.parametrize(
    "steps",
    [
        [MISSING, ("edit", "a.py")],
        [MISSING, ("run", "pytest -q", "3 passed", 0)],
        [MISSING, ("edit", "a.py"), ("run", "ruff check", "", 0)],
        [("run", "pytest", "E  AssertionError: 1 != 2", 1), ("edit", "a.py"), PASSES],
        [("run", "cat x", "cat: x: No such file", 1), ("edit", "x"), ("run", "cat x", "", 0)],
    ],
    ids=["never passed", "flaky", "another command", "ordinary test cycle", "only looking"],
)
def test_a_failure_with_no_lesson_is_not_kept(steps):
    assert found(steps) == []


PIECES = ["No, ", "never ", "use ", "`x`", ". ", "?", "\n", "```", "Final rule: ", "Remember that "]
PIECES += [
    "Actually ",
    "yes",
    "I'd ",
    " because ",
    "7",
    "cache keys ",
    "it ",
    ":",
    "**",
    "<thinking>",
]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join), max_size=8))
def test_any_talk_gives_findings_with_text(turns):
    assert all(finding.text.strip() for finding in found(talk(*turns)))
