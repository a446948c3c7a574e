import pytest

from support.shop import FILES


@pytest.fixture
def shop(repo):
    repo.commit("Start", FILES)
    return repo


@pytest.fixture
def note(shop):
    """The id of a memory that is anchored to `total`."""
    return shop.project.remember("Totals include the sales tax.", symbols=["total"]).id
