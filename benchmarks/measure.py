"""Timing whole processes, and the table of results."""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median

_MAXRSS_A_MB = 1024**2 if sys.platform == "darwin" else 1024


class Results:
    """The seconds and megabytes of each run, by row and column."""

    def __init__(self) -> None:
        self.column = ""
        self._runs: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(dict)

    def add(self, row: str, seconds: float, megabytes: float = 0) -> None:
        self._runs[row].setdefault(self.column, []).append((seconds, megabytes))
        print(f"{self.column}: {row}: {seconds:.3f} s, {megabytes:.0f} MB", file=sys.stderr)

    def time(self, row: str, command: Sequence[str], repo: Path, stdin: str = "") -> str:
        """Run a command, note its time and its largest process's peak, and return its output."""
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
            given.write(stdin)
            given.seek(0)
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=repo, stdin=given, stdout=output, stderr=output)
            megabytes = peak(process)
            seconds = time.perf_counter() - start
            output.seek(0)
            said = output.read(100_000)
        if process.returncode:
            row += " (failed)"
            print(said[-1000:], file=sys.stderr)
        self.add(row, seconds, megabytes)
        return said

    def table(self) -> str:
        columns = list(dict.fromkeys(column for row in self._runs.values() for column in row))
        rows = [["", *columns], ["---"] * (len(columns) + 1)]
        rows += [[name, *(_cell(row.get(c)) for c in columns)] for name, row in self._runs.items()]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def peak(process: subprocess.Popen) -> float:
    """Wait for a process, and return its peak memory in MB."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / _MAXRSS_A_MB


def _cell(runs: list[tuple[float, float]] | None) -> str:
    if not runs:
        return ""
    times, megabytes = sorted(run[0] for run in runs), max(run[1] for run in runs)
    cell = f"{median(times):.2f} s" if median(times) >= 1 else f"{1000 * median(times):.0f} ms"
    if len(times) >= 20:
        cell += f" (p95 {1000 * times[int(0.95 * len(times))]:.0f})"
    return cell + (f", {megabytes:.0f} MB" if megabytes else "")
