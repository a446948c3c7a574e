import shutil

import pytest

from omni_memory.jobs.presence import on_event
from support.repo import Repo
from support.samples import billing


@pytest.fixture(scope="package")
def _built(tmp_path_factory):
    repo = billing(Repo.create(tmp_path_factory.mktemp("built") / "repo"))
    repo.commit("Add notes", {"docs/notes.md": "Notes\n", "app/[id]/page.py": "x = 1\n"})
    repo.project.build(download=False)
    return repo


@pytest.fixture
def shop(_built, tmp_path):
    """A copy of a small built repository, in which billing/tax.py calls billing/money.py."""
    return Repo(shutil.copytree(_built.path, tmp_path / "shop"))


@pytest.fixture
def project(shop):
    return shop.project


@pytest.fixture
def fire(project):
    """Return a function that reports an event as an agent's hook would."""

    def fire(event, agent, *paths, where=project, client="claude-code", **details):
        checkout, settings = where.checkout, where.config()
        return on_event(
            checkout, settings, event=event, agent=agent, client=client, paths=paths, **details
        )

    return fire


@pytest.fixture
def wait(move_clock):
    """Return a function that lets some minutes pass."""
    return lambda minutes: move_clock(minutes / (24 * 60))
