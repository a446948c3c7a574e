"""Every test runs in a scratch home, with no keys, no model and no network."""

import os
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from support.repo import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_FOREIGN = (
    "GIT_",
    "OMNI_MEMORY_DIR",
    "XDG_",
    "CLAUDE",
    "ANTHROPIC_",
    "OPENAI_",
    "CODEX_",
    "GITHUB_",
)


def isolate(monkeypatch, home):
    home.mkdir(exist_ok=True)
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    for name in list(os.environ):
        if name.startswith(_FOREIGN) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    for name, value in {
        "HOME": home,
        "USERPROFILE": home,
        "OMNI_MEMORY_HOME": home / "omni-memory",
        "HF_HOME": home / "huggingface",
        "HF_HUB_OFFLINE": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "DO_NOT_TRACK": "1",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Cover the fixtures that outlive one test too."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate(monkeypatch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def repo(tmp_path):
    """A repository on `main` with no commits yet."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def move_clock(monkeypatch):
    """Return a function that moves this process's clock on by some days."""

    def move(days):
        earlier = time.time
        monkeypatch.setattr(time, "time", lambda: earlier() + days * 86_400)

    return move
