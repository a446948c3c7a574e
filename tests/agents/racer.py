"""One racing agent. It prints each thing that it was given, and stalls after so many tasks."""

import random
import sys
import time

from omni_memory import Project
from omni_memory.jobs.claims import Claimed

name, minutes_later, stall_after = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
real_time = time.time
time.time = lambda: real_time() + 60 * minutes_later
project, paths = Project(), [f"src/part{n}.py" for n in range(50)]
random.Random(name).shuffle(paths)
print("ready -", flush=True)
sys.stdin.readline()

while (task := project.task_next(name)) or paths:
    if task:
        print("took", task.id, flush=True)
    for path in paths[:5]:
        try:
            print("claimed", project.claim(path, agent=name).target, flush=True)
        except Claimed:
            continue
    del paths[:5]
    if task and (stall_after := stall_after - 1) == 0:
        sys.stdin.readline()
    if task:
        print("finished", project.task_done(task.id, agent=name).id, flush=True)
