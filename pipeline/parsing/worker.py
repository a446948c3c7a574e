"""A parsing process: it outlines what it is sent, and ends itself if a file takes too long."""

import faulthandler
import gc
import os
import signal
import sys
import threading
import time

from omni_memory.pipeline.parsing import wire
from omni_memory.pipeline.parsing.extract import extract
from omni_memory.pipeline.parsing.grammar import Grammar, load
from omni_memory.pipeline.parsing.outline import Outline, plain_outline

#: A file's allowance is processor time, so that a busy machine skips the same files as a quiet one.
_SECONDS, _SECONDS_PER_BYTE = 1.0, 6e-6
_IDLE_SECONDS = 10
_MAX_DEPTH = 5000


class _Watchdog(threading.Thread):
    deadline = float("inf")
    idle_since = float("inf")

    def run(self) -> None:
        while True:
            time.sleep(0.1)
            if time.process_time() > self.deadline:
                os._exit(wire.STALLED)
            if time.monotonic() - self.idle_since > _IDLE_SECONDS:
                os._exit(wire.IDLE)


def _outline(grammar: Grammar, content: bytes, full: bool) -> Outline:
    try:
        return extract(grammar, content, full)
    except RecursionError:
        return plain_outline(content, "nested too deeply")
    except Exception as error:  # noqa: BLE001 - reported for this file, so that the rest are read
        return plain_outline(content, f"failed to parse ({type(error).__name__})")


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash here is no news
    sys.setrecursionlimit(_MAX_DEPTH)
    gc.disable()
    gc.freeze()
    watchdog = _Watchdog(daemon=True)
    watchdog.idle_since = time.monotonic()
    watchdog.start()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        watchdog.idle_since = float("inf")
        jobs, full = wire.receive(sys.stdin.buffer)
        faulthandler.dump_traceback_later(wire.WALL_SECONDS, exit=True)
        for name, content in jobs:
            grammar = load(name)
            watchdog.deadline = time.process_time() + _SECONDS + _SECONDS_PER_BYTE * len(content)
            fingerprint, skipped, symbols, comments, *links = _outline(grammar, content, full)
            watchdog.deadline = float("inf")
            rows = [list(map(tuple, symbols)), list(map(tuple, comments))]
            wire.send(sys.stdout.buffer, (fingerprint, skipped, *rows, *links))
        faulthandler.cancel_dump_traceback_later()
        gc.collect(0)
        watchdog.idle_since = time.monotonic()


if __name__ == "__main__":
    serve()
