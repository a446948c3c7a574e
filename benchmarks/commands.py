"""Every command as a whole process, in an order in which each has something to do."""

import json
import shlex
import sys
import time
from pathlib import Path

from measure import Results
from repositories import Subject
from yardsticks.product import cli, cli_json, commit, git

#: The words before any argument name the row.
REPEATED = """
query {query}
recall {query}
recall --mode=semantic "what goes wrong around {word} and why"
recall --fast {query}
recall --mode=phrase {word}
recall --mode=browse
inject {query}
why {file}
show {id}
list
status
stats
similar {id}
traverse {id}
timeline
digest
usage
history {id}
conflicts
branches
welcome
remember "Queue {n} drains before shutdown."
remember --file {file} "Batch {n} is flushed before a reload."
edit {id} "Ledger {n} closes at midnight."
lock {id}
unlock {id}
link {id} {other}
used {id}
confirm {id}
forget {id}
restore {id}
checkpoint "Rotate keys" --progress "Step {n}"
resume
remind "Check canary {n}" --in 2h
profile set "indentation" "{n} spaces"
profile get "indentation"
profile list
profile delete "indentation"
entity add "service{n}"
entity list
entity show "service{n}"
entity remove "service{n}"
agents
claim {file}
claims
release
task add "Update the docs"
task next
task list
task show {task}
task release {task}
handoff "other" --task {task}
task done {task} --agent other
message send "other" "The file is free."
message inbox --agent other
message list
logs
config
team
"""
ONCE = """
check
check --base "HEAD~3"
build --explain
build --prompt
list --rejected
ingest {notes}
capture --transcript {transcript}
export {export}
share
sync
reflect
consolidate
compact
gc --dry-run
gc
backup
validate
doctor
bind --dry-run "claude-code"
schedule --dry-run
unbind --dry-run
"""


def run(results: Results, subject: Subject, row: str, *arguments: str) -> str:
    return results.time(row, ["omni-memory", *arguments], subject.path)


def time_builds(results: Results, subject: Subject, runs: int) -> None:
    run(results, subject, "`build`, after those", "build")
    for n in range(runs):
        run(results, subject, "`build`, unchanged", "build")
        with (subject.path / subject.files[n]).open("a") as file:
            file.write(f"\n\ndef added_{time.time_ns()}():\n    return {n}\n")
        commit(subject.path, "Add a function")
        run(results, subject, "`build`, one commit", "build")
    git(subject.path, "switch", "-qC", "earlier", "HEAD~1")
    run(results, subject, "`build`, branch switch", "build")
    git(subject.path, "switch", "-q", "-")
    run(results, subject, "`build`, branch switch", "build")


def time_commands(results: Results, subject: Subject, runs: int) -> None:
    for n in range(runs):
        results.time("`python -c pass`", [sys.executable, "-c", "pass"], subject.path)
        _script(results, subject, REPEATED, n)
    _script(results, subject, ONCE, runs)


def _script(results: Results, subject: Subject, script: str, n: int) -> None:
    values = _values(subject, n)
    for line in script.strip().splitlines():
        name = line.partition(" {")[0].partition(' "')[0]
        run(results, subject, f"`{name}`", *(word.format(**values) for word in shlex.split(line)))


def _values(subject: Subject, n: int) -> dict[str, object]:
    stamp, query, file = time.time_ns() % 10**9, subject.sentences[n], subject.files[n]
    one, other = (
        cli_json(subject.path, "remember", f"{what} {stamp} closes nightly.", "--file", file)["id"]
        for what in ("Ledger", "Journal")
    )
    made = json.loads(cli(subject.path, "task", "add", "Rotate keys", "--priority", "9", "--json"))
    return {
        "n": stamp,
        "query": query,
        "word": max(query.split(), key=len),
        "file": file,
        "id": one,
        "other": other,
        "task": made["id"],
        "export": subject.path.with_name("export.jsonl"),
        "notes": _notes(subject),
        "transcript": _transcript(subject, stamp),
    }


def _notes(subject: Subject) -> Path:
    path = subject.path.with_name("notes.md")
    path.write_text("".join(f"## Note\n\n{text}.\n\n" for text in subject.sentences[:50]))
    return path


def _transcript(subject: Subject, stamp: int) -> Path:
    path = subject.path.with_name("chat.jsonl")
    said = [*subject.sentences[:200], f"From now on use pool {stamp}, not the shared one."]
    turn = {"type": "user", "sessionId": f"s{stamp}", "cwd": str(subject.path)}
    turns = (turn | {"message": {"role": "user", "content": text}} for text in said)
    path.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    return path
