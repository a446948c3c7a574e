"""Git hooks, timers and the workflow. The schedulers here are stand-ins on PATH."""

import os
import shutil
import subprocess
import sys

import pytest

from omni_memory.clients import githooks, timers
from omni_memory.workspace.errors import OmniError, UsageError
from support.clients import actionlint
from support.hooks import settle, wait_for
from support.repo import Repo

WORKFLOW = ".github/workflows/omni-memory.yml"
SHELL_HOOK = '#!/bin/sh\necho "$3" > ran\nexit 7\n'
PYTHON_HOOK = f"#!{sys.executable}\nimport sys\nopen('ran', 'w').write(sys.argv[3])\nsys.exit(7)\n"
CRONTAB = """\
if [ "$1" = -l ]; then cat "$HOME/table" 2>/dev/null || { echo "no crontab for me" >&2; exit 1; }
else cat > "$HOME/table"; fi
"""


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if text.startswith("#!") else f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def spy_on_hooks(repo, home, then=""):
    """Have our git hooks call a script that notes each call."""
    calls = home / "calls"
    calls.touch()
    repo.git(
        "config", githooks.COMMAND_KEY, script(home / "a spy", f'echo "$@" >> {calls}\n{then}')
    )
    return lambda: calls.read_text().splitlines()


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """The only folder on PATH, so that no real scheduler can be reached."""
    folder = tmp_path / "tools"
    folder.mkdir()
    for name in ("git", "cat"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def test_a_commit_is_mined_in_the_background(repo, tmp_path):
    repo.commit("Start")
    repo.project.schedule()
    repo.git("worktree", "add", "-q", "-b", "second", tmp_path / "second")
    second = Repo(tmp_path / "second")
    note = "# Totals must round half-even, because the ledger rejects any other rounding."

    second.commit("Add totals", {"tax.py": f"def total(x):\n    {note}\n    return round(x)\n"})

    wait_for(
        lambda: any("half-even" in p.read_text() for p in second.path.glob(".omni-memory/*.md"))
    )
    settle(repo)
    assert repo.project.logs(action="failed") == []


def test_each_of_the_four_asks_and_none_can_slow_or_fail_git(repo, home):
    repo.commit("Start")
    repo.project.schedule()
    gate = home / "gate"
    calls = spy_on_hooks(repo, home, f"echo noise; until [ -e {gate} ]; do sleep 0.1; done; exit 1")
    try:
        repo.git("checkout", "-q", "-b", "side")
        repo.commit("Side")
        repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "Amended")
        repo.git("checkout", "-q", "main")
        assert "noise" not in repo.git("merge", "side")
        wait_for(lambda: calls() == ["hook git"] * 6)
    finally:
        gate.touch()


@pytest.mark.parametrize(
    ("theirs", "folder"),
    [(SHELL_HOOK, ".git/hooks"), (PYTHON_HOOK, ".git/hooks"), (SHELL_HOOK, "our hooks")],
    ids=["shell", "python", "hooksPath"],
)
def test_a_failing_hook_of_the_users_still_runs_and_still_decides(repo, home, theirs, folder):
    repo.commit("Start")
    hook = script(repo.path / folder / "post-checkout", theirs)
    if folder != ".git/hooks":
        repo.git("config", "core.hooksPath", folder)
    names = set(os.listdir(hook.parent))

    repo.project.schedule()
    assert {change.action for change in repo.project.schedule().changes} == {"unchanged"}
    calls = spy_on_hooks(repo, home)
    done = subprocess.run(["git", "checkout", "-q", "-b", "side"], cwd=repo.path)

    assert done.returncode != 0
    assert (repo.path / "ran").read_text().strip() == "1"
    wait_for(lambda: calls() == ["hook git"])
    repo.project.schedule(remove=True)
    assert hook.read_text() == theirs
    assert set(os.listdir(hook.parent)) == names


def test_under_husky_the_line_goes_into_the_users_script(repo, home):
    repo.commit("Start")
    runner = 's="$(dirname "$0")/../$(basename "$0")"; [ -f "$s" ] || exit 0; exec sh -e "$s" "$@"'
    theirs = script(repo.path / ".husky/_/post-checkout", runner).read_text()
    repo.write({".husky/post-checkout": "touch ran\nexit 7\n"})
    repo.git("config", "core.hooksPath", ".husky/_")

    repo.project.schedule()
    calls = spy_on_hooks(repo, home)
    done = subprocess.run(["git", "checkout", "-q", "-b", "side"], cwd=repo.path)

    assert done.returncode != 0
    assert (repo.path / "ran").exists()
    assert (repo.path / ".husky/_/post-checkout").read_text() == theirs
    assert sys.prefix not in (repo.path / ".husky/post-checkout").read_text()
    wait_for(lambda: calls() == ["hook git"])


