"""A memory on a branch, and the ways in which that branch reaches the base."""

from omni_memory.query.scope import Scope
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import settings
from omni_memory.workspace.branches.stamps import stamp
from omni_memory.workspace.checkout import Checkout
from support.branching import squash, switch, work


def note(repo):
    """Return a memory as if it had just been made in this worktree."""
    name, branch_id = stamp(Checkout(repo.path))
    return Memory(branch=name, branch_id=branch_id)


def sees(repo, memory, on=None):
    if on:
        switch(repo, on)
    checkout = Checkout(repo.path)
    return Scope(checkout, settings.load(checkout)).serves(memory)


def feature(repo, name="feature"):
    """Note something on a new branch, and only then commit twice."""
    switch(repo, name)
    memory = note(repo)
    work(repo, f"{name}_a")
    work(repo, f"{name}_b")
    switch(repo, "main")
    return memory


def by_merge(repo, name="feature"):
    work(repo, "other")
    repo.git("merge", "-q", "--no-edit", name)


def by_fast_forward(repo, name="feature"):
    repo.git("merge", "-q", "--ff-only", name)


def by_squash(repo, name="feature"):
    work(repo, "other")
    squash(repo, name)


def by_rebase(repo, name="feature"):
    work(repo, "other")
    repo.git("rebase", "-q", "main", name)
    switch(repo, "main")
    repo.git("merge", "-q", "--ff-only", name)


def by_cherry_pick(repo, name="feature"):
    work(repo, "other")
    repo.git("cherry-pick", f"{name}~1")
    work(repo, "between")
    repo.git("cherry-pick", name)


WAYS = [by_merge, by_fast_forward, by_squash, by_rebase, by_cherry_pick]
