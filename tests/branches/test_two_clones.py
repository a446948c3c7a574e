"""Random work in two clones of one remote, beside a model of where each memory belongs."""

import os
import random
from dataclasses import dataclass, field

import pytest

from support.branching import clone, remote, served, squash, started, switch, work

#: More seeds: OMNI_MEMORY_SEEDS=50 pytest tests/branches/test_two_clones.py
SEEDS = range(int(os.environ.get("OMNI_MEMORY_SEEDS", "2")))
STEPS = 45
WEIGHTS = {
    "branch": 3,
    "switch": 2,
    "commit": 3,
    "remember": 6,
    "forget": 1,
    "merge": 2,
    "squash": 2,
    "rebase": 2,
    "catch_up": 1,
    "abandon": 1,
    "share": 2,
    "sync": 2,
    "gc": 1,
}


@dataclass
class Note:
    id: str
    text: str
    #: The branch that it was made on, until that is merged.
    branch: str | None
    forgotten: bool = False


@dataclass
class Person:
    repo: object
    on: str = "main"
    #: Each open branch, and whether it has commits of its own.
    branches: dict = field(default_factory=dict)
    notes: list = field(default_factory=list)
    #: The teammate's memories that have arrived, and whether each is still in force.
    received: dict = field(default_factory=dict)


class Team:
    def __init__(self, bare, seed):
        self.people = [Person(clone(bare, name)) for name in ("ann", "bob")]
        self.random, self.count, self.pushed, self.log = random.Random(seed), 0, {}, []

    def step(self):
        person = self.random.choice(self.people)
        [action] = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.log.append(f"{person.repo.path.name} on {person.on}: {action}")
        self.count += 1
        getattr(self, action)(person)
        if self.random.random() < 0.4:  # or the next steps happen before anything has looked
            self.check(person)

    def check(self, person):
        expected = {
            n.text for n in person.notes if not n.forgotten and n.branch in (None, person.on)
        }
        expected |= {text for text, in_force in person.received.items() if in_force}
        assert served(person.repo) == expected, "\n".join(self.log)
        everything = {memory.id: memory.text for memory in person.repo.project.list(all=True)}
        assert all(everything[note.id] == note.text for note in person.notes)

    def go(self, person, name):
        switch(person.repo, name)
        person.on = name

    def branch(self, person):
        self.go(person, "main")
        self.go(person, f"topic-{self.count}")
        person.branches[person.on] = False

    def switch(self, person):
        self.go(person, self.random.choice(["main", *person.branches]))

    def commit(self, person):
        work(person.repo, f"part{self.count}")
        if person.on != "main":
            person.branches[person.on] = True

    def remember(self, person):
        memory = person.repo.project.remember(f"Subject{self.count} has its own rule.")
        person.notes.append(
            Note(memory.id, memory.text, None if person.on == "main" else person.on)
        )

    def forget(self, person):
        if person.notes:
            note = self.random.choice(person.notes)
            note.forgotten = bool(person.repo.project.forget(note.id))

    def land(self, person, how):
        """Land a branch, which is then deleted or goes on from the base."""
        if not person.branches:
            return
        self.go(person, name := self.random.choice(list(person.branches)))
        if not person.branches[name] or self.random.random() < 0.3:
            self.commit(person)
        self.go(person, "main")
        how(person.repo, name)
        for note in person.notes:
            note.branch = None if note.branch == name else note.branch
        if self.random.random() < 0.6:
            person.repo.git("branch", "-D", name)
            del person.branches[name]
        else:
            person.branches[name] = False

    def merge(self, person):
        self.land(person, lambda repo, name: repo.git("merge", "-q", "--no-edit", name))

    def squash(self, person):
        self.land(person, squash)

    def rebase(self, person):
        def rebase(repo, name):
            repo.git("rebase", "-q", "main", name)
            switch(repo, "main")
            repo.git("merge", "-q", "--ff-only", name)

        self.land(person, rebase)

    def catch_up(self, person):
        if person.on != "main":
            person.repo.git(
                *self.random.choice([("rebase",), ("merge", "--no-edit")]), "-q", "main"
            )

    def abandon(self, person):
        if person.on != "main":
            name = person.on
            self.go(person, "main")
            person.repo.git("branch", "-D", name)
            del person.branches[name]

    def share(self, person):
        self.sync(person)
        person.repo.project.share()
        person.repo.commit("Share memory")
        person.repo.git("push", "-q")
        for note in person.notes:
            if note.text in self.pushed or (note.branch is None and not note.forgotten):
                self.pushed[note.text] = not note.forgotten

    def sync(self, person):
        self.go(person, "main")
        person.repo.git("pull", "-q", "--no-edit")
        person.repo.project.sync()
        own = {note.text for note in person.notes}
        person.received = {text: state for text, state in self.pushed.items() if text not in own}

    def gc(self, person):
        assert person.repo.project.gc().details["quarantined"] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_and_nothing_unmerged_is_served_on_the_base(repo, seed):
    team = Team(remote(started(repo)), seed)
    for _ in range(STEPS):
        team.step()
    for person in team.people:
        team.share(person)
    for person in team.people:
        team.sync(person)
        team.check(person)
