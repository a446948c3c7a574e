"""Sixteen processes race for 200 tasks and 50 claims, while some are killed and a build runs."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from support.repo import COMMAND

RACER = str(Path(__file__).with_name("racer.py"))


def start(repo, stalls, minutes_later=0):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": repo.path}
    racers = {
        name: subprocess.Popen([sys.executable, RACER, name, str(minutes_later), str(n)], **pipes)
        for name, n in stalls.items()
    }
    for racer in racers.values():
        assert racer.stdout.readline() == "ready -\n"
    return racers


def go(racers):
    for racer in racers.values():
        print(file=racer.stdin, flush=True)


def outcome(racers, said):
    """Return, for each of took, claimed and finished, every (thing, agent) that was reported."""
    found = {"took": [], "claimed": [], "finished": []}
    for name, racer in racers.items():
        with racer:
            lines = said.get(name, []) + racer.stdout.readlines()
        assert racer.returncode == 0 or name in said
        for verb, thing in map(str.split, lines):
            found[verb].append((thing, name))
    return found


def most(pairs):
    return max(Counter(thing for thing, _ in pairs).values())


def test_no_task_is_held_twice_or_lost_and_no_claim_outlives_its_lease(shop, wait):
    project = shop.project
    for n in range(1, 201):
        project.task_add(f"Job {n}", after=[f"t{n - 10}"] if n > 10 and n % 4 == 0 else [])
    shop.commit("Add more", {f"more/m{n}.py": f"def f{n}(): pass\n" for n in range(100)})

    # Three stall with a task in hand and are killed; three are killed wherever they then are.
    racers = start(shop, {f"w{n}": 1 if n < 3 else -1 for n in range(16)})
    with subprocess.Popen([COMMAND, "build"], cwd=shop.path, stdout=subprocess.DEVNULL) as build:
        go(racers)
        said = {}
        for n in range(6):
            racer = racers[f"w{n}"]
            said[f"w{n}"] = [racer.stdout.readline() for _ in range(1 if n < 3 else n)]
            racer.kill()
        first = outcome(racers, {name: list(filter(None, lines)) for name, lines in said.items()})
    assert build.returncode == 0
    assert most(first["took"]) == most(first["claimed"]) == 1
    held = {(claim.target, claim.agent) for claim in project.claims()}
    assert len(held) == 50 and most(held) == 1 and held >= set(first["claimed"])
    stranded = project.tasks(["running"])
    assert stranded and {task.agent for task in stranded} <= set(said)
    done = {task.id for task in project.tasks(["done"])}
    assert done >= {id_ for id_, _ in first["finished"]}

    wait(31)
    assert project.claims() == project.agents() == project.tasks(["running"]) == []
    racers = start(shop, {"w0": -1, "late": -1}, minutes_later=31)
    go(racers)
    second = outcome(racers, {})
    assert most(second["took"]) == most(second["claimed"]) == 1
    assert len(second["claimed"]) == 50
    assert done.isdisjoint(id_ for id_, _ in second["took"])
    tasks = {task.id: task for task in project.tasks()}
    assert Counter(task.status for task in tasks.values()) == {"done": 200}
    assert all(tasks[id_].finished_at <= t.finished_at for t in tasks.values() for id_ in t.after)
    outcomes = {memory.id for memory in project.list(kinds=["task_completion"])}
    assert outcomes >= {task.outcome for task in tasks.values()}
