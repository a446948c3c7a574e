"""After any history of edits, flags are true, and checking often equals checking once."""

import random

import pytest

from omni_memory.pipeline.store import Store
from support.shop import load, state

EDITS = ("change", "comment", "move", "rename", "remove", "rename file", "revert", "amend")


class Code:
    """Functions by the number that they started with: each a file, a name and a factor."""

    def __init__(self, repo, rng):
        self.repo, self.rng, self.comment = repo, rng, 0
        self.first = {n: (f"m{n % 3}.py", f"f{n}", 2) for n in range(8)}
        self.now = dict(self.first)

    def write(self):
        files = dict.fromkeys(path.name for path in self.repo.path.glob("*.py"))
        for n, (path, name, factor) in self.now.items():
            body = f"    # {self.comment}\n    a{n} = x + {n}00\n    return a{n} * {factor}\n"
            files[path] = f"{files.get(path) or ''}def {name}(x):\n{body}\n\n"
        self.repo.write(files)

    def edit(self, turn):
        edit, n = self.rng.choice(EDITS), self.rng.choice(list(self.first))
        path, name, factor = self.now.get(n, self.first[n])
        if edit == "comment":
            self.comment += 1
        elif edit == "remove":
            self.now.pop(n, None)
        elif edit == "rename file":
            moved = {k: (f"n{turn}.py", *v[1:]) for k, v in self.now.items() if v[0] == path}
            self.now |= moved
        elif edit != "amend":
            self.now[n] = {
                "change": (path, name, factor + 1),
                "move": (f"m{self.rng.randrange(4)}.py", name, factor),
                "rename": (path, f"g{n}", factor),
                "revert": self.first[n],
            }[edit]
        self.write()
        if edit == "amend" and self.repo.git("rev-list", "--count", "HEAD") != "1":
            self.repo.git("commit", "-a", "--amend", "--allow-empty", "-m", f"Amended {turn}")
        elif self.rng.random() < 0.8:
            self.repo.commit(f"{edit} {turn}")

    def expected(self, n):
        if n not in self.now:
            return "removed"
        renamed, changed = (self.now[n][i] != self.first[n][i] for i in (1, 2))
        return [["fresh", "changed"], ["renamed", "removed"]][renamed][changed]


@pytest.mark.parametrize("seed", [0, 6])
def test_a_random_history(repo, seed):
    code = Code(repo, random.Random(seed))
    code.write()
    repo.commit("Start")
    places = {f"n{n}": {"path": path, "symbol": name} for n, (path, name, _) in code.first.items()}
    load(repo, *({"id": id_, "text": id_, "anchors": [place]} for id_, place in places.items()))
    for turn in range(16):
        code.edit(turn)
        if turn % 3 == 0:
            repo.project.check()
    stepwise = {memory.id: memory for memory in repo.project.list()}
    assert {i: state(m) for i, m in stepwise.items()} == {
        f"n{n}": code.expected(n) for n in code.first
    }
    with Store(repo.project.checkout) as db:
        db.flush(["worktree"])
    repo.project.check()
    assert {memory.id: memory for memory in repo.project.list()} == stepwise
