import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory.workspace.redact import MARK, redact, redact_all
from support.repo import files_holding

GENERATED = "f4Ke0f4Ke1F4kE2f4Ke3F4kE4"
FILLER = "Fake0Fake1Fake2Fake3Fake4Fake5Fake6Fake7"
TOKENS = [
    *(prefix + FILLER for prefix in ("ghp_", "github_pat_", "sk-ant-api03-", "sk-proj-", "hf_")),
    *(prefix + FILLER for prefix in ("xoxb-1-", "AIza", "npm_", "gsk_", "glpat-", "sk_live_")),
    *(prefix + FILLER for prefix in ("dckr_pat_", "ATATT3x", "tskey-auth-k1-", "glrt-", "ntn_")),
    "AKIA" + "FAKE" * 4,
    f"eyJ{FILLER}.{FILLER}.{FILLER}",
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_goes_whole(token):
    assert redact(f"Deploy with {token}, then wait.") == f"Deploy with {MARK}, then wait."


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("staging uses postgres://app:{}@db.invalid/shop", "FAKE-pw-71"),
        ("redis://:{}@cache.invalid", "p@ss/word9"),
        ("DB_PASSWORD={}", "swordfish"),
        ('password = "{}"', "correct horse"),
        ('{{"api_key": "{}"}}', "0123abcd4567ef89"),
        ("The admin password is {}.", "hunter2!x"),
        ("the password for the staging box is {}", "Tr0ub4dor"),
        ("Authorization: Bearer {}", FILLER),
        ("  POSTGRES_PASSWORD: {}", "changemeplease"),
        ("The password is {}. Ask first.", "swordfish"),
        ('the wifi password is "{}"', "correct horse"),
        ("**Password:** {}", "Hunter22"),
        ("Use {} as the staging password", "Hunter22!"),
        ("log in with admin / {}", "S3cr3t!pw"),
        ("mysql -u root -p{} shop", "Hunter22"),
        ("docker login -u me -p {}", "Hunter22"),
        ("CREATE USER app WITH PASSWORD '{}';", "swordfish"),
        ("<password>{}</password>", "Hunter22"),
        ("Server=x;Pwd={};Database=shop", "swordfish"),
        ("app:{}@tcp(db:3306)/shop", "Hunter22"),
        ("password={}", "$up3rS3cret!"),
        ('{{\\"password\\": \\"{}\\"}}', "swordfish"),
        ("os.getenv('DB_PASSWORD', '{}')", "Hunter22"),
        ("STRIPE_KEY={}", GENERATED),
        ("https://maps.invalid/api?key={}&page=2", GENERATED),
        ("Authorization: Token {}", "0123abcd" * 4),
        ("first line\\n{}", TOKENS[0]),
        ("curl -u admin:{} localhost", "letmein"),
        (
            "key:\n{}\ndone",
            f"-----BEGIN RSA PRIVATE KEY-----\n{FILLER}\n-----END RSA PRIVATE KEY-----",
        ),
    ],
)
def test_a_named_secret_goes_and_its_sentence_stays(template, secret):
    clean = template.format(MARK)
    assert redact(template.format(secret)) == clean == redact(clean)


@pytest.mark.parametrize(
    "text",
    [
        "The password is hashed with argon2id.",
        "The token is 32-byte and expires.",
        "password=os.environ['DB_PASSWORD']",
        "postgres://app:${PASSWORD}@db.invalid/shop",
        "max_tokens=4096 keeps replies short",
        "See http://localhost:8080/users/a1b2c3@v2.json",
        "Reverts 0123456789abcdef0123456789abcdef01234567 for AWS.",
        "The token is base64url-encoded, and the password is required.",
        "token_url: https://auth.invalid/oauth2/token",
        "private_key: /etc/ssl/key2.pem",
        "connect(password=db_password, first_pass=compile)",
        "https://shop.invalid:8080?email=a@b.invalid",
        "The token bug came in with 0123456789abcdef0123456789abcdef01234567.",
        "The key is built in OAuth2ClientCredentialsV2Provider.",
        "Use sk-learn-style-estimators-everywhere here.",
    ],
)
def test_harmless_text_is_left_alone(text):
    assert redact(text) == text


@given(st.text(), st.sampled_from(TOKENS), st.text())
def test_a_token_goes_whatever_surrounds_it(before, token, after):
    clean = redact(f"{before} {token} {after}")
    assert token not in clean
    assert redact(clean) == clean


def test_nested_data_is_redacted_by_value_and_by_name():
    data = {"metadata": {"db_password": "plain", "notes": [f"use {TOKENS[0]}"]}}
    assert redact_all(data) == {"metadata": {"db_password": MARK, "notes": [f"use {MARK}"]}}


def test_a_users_own_field_is_redacted_whatever_its_name():
    assert redact_all({"metadata": {"id": TOKENS[0], TOKENS[1]: 1, "api-key": 12345}}) == {
        "metadata": {"id": MARK, MARK: 1, "api-key": MARK}
    }


def test_a_secret_reaches_no_file_by_any_way_in(repo, home, tmp_path):
    url = "postgres://app:FAKE-pw-71@db.invalid/shop"
    code = f"def connect():\n    # Staging must use {url}, because the proxy drops TLS.\n    pass\n"
    repo.commit(f"Pin the database\n\nWe use {url} because the pooler breaks.", {"db.py": code})
    repo.run("remember", f"staging uses {url}", "--tag", url, "--symbol", "connect")
    (tmp_path / "in.jsonl").write_text(
        json.dumps({"text": f"qa uses {url}", "metadata": {"u": url}})
    )
    repo.project.import_(tmp_path / "in.jsonl")
    repo.commit("Inline it", {"db.py": f'def connect(url="{url}"):\n    return "{url}"\n'})
    repo.project.build()

    exported = repo.project.export()
    assert f"staging uses postgres://app:{MARK}@db.invalid/shop" in exported
    assert "FAKE-pw-71" not in exported
    ours = (home, repo.path / ".git/omni-memory", repo.path / ".omni-memory")
    assert files_holding("FAKE-pw-71", *ours) == []
