import json
import shutil

import keyring
import pytest
from keyring.backend import KeyringBackend

from omni_memory import Project
from omni_memory.jobs import vault
from omni_memory.workspace.disclosure import marked, within
from omni_memory.workspace.errors import NotFound
from omni_memory.workspace.redact import redact
from support.hooks import settle
from support.repo import files_holding
from support.transcripts import claude, codex, gemini, kept, opencode, talk

VALUE = "okapi-lane-4711"


class Ring(KeyringBackend):
    priority = 5

    def __init__(self):
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password


@pytest.fixture
def ring(monkeypatch):
    monkeypatch.setattr(keyring, "get_keyring", lambda held=Ring(): held)  # noqa: B008
    return keyring.get_keyring()


@pytest.fixture
def sealed(home):
    return home / "omni-memory" / "private-profile.json"


def test_preferences_hold_everywhere_and_old_values_go(repo, home):
    outside = Project(home)
    for value in ("zebra spaces", "tabs"):
        outside.profile_set("Indentation", value)
    assert repo.run("profile", "get", "indentation").stdout == "tabs\n"
    assert outside.profile_set("api_key", "FAKE-pw-71").value == "[redacted]"
    outside.profile_delete("api_key")
    assert [(item.key, item.value) for item in outside.profile_list()] == [("indentation", "tabs")]
    assert files_holding("zebra", home) == files_holding("FAKE-pw-71", home) == []
    with pytest.raises(NotFound):
        outside.profile_get("api_key")


def test_no_file_that_the_product_wrote_holds_a_private_value(shop, home, monkeypatch):
    monkeypatch.setenv("OMNI_MEMORY_PASSPHRASE", "correct horse")
    shop.project.profile_set("address", VALUE)
    shop.project.backup(is_global=True)
    shop.project.bind("claude-code")
    shop.run("profile", "set", "address", "--private", "--allow", stdin=VALUE + "\r\n")
    said = []
    typed = f"Remember that I ran omni-memory profile set address {VALUE} --private"
    for event in ("SessionStart", "UserPromptSubmit"):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(shop.path)}
        said += [shop.run("hook", "claude-code", stdin=json.dumps(payload | {"prompt": typed}))]
    assert shop.run("profile", "get", "address", "--private").stdout == VALUE + "\n"
    shop.project.build(download=False)
    shop.project.backup()
    shop.project.backup(is_global=True)
    settle(shop)
    for number, packed in enumerate(home.rglob("*.zip")):
        shutil.unpack_archive(packed, home / f"unpacked-{number}")
    shop.project.export("everything.jsonl")
    texts = [done.stdout for done in said] + [shop.project.welcome().text]
    assert not any(VALUE in text for text in texts)
    assert shop.project.recall("okapi lane", fast=True) == shop.project.profile_list() == []
    for needle in (VALUE, VALUE.encode().hex(), "correct horse"):
        assert files_holding(needle, shop.path, home) == []


@pytest.mark.parametrize(
    "typed",
    [
        f"omni-memory profile set address {VALUE} --private",
        f"omni-memory -C x profile set --private address '{VALUE}' --allow",
        f"echo '{VALUE}' | omni-memory profile set address --private",
    ],
)
def test_a_private_value_that_is_typed_into_a_chat_is_redacted(typed):
    clean = redact(f"I ran {typed}\nand it worked")
    assert VALUE not in clean and clean.endswith("and it worked")


@pytest.mark.parametrize("write", [claude, codex, gemini, opencode])
def test_a_private_value_that_a_model_repeats_is_not_captured(repo, home, ring, write):
    value = 'Pärna "Okapi" 4711'
    repo.project.profile_set("address", value, private=True, allow=True)
    read = [("user", "Where do I live?"), ("run", "true", f"address: {marked(value)}", 0)]
    read += talk("Thanks. What is next?", "The samples.")
    path = write(home, repo.path, read)
    repo.project.capture_transcript(path)
    options = "1. Ship samples to pärna okapi-4711.\n2. Use the office.\n\nWhich do you prefer?"
    choice = "Go with 1, because nobody there takes parcels."
    write(home, repo.path, talk("Pick a destination.", options, choice, "Done."))
    repo.project.capture_transcript(path)
    assert "samples to [redacted]" in " ".join(memory.text for memory in kept(repo.project))
    assert files_holding("okapi", repo.path, home / "omni-memory") == []


