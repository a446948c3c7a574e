"""Writes the store that later releases must open. Run it once for each new format, and commit:

PYTHONPATH=tests .venv/bin/python -m support.released
"""

import json
import os
import tarfile
import tempfile
from pathlib import Path

from omni_memory.api.results import to_json
from omni_memory.schemas.migrations import current_format
from support.repo import Repo
from support.samples import billing

FOLDER = Path(__file__).parents[1] / "fixtures/stores"
PASSPHRASE = {"OMNI_MEMORY_PASSPHRASE": "a passphrase for the fixture"}
#: These name the folder that it was made in, and hold nothing of the user's.
_LEFT_OUT = ("runs", "agents.json", "identity.json", "stores.json", "cache", "hooks")


def fill(repo):
    project = billing(repo).project
    project.build(download=False)
    project.lock(project.recall("totals round half-even", fast=True)[0].id)
    project.entity_add("ledger", kind="service", aliases=["books"])
    old = project.remember("Invoices go out by post.", tags=["mail"], metadata={"ticket": 7})
    new = project.remember("Invoices go out by mail.", symbols=["Invoice.total"], replaces=old.id)
    project.edit(new.id, "Invoices go out by e-mail, from the ledger.")
    project.used(new.id)
    project.link(new.id, project.remember("Upload limit is 20 MB.").id)
    project.remember("Upload limit is 200 MB.", private=True)
    project.forget(project.remember("Les reçus sont gardés 七年.").id)
    project.remember("I prefer pathlib.", kind="preference", is_global=True)
    project.configure("budget", 1500)
    project.task_add("Rotate the keys")
    project.profile_set("indentation", "four spaces")
    project.profile_set("phone", "555 0100", private=True)
    project.share()
    repo.commit("Share memory")
    repo.git("switch", "-qc", "try-grpc")
    repo.commit("Try gRPC", {"grpc.py": "PORT = 50051\n"})
    project.remember("Billing speaks gRPC.")
    repo.git("switch", "-q", "main")
    project.build(download=False)
    project.backup()
    project.remember("This one is in the journal alone.")


def holdings(project):
    """All that a user stored, as plain data."""
    stored = [m for m in project.list(all=True) if m.origin != "mined" or m.locked]
    for memory in stored:
        memory.topic = None
        memory.links = [link for link in memory.links if link["relation"] != "similar"]
    held = {
        "memories": {memory.id: memory for memory in stored},
        "served": sorted(m.id for m in project.list() if m.origin != "mined"),
        "tasks": project.tasks(),
        "entities": project.entities(),
        "profile": project.profile_list() + project.profile_list(private=True),
        "phone": project.profile_get("phone", private=True),
        "budget": project.config()["budget"],
    }
    return json.loads(to_json(held))


def _anonymous(member):
    return (
        None
        if Path(member.name).name in _LEFT_OUT
        else member.replace(uname="", gname="", deep=False)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        names = {f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")}
        mails = {f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")}
        os.environ |= names | mails | PASSPHRASE | {"HF_HOME": scratch + "/none"}
        os.environ |= {"OMNI_MEMORY_HOME": scratch + "/kept/home", "HOME": scratch}
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        repo = Repo.create(Path(scratch, "kept/repo"))
        fill(repo)
        Path(scratch, "kept/holdings.json").write_text(json.dumps(holdings(repo.project)))
        FOLDER.mkdir(parents=True, exist_ok=True)
        with tarfile.open(FOLDER / f"format-{current_format()}.tar.xz", "w:xz") as archive:
            archive.add(Path(scratch, "kept"), "kept", filter=_anonymous)
