"""Time every command, hook, MCP tool and dashboard request, and run the quality yardsticks."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import commands
import interfaces
from measure import Results
from peers import time_peers
from repositories import Subject, copy, generate

#: Generated repositories, by their files and commits.
GENERATED = {"small": (60, 300), "medium": (2_000, 20_000), "large": (20_000, 200_000)}


def time_repository(results: Results, name: str, folder: Path, options: argparse.Namespace) -> None:
    path, label = folder / "repo", Path(name).name
    generate(path, *GENERATED[name]) if name in GENERATED else copy(Path(name), path)
    subject, results.column = Subject.at(path), f"{label}, {options.memories[0]:,}"
    if options.peers:
        time_peers(results, path)
    commands.run(results, subject, "`map`, cold", "map")
    shutil.rmtree(path / ".git/omni-memory")
    print(commands.run(results, subject, "`build`, cold", "build"), file=sys.stderr)
    for held, wanted in zip([0, *options.memories], options.memories, strict=False):
        results.column = f"{label}, {wanted:,}"
        subject.write_memories(folder / "memories.jsonl", held, wanted)
        commands.run(results, subject, "`import` of the memories", "import", "../memories.jsonl")
        commands.time_builds(results, subject, options.runs)
        interfaces.time_hooks(results, subject)
        commands.time_commands(results, subject, options.runs)
        interfaces.time_mcp(results, subject, options.runs)
        interfaces.time_dashboard(results, subject, options.runs)


def run_yardsticks(data: Path, repositories: list[str]) -> None:
    real = [Path(name).resolve() for name in repositories if name not in GENERATED]
    sets = ("changelog", "locomo", "longmemeval")
    runs = [["decisions", data / "decisions.jsonl.gz", data / "decoys.jsonl.gz"]]
    runs += [["retrieval", data / f"{name}.jsonl.gz"] for name in sets]
    runs += [["staleness", path, "200"] for path in real]
    runs += [["localise", data / "sympy-issues.jsonl.gz", p] for p in real if "sympy" in p.name]
    for name, *arguments in runs:
        print(name, Path(arguments[0]).name, end=": ", flush=True)
        script = Path(__file__).with_name("yardsticks") / f"{name}.py"
        subprocess.run([sys.executable, script, *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = f"clones of Python projects, or {', '.join(GENERATED)}, which are generated"
    parser.add_argument("repositories", nargs="*", default=["small"], help=known)
    parser.add_argument("--memories", type=int, nargs="+", default=[1000], help="rising counts")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peers", action="store_true", help="also time the peers on PATH")
    parser.add_argument("--data", type=Path, help="the folder of the yardsticks' data")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave the stores")
    options, results = parser.parse_args(), Results()
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.repositories:
            folder = Path(options.keep or scratch, Path(name).name).resolve()
            folder.mkdir(parents=True)
            os.environ["OMNI_MEMORY_HOME"] = str(folder / "home")
            time_repository(results, name, folder, options)
    print(results.table(), flush=True)
    if options.data:
        run_yardsticks(options.data.resolve(), options.repositories)


if __name__ == "__main__":
    main()