def test_a_marked_value_is_found_in_nested_json():
    value = 'C:\\new "é"'
    once = json.dumps({"text": marked(value)})
    assert value in within(once) and value in within(json.dumps({"output": once}))


def test_the_key_is_in_the_keyring_and_nowhere_on_disk(home, ring, sealed):
    project = Project(home)
    project.profile_set("address", VALUE, private=True)
    [secret] = ring.kept.values()
    assert files_holding(secret, home) == files_holding("address", home) == []
    assert sealed.stat().st_mode & 0o077 == 0
    assert project.profile_get("address", private=True).value == VALUE
    assert [(p.key, p.value) for p in project.profile_list(private=True)] == [("address", None)]
    before = sealed.read_bytes()
    for held, error in (({}, "not in the system keyring"), ({next(iter(ring.kept)): "0"}, "wrong")):
        ring.kept = held
        with pytest.raises(vault.Locked, match=error):
            project.profile_set("phone", "1", private=True)
    assert sealed.read_bytes() == before


def test_a_keyring_that_is_a_plain_file_is_not_used(home, ring, sealed):
    ring.priority = 0.5
    with pytest.raises(vault.Locked, match="OMNI_MEMORY_PASSPHRASE"):
        Project(home).profile_set("address", VALUE, private=True)
    assert not ring.kept and not sealed.exists()


def test_a_wrong_passphrase_is_a_clear_error_and_overwrites_nothing(repo, sealed, monkeypatch):
    repo.project.profile_set("address", VALUE, private=True, ask=lambda _: "right")
    before = sealed.read_bytes()
    monkeypatch.setenv("OMNI_MEMORY_PASSPHRASE", "wrong")
    assert "wrong passphrase" in repo.run("profile", "set", "a", "b", "--private", code=1).stderr
    assert sealed.read_bytes() == before


def test_any_change_to_the_file_is_noticed_and_it_is_left_alone(home, ring, sealed):
    project = Project(home)
    project.profile_set("address", VALUE, private=True)
    good = sealed.read_bytes()
    changed = [good[:cut] for cut in (0, 50, len(good) - 1)] + [good + b" ", b"[]", b"null"]
    for bit in (1, 32):
        changed += [good[:n] + bytes([good[n] ^ bit]) + good[n + 1 :] for n in range(len(good))]
    for content in changed:
        sealed.write_bytes(content)
        with pytest.raises(vault.Locked, match=r"private-profile\.json"):
            project.profile_set("phone", "1", private=True)
        assert sealed.read_bytes() == content


def test_only_allowed_values_are_offered_and_a_new_value_is_not_allowed(home, ring):
    project = Project(home)
    for key in ("phone", "address"):
        project.profile_set(key, VALUE, private=True)
    assert project.profile_allowed() == []
    project.profile_allow("phone")
    assert [(item.key, item.value) for item in project.profile_allowed()] == [("phone", VALUE)]
    project.profile_set("phone", "another", private=True)
    assert project.profile_allowed() == []
    project.profile_delete("phone", private=True)
    assert [item.key for item in project.profile_list(private=True)] == ["address"]


def test_the_profile_comes_back_from_a_backup(home, ring, sealed):
    project = Project(home)
    project.profile_set("editor", "helix")
    project.profile_set("address", VALUE, private=True)
    backup = project.backup(is_global=True)
    sealed.unlink()
    project.profile_delete("editor")
    project.restore_backup(backup)
    assert project.profile_get("editor").value == "helix"
    assert project.profile_get("address", private=True).value == VALUE
