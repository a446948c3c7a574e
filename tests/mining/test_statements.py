import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory.pipeline.statements import relation, subject, wording

CONFLICTS = [
    ("Upload limit is 20 MB", "Upload limit is 200 MB"),
    ("Upload limit is 20 MB", "The upload limit is now 20GB."),
    ("Upload limit is 20 MB, because nginx cuts it there.", "Upload limit is 200 MB"),
    ("Retry on 409", "Never retry on 409"),
    ("Always retry on 409", "Don’t retry on 409"),
    ("Linting uses ruff", "Linting no longer uses ruff"),
    ("The cache is thread-safe", "The cache isn't thread-safe"),
    ("Retry when status == 503", "Retry when status != 503"),
    ("Enrol when bucket < percent", "Enrol when bucket <= percent"),
    ("Call load_env before make_app", "Call make_app before load_env"),
    ("Call load_env before make_app", "Call load_env after make_app"),
    ("Use pathlib, not os.path", "Use os.path, not pathlib"),
    ("Prefer composition over inheritance", "Prefer inheritance over composition"),
    ("Flags override the config file", "The config file overrides flags"),
    ("Indent with tabs", "Indent with spaces"),
    ("Use 4 spaces", "Use 2 spaces"),
    ("Retry three times", "Retry 5 times"),
    ("The server listens on port 8080", "The server listens on port 9090"),
    ("Python 3.11 is required", "Python 3.12 is required"),
    ("The default branch is main", "The default branch is trunk"),
    ("Use black for formatting", "Use ruff for formatting"),
    ("Caching is enabled in production", "Caching is disabled in production"),
    ("Totals round half-even", "Totals round half-up"),
    ("MAX_ATTEMPTS = 7", "MAX_ATTEMPTS = 10"),
    ("Flush when ready", "Flush when !ready"),
    ("Retry when cheap && safe", "Retry when cheap || safe"),
    ("Retry if the call is idempotent", "Retry unless the call is idempotent"),
    ("The token is valid after logout", "The token is invalid after logout"),
    ("Cache 404 responses", "Do not cache 404 responses"),
    ("Tracing is on in production", "Tracing is off in production"),
    ("Set LOG_LEVEL=info in staging", "Set LOG_LEVEL=debug in staging"),
    ("Tokens are signed with HS256", "Tokens are signed with RS256"),
    ("Passwords need 8 characters", "Passwords need 12 characters"),
    ("Allow 100 calls per minute", "Allow 100 calls per second"),
    ("Uploads must not exceed 20 MB", "Uploads must not exceed 200 MB"),
    ("Uploads use the proxy. The limit is 20 MB.", "Uploads use the proxy. The limit is 30 MB."),
    ("Copy from staging to prod", "Copy from prod to staging"),
    ("Run lint, test, build in that order", "Run test, lint, build in that order"),
    ("Лимит загрузки равен 20 МБ", "Лимит загрузки равен 200 МБ"),
]
UNRELATED = [
    ("Linting uses ruff", "Linting no longer uses ruff for the docs folder"),
    ("Upload limit is 20 MB", "Download limit is 200 MB"),
    ("Upload limit is 20 MB", "Upload limit is 20 MB, because nginx cuts it there."),
    ("Retry on 409", "Retry on 503"),
    ("The cache is slow", "The cache is shared"),
    ("On Linux the server uses port 8080", "On macOS the server uses port 8081"),
    ("Queue 1 drains at night", "Queue 2 drains at night"),
    ("Shard 3x17 is served by one worker", "Shard 7x17 is served by one worker"),
    ("Python 3.11 needs the backport", "Python 3.12 needs the backport"),
    ("On Node 18, use the polyfill", "On Node 20, use the polyfill"),
    ("Call load_env before make_app", "Call make_app after load_env"),
    ("Lint with ruff and mypy", "Lint with mypy and ruff"),
    ("On Windows use copies", "Use copies on Windows"),
    ("Never use port 80", "Never use port 443"),
    ("Use tabs", "Never use spaces"),
    ("The timeout is 60 seconds", "The timeout is 1 minute"),
    ("Postgres listens on port 5432", "MySQL listens on port 3306"),
    ("Uploads are at least 1 MB", "Uploads are at most 20 MB"),
    ("Trusted input is escaped", "Untrusted input is escaped"),
    ("Fixed in #120", "Fixed in #121"),
    ("Pool size is 1,000", "Pool size is 1000"),
]


@pytest.mark.parametrize(("one", "other"), CONFLICTS)
def test_another_value_a_negation_or_another_order_is_a_conflict(one, other):
    assert relation(one, other) == relation(other, one) == "conflict"
    assert subject(one) == subject(other)


@pytest.mark.parametrize(("one", "other"), UNRELATED)
def test_other_facts_about_a_subject_are_neither(one, other):
    assert relation(one, other) is relation(other, one) is None


def test_only_case_articles_and_punctuation_may_differ_in_a_duplicate():
    assert relation("Don't call `flush` twice.", "do not call flush\n  twice") == "duplicate"
    assert relation("The pool holds 5 sockets", "Pool holds 5 sockets!") == "duplicate"
    for one, other in [("Offset is -5", "Offset is 5"), ("Use C++", "Use C"), ("a+b", "a-b")]:
        assert wording(one) != wording(other)
    for one, other in [("Pass -v", "Pass -V"), ("Split on ','", "Split on ';'"), ("x .5", "x 5")]:
        assert wording(one) != wording(other)


_WORDS = ["retry", "not", "never", "before", "after", "5", "7", "MB", "==", "on", "is", "up", ","]
_TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(_WORDS), max_size=7).map(" ".join)


@given(_TEXTS, _TEXTS)
def test_any_two_texts_relate_alike_in_both_directions(one, other):
    assert relation(one, one) == "duplicate"
    assert relation(one, other) == relation(other, one)
    assert relation(one, other) != "conflict" or subject(one) == subject(other)
