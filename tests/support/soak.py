"""Writers, hooks, MCP servers and builds at once, under random faults. `make soak` runs it long."""

import json
import os
import random
import shlex
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from subprocess import PIPE, Popen

from omni_memory.workspace.journals import journals
from omni_memory.workspace.locks import Lock
from support import faults, stdio
from support.repo import COMMAND, Repo
from support.samples import billing

WRITERS, SERVERS = 8, 2
EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd")


class Soak:
    def __init__(self, repo, seed):
        self.repo, self.checkout, self.rng = repo, repo.project.checkout, random.Random(seed)
        self.acknowledged, self.wrong, self.tally = set(), [], Counter()
        self._over, self._git = threading.Event(), threading.Lock()
        self._running, self._prefix = set(), []

    def run(self, rounds, pause):
        """Deal each fault `rounds` times, in random order, then mend what `doctor` names."""
        billing(self.repo).run("inject-mode", "auto")
        self.repo.run("build")
        work = [self._write] * WRITERS + [self._serve] * SERVERS + [self._hook, self._build]
        kinds = [self._kill] * 4 + [self._fill, self._forbid, self._cut, self._tear, self._damage]
        with ThreadPoolExecutor(len(work)) as pool:
            workers = [pool.submit(action, n) for n, action in enumerate(work)]
            try:
                for fault in self.rng.sample(kinds * rounds, len(kinds) * rounds):
                    time.sleep(pause)
                    fault(pause)
                    self.tally[fault.__name__.lstrip("_")] += 1
            finally:
                self._over.set()
        for worker in workers:
            worker.result()
        self._mend()

    def lost(self):
        return self.acknowledged - {memory["text"] for memory in self.repo.json("list", "--all")}

    def faults_left(self):
        done = Popen([COMMAND, "doctor", "--json"], cwd=self.repo.path, stdout=PIPE).communicate()
        return [check for check in json.loads(done[0])["checks"] if check["status"] == "fault"]

    def _mend(self):
        for fix in dict.fromkeys(check["fix"] for check in self.faults_left()):
            self.repo.run(*shlex.split(fix)[1:])
            self.tally[fix] += 1

    def _turns(self):
        for n in count():
            if self._over.is_set():
                return
            yield n

    @contextmanager
    def _started(self, *arguments):
        command = [*faults.UNPRIVILEGED, *self._prefix, COMMAND, *arguments]
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "bufsize": 0}
        with Popen(command, cwd=self.repo.path, **pipes) as process:
            self._running.add(process)
            yield process
            self._running.discard(process)

    def _finish(self, process, stdin=b"", codes=(0, 1)):
        errors = process.communicate(stdin)[1].decode()
        if "Traceback" in errors or process.returncode not in (*codes, -9):
            self.wrong.append((process.args[-2:], process.returncode, errors[-1500:]))
        return process.returncode == 0

    def _write(self, who):
        for n in self._turns():
            text = f"Queue w{who}n{n} drains before shutdown."
            with self._started("remember", text) as process:
                if self._finish(process):
                    self.acknowledged.add(text)

    def _serve(self, who):
        for life in self._turns():
            with self._started("mcp") as server:
                for n in self._turns() if stdio.initialise(server) else ():
                    text = f"Topic m{who}l{life}n{n} is compacted nightly."
                    stored = stdio.call(
                        server, "tools/call", name="remember", arguments={"text": text}
                    )
                    if stored and not stored.get("isError"):
                        self.acknowledged.add(text)
                    found = stdio.call(
                        server, "tools/call", name="recall", arguments={"query": text}
                    )
                    if not found or n == 100:
                        break
                self._finish(server)

    def _hook(self, _):
        for n in self._turns():
            event = {
                "hook_event_name": EVENTS[n % len(EVENTS)],
                "session_id": f"s{n // len(EVENTS)}",
            }
            event |= {"prompt": "how do totals round", "tool_name": "Read"}
            event |= {"tool_input": {"file_path": "billing/tax.py"}}
            with self._started("hook", "claude-code") as process:
                self._finish(process, json.dumps(event).encode(), codes=(0,))
            self.tally["hooks"] += 1

    def _build(self, _):
        for n in self._turns():
            with self._git:
                self.repo.commit(files={f"part{n % 5}.py": f"def part():\n    return {n}\n"})
            with self._started("build") as process:
                self.tally["builds"] += self._finish(process)

    def _kill(self, _):
        running = sorted(self._running.copy(), key=lambda process: process.pid)
        for process in self.rng.sample(running, min(3, len(running))):
            process.kill()

    def _fill(self, pause):
        self._prefix = faults.full_disk(self.rng.choice([0, 8, 200]))
        time.sleep(pause)
        self._prefix = []

    def _forbid(self, pause):
        with self._git, faults.read_only(self.repo.path / ".git"):
            time.sleep(pause)

    def _cut(self, _):
        faults.truncate_index(self.repo.path)

    def _tear(self, _):
        journal = journals(self.checkout)["project"]
        with journal.lock():
            if os.path.exists(journal.path):
                with open(journal.path, "ab") as file:
                    file.write(b'0badc0de {"op":"put","id":"to')

    def _damage(self, _):
        with Lock(self.checkout.in_store("memory.lock")):
            path = self.repo.path / ".git/omni-memory/memory.duckdb"
            faults.if_there(faults.damage, path, self.rng)


def main(seconds=600, seed=1):
    """Soak for about this long, in a scratch home."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"OMNI_MEMORY_HOME": f"{folder}/home", "HF_HUB_OFFLINE": "1"}
        repo = Repo.create(f"{folder}/repo")
        repo.git("config", "user.name", "Test")
        repo.git("config", "user.email", "test@example.invalid")
        soak, started = Soak(repo, seed), time.monotonic()
        soak.run(rounds=max(1, round(seconds / 22)), pause=2)
        bad = {"lost": sorted(soak.lost()), "wrong": soak.wrong, "left": soak.faults_left()}
        took = {
            "seconds": round(time.monotonic() - started),
            "acknowledged": len(soak.acknowledged),
        }
        print(json.dumps(took | soak.tally | bad))
        return any(bad.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
