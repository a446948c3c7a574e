"""What each released format stored opens whole."""

import json
import tarfile

import pytest

from omni_memory import Project
from omni_memory.schemas.migrations import MIGRATIONS
from support.released import FOLDER, PASSPHRASE, holdings


def as_of(then, now):
    """Return `now` less the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_of(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_of, then, now))
    return now


@pytest.mark.parametrize("version", MIGRATIONS)
def test_a_released_store_opens_whole(tmp_path, monkeypatch, version):
    with tarfile.open(FOLDER / f"format-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    kept = tmp_path / "kept"
    for name, value in (PASSPHRASE | {"OMNI_MEMORY_HOME": str(kept / "home")}).items():
        monkeypatch.setenv(name, value)
    then, project = json.loads((kept / "holdings.json").read_text()), Project(kept / "repo")
    assert len(then["memories"]) == 9

    assert not any("damaged" in note for note in project.build().notes)
    assert as_of(then, holdings(project)) == then
    assert project.validate().ok

    backup = max(kept.glob("home/backups/*/*.zip"), key=lambda path: path.stat().st_size)
    project.flush("memory")
    project.restore_backup(backup)
    assert "Invoices go out by e-mail, from the ledger." in [m.text for m in project.list()]
