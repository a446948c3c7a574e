"""The parsing processes. One that dies costs the file that it was reading, and is replaced."""

import atexit
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from omni_memory.pipeline.parsing import wire
from omni_memory.pipeline.parsing.outline import Comment, Outline, Symbol, plain_outline
from omni_memory.workspace.errors import OmniError

#: A grammar's name and a file's content.
Job = tuple[str, bytes]

_MAX_WORKERS = 8
#: Starting a process costs about as much as parsing this many bytes.
_BYTES_PER_WORKER = 200_000
_BATCH_BYTES = 64_000
_PYTHON_ERROR = 1


class _Worker:
    def __init__(self) -> None:
        # -P and the folder keep a repository's own modules from being imported in place of ours.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "omni_memory.pipeline.parsing.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=os.path.dirname(__file__),
        )
        self.owner = os.getpid()

    def parse(self, jobs: list[Job], full: bool) -> Iterator[Outline]:
        """Yield an outline for each job, and stop short if the process ends."""
        assert self.process.stdin and self.process.stdout
        with suppress(EOFError, OSError):  # the caller reads the cause from the exit code
            wire.send(self.process.stdin, (jobs, full))
            for _ in jobs:
                fingerprint, skipped, symbols, comments, *links = wire.receive(self.process.stdout)
                symbols, comments = map(Symbol._make, symbols), map(Comment._make, comments)
                yield Outline(fingerprint, skipped, tuple(symbols), tuple(comments), *links)

    def close(self) -> int:
        with suppress(OSError):  # a dead process cannot take what is still buffered for it
            self.process.communicate()
        return self.process.wait()


#: Workers are kept for the next call, and end by themselves when left idle.
_idle: list[_Worker] = []


def warm_up(count: int) -> None:
    """Start workers now, so that they load on another core while the caller does."""
    if not _idle and _cores() > 1:
        _idle.extend(_Worker() for _ in range(count))


def parse_all(jobs: Sequence[Job], full: bool) -> list[Outline]:
    batches, done = _batches(jobs), dict[int, Outline]()
    wanted = 1 + sum(len(content) for _, content in jobs) // _BYTES_PER_WORKER
    count = min(wanted, len(batches), _cores(), _MAX_WORKERS)
    if count == 1:
        _drain(jobs, full, batches, done)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(count) as threads:
            try:
                for task in [
                    threads.submit(_drain, jobs, full, batches, done) for _ in range(count)
                ]:
                    task.result()
            finally:
                batches.clear()
    return [done[index] for index in range(len(jobs))]


def _batches(jobs: Sequence[Job]) -> deque[list[int]]:
    """Group the jobs, the largest first so that no worker is left with a long one at the end."""
    batches, size = deque[list[int]](), _BATCH_BYTES
    for index in sorted(range(len(jobs)), key=lambda index: -len(jobs[index][1])):
        if size >= _BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(index)
        size += len(jobs[index][1])
    return batches


def _drain(
    jobs: Sequence[Job], full: bool, batches: deque[list[int]], done: dict[int, Outline]
) -> None:
    retried: set[int] = set()
    while True:
        try:
            batch = batches.popleft()
        except IndexError:
            return
        while batch:
            # Idle workers may all be ending at once, so only a new one can prove a file at fault.
            worker, started = _Worker() if batch[0] in retried else _take(), time.monotonic()
            try:
                results = list(worker.parse([jobs[index] for index in batch], full))
            except BaseException:
                worker.process.kill()
                worker.close()
                raise
            done.update(zip(batch, results, strict=False))
            batch = batch[len(results) :]
            if not batch:
                _idle.append(worker)
            elif reason := _blame(
                worker.close(), time.monotonic() - started, again=batch[0] in retried
            ):
                done[batch[0]] = plain_outline(jobs[batch[0]][1], reason)
                del batch[0]
            else:
                retried.add(batch[0])


def _blame(code: int, seconds: float, again: bool) -> str | None:
    """Say why the file is skipped. A first death may have had an outside cause, so try again."""
    if code == wire.STALLED or (again and seconds >= wire.WALL_SECONDS):
        return "too slow to parse"
    if again and code == _PYTHON_ERROR:
        raise OmniError("the parser cannot start; reinstall omni-memory with its dependencies")
    return "crashed the parser" if again else None


def _take() -> _Worker:
    with suppress(IndexError):
        while worker := _idle.pop():
            if worker.owner != os.getpid():
                continue
            if worker.process.poll() is None:
                return worker
            worker.close()
    return _Worker()


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@atexit.register
def _close_idle() -> None:
    while _idle:
        if (worker := _idle.pop()).owner == os.getpid():
            worker.process.kill()
            worker.close()