def test_hooks_that_are_not_ours_to_change_are_left_with_a_note(repo, home):
    repo.write({".git/hooks/post-merge": "#!/bin/sh\nrm -r work\n"})
    assert "post-merge is switched off" in repo.project.schedule().notes[0]
    assert not os.access(repo.path / ".git/hooks/post-merge", os.X_OK)

    repo.git("config", "--global", "core.hooksPath", home / "hooks")
    assert githooks.LINE in repo.project.schedule().notes[0]
    assert not (home / "hooks").exists()


def test_scheduled_hooks_outlast_unbind(repo):
    repo.project.schedule()
    repo.project.bind("zed")
    repo.project.unbind()
    assert githooks.missing(repo.project.checkout) == []


def test_a_timer_is_one_line_of_the_crontab_and_builds(tmp_path, home, tools):
    repo = Repo.create(tmp_path / "my 100% répo")
    script(tools / "crontab", CRONTAB)
    repo.project.schedule(every="2h")
    table = home / "table"
    table.write_text(table.read_text() + "@daily backup\n")

    repo.project.schedule(every="30m")

    theirs, ours = table.read_text().splitlines()
    assert theirs == "@daily backup"
    assert ours.startswith("*/30 * * * * ")
    assert "%" not in ours.replace("\\%", "")
    as_cron_runs_it = ours.split(" ", 5)[5].replace("\\%", "%")
    subprocess.run(as_cron_runs_it, shell=True, env={"HOME": str(home), "PATH": str(tools)})
    settle(repo)
    assert [entry["action"] for entry in repo.project.logs()] == ["built"]

    repo.project.schedule(remove=True)
    assert table.read_text() == "@daily backup\n"
    assert not (repo.path / ".git/hooks/post-commit").exists()


def test_a_crontab_that_cannot_be_read_is_not_replaced(repo, home, tools):
    script(
        tools / "crontab", '[ "$1" = -l ] && echo "I/O error" >&2 && exit 1; cat > "$HOME/table"'
    )
    with pytest.raises(OmniError, match="I/O error"):
        repo.project.schedule(every="30m")
    assert not (home / "table").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
def test_without_cron_the_timer_is_systemds(repo, home, tools):
    script(tools / "systemctl", 'echo "$@" >> "$HOME/calls"')

    repo.project.schedule(every="1h")
    service, timer = sorted((home / ".config/systemd/user").iterdir())
    assert f'"{repo.path}" "hook" "timer"' in service.read_text()
    assert "OnUnitActiveSec=60min" in timer.read_text()
    repo.project.schedule(remove=True)

    switched = (home / "calls").read_text().splitlines()[1:]
    assert switched == [f"--user {verb} --now {timer.name}" for verb in ("enable", "disable")]
    assert not (home / ".config").exists()


@pytest.mark.parametrize("typed", ["", "0m", "7m", "90m", "2d", "30s", "soon", "-5m"])
def test_an_interval_that_no_scheduler_keeps_is_refused(typed):
    with pytest.raises(UsageError, match="divides an hour or a day"):
        timers.minutes(typed)


@pytest.mark.parametrize(
    ("source", "makefile", "expected"),
    [
        (None, "", ["vars.OMNI_MEMORY_SOURCE", "run: omni-memory build"]),
        (
            "git@example.invalid:us/omni.git@v1",
            "memory:\n\tomni-memory build\n",
            ["git+ssh://git@example.invalid/us/omni.git@v1", "run: make memory"],
        ),
    ],
)
def test_the_workflow_passes_actionlint(repo, source, makefile, expected):
    repo.write({"Makefile": makefile.encode()})

    repo.project.schedule(github=True, source=source)

    text = (repo.path / WORKFLOW).read_text()
    assert all(part in text for part in [*expected, "check --base", "actions/cache", "cron:"])
    linter = actionlint()
    env = {"PATH": f"{os.path.dirname(linter)}{os.pathsep}{os.environ['PATH']}"}
    linted = subprocess.run([linter, WORKFLOW], cwd=repo.path, env=env, capture_output=True)
    assert (linted.returncode, linted.stdout) == (0, b"")
    repo.project.schedule(github=True, remove=True)
    assert not (repo.path / ".github").exists()


@pytest.mark.parametrize(
    "source",
    [
        "https://me:pw@example.invalid/x",
        "https://tok3n@example.invalid/x",
        "/src",
        "https://x/${{ y }}",
    ],
)
def test_a_source_that_must_not_be_committed_is_refused(repo, source):
    with pytest.raises(UsageError, match="--source"):
        repo.project.schedule(github=True, source=source)
