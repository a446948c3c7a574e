import pytest

from omni_memory.jobs import background


@pytest.fixture
def workers(monkeypatch):
    """The commands of the workers that this process would have started, which it does not."""
    started = []
    monkeypatch.setattr(background, "_detach", started.append)
    return started
