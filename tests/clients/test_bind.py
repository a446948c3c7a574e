"""bind and unbind, for every client."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from omni_memory.clients import catalog, jsonc
from omni_memory.workspace.errors import UsageError
from support.hooks import payload, settle
from support.repo import COMMAND, Repo, files_holding

CLIENTS = list(catalog.clients())
BLOCK = "This repository keeps its decisions"
THEIR_SETTINGS = """\
{
    // Our linter.
    "hooks": {
        "SessionStart": [
            {"hooks": [{"type": "command", "command": "other-tool start"}]} /* keep */
        ],
        "Stop": []
    },
    "mcpServers": {"other": {"command": "other-tool"}},
    "unknownKey": "é"
}
"""


def snapshot(*folders):
    """Every file's bytes and mode, and every folder, less the store and git's objects."""
    paths = (path for folder in folders for path in Path(folder).rglob("*"))
    return {
        path: path.is_file() and (path.read_bytes(), path.stat().st_mode)
        for path in paths
        if "omni-memory" not in path.parts[:-1] and path.name != "omni-memory"
    }


def read(repo, name):
    return (repo.path / name).read_text()


def test_there_are_twelve_clients_and_the_help_names_them(repo):
    said = " ".join(repo.run("bind", "--help").stdout.split())
    assert len(CLIENTS) == 12
    assert ", ".join(CLIENTS) in said


@pytest.mark.parametrize("client", CLIENTS)
def test_binding_is_idempotent_and_unbinding_leaves_no_trace(repo, home, client):
    repo.commit("Start", {"AGENTS.md": "# Rules\r\n\r\nBe brief."})
    before = snapshot(repo.path, home)

    planned = repo.project.bind(client, dry_run=True)
    assert snapshot(repo.path, home) == before
    assert not (repo.path / ".git/omni-memory").exists()
    done = repo.project.bind(client)
    assert done.changes == planned.changes
    assert done.faults == []
    assert {change.action for change in repo.project.bind(client).changes} == {"unchanged"}

    assert repo.project.unbind().clients == [client]
    assert snapshot(repo.path, home) == before


def test_no_file_that_git_would_add_holds_a_path_of_this_machine(repo, tmp_path):
    repo.project.bind(*CLIENTS)
    repo.git("add", "-A")

    shared = repo.git("ls-files").splitlines()
    text = "".join(read(repo, name) for name in shared)
    assert {".mcp.json", ".codex/hooks.json", ".cursor/mcp.json", "opencode.json"} < set(shared)
    assert str(tmp_path) not in text
    assert str(Path(sys.executable).parent) not in text


def test_a_private_file_that_somebody_committed_gets_no_path_either(repo):
    repo.commit("Share", {".claude/settings.local.json": "{}\n"})
    repo.project.bind("claude-code")
    assert '"omni-memory hook claude-code"' in read(repo, ".claude/settings.local.json")


@pytest.mark.parametrize(
    ("client", "name"),
    [("claude-code", ".claude/settings.local.json"), ("gemini", ".gemini/settings.json")],
)
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_other_hooks_comments_and_unknown_keys_stay(repo, client, name, save):
    theirs = save(THEIR_SETTINGS).encode()
    repo.write({name: theirs})

    repo.project.bind(client)
    notes = repo.project.bind(client).notes

    text = (repo.path / name).read_text("utf-8-sig")
    started = [group["hooks"][0]["command"] for group in jsonc.get(text, ["hooks", "SessionStart"])]
    assert [command.rpartition("/")[2] for command in started] == [
        "other-tool start",
        f"omni-memory hook {client}",
    ]
    assert "// Our linter." in text
    assert any("not strict JSON" in note for note in notes) == (client == "claude-code")
    repo.project.unbind(client)
    assert (repo.path / name).read_bytes() == theirs


def test_what_the_user_adds_after_binding_outlasts_it(repo):
    repo.project.bind("gemini")
    settings = json.loads(read(repo, ".gemini/settings.json"))
    settings["hooks"]["SessionStart"][0]["hooks"].append({"command": "mine"})
    settings["mcpServers"]["omni-memory"]["env"] = {"A": "1"}
    repo.write({".gemini/settings.json": json.dumps(settings)})

    repo.project.bind("gemini")
    assert read(repo, ".gemini/settings.json").count('"A": "1"') == 1
    repo.project.unbind("gemini")

    left = json.loads(read(repo, ".gemini/settings.json"))
    assert left == {"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}}


@pytest.mark.parametrize(
    "theirs",
    [
        '# Mine\nmodel = "x"  # why',
        '[mcp_servers.other]\ncommand = "other"\n\n# Next\n[tui]\ntheme = "dark"\n',
        '[mcp_servers]\r\nother = { command = "other" }\r\n',
        'mcp_servers = { other = { command = "other" } }\n',
    ],
)
def test_toml_settings_keep_their_comments_and_servers(repo, theirs):
    repo.write({".codex/config.toml": theirs.encode()})

    repo.project.bind("codex")
    servers = tomllib.loads(read(repo, ".codex/config.toml"))["mcp_servers"]
    assert servers["omni-memory"] == {"command": "omni-memory", "args": ["mcp"]}
    assert ("other" in servers) == ("other" in theirs)

    repo.project.unbind("codex")
    assert (repo.path / ".codex/config.toml").read_bytes() == theirs.encode()


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b'{"mcpServers": {', "ends early"),
        (b'{"mcpServers": []}', "mcpServers must be an object"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(repo, content, why):
    repo.write({".cursor/mcp.json": content})

    (fault,) = repo.project.bind("cursor").faults

    assert fault.startswith(".cursor/mcp.json was left alone") and why in fault
    assert (repo.path / ".cursor/mcp.json").read_bytes() == content
    assert (repo.path / ".cursor/hooks.json").exists()


def test_a_link_that_a_clone_ships_steers_no_write(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.path / ".cursor").symlink_to(tmp_path / "outside")
    (repo.path / "AGENTS.md").symlink_to(".git/description")

    faults = repo.json("bind", "cursor", code=1)["faults"]

    assert len(faults) == 3
    assert list((tmp_path / "outside").iterdir()) == []
    assert BLOCK not in read(repo, ".git/description")


@pytest.mark.parametrize(
    ("client", "files", "name", "expected"),
    [
        ("claude-code", {"CLAUDE.local.md": "Mine"}, "CLAUDE.md", "\n@AGENTS.md\n"),
        ("claude-code", {".claude/CLAUDE.md": "Mine"}, ".claude/CLAUDE.md", "\n@../AGENTS.md\n"),
        ("gemini", {}, "GEMINI.md", "\n@AGENTS.md\n"),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": "AI.md"}}'}, "AI.md", "@AG"),
        ("zed", {".cursorrules": "Mine\n"}, ".cursorrules", BLOCK),
        ("codex", {"AGENTS.override.md": "Mine\n"}, "AGENTS.override.md", BLOCK),
    ],
)
def test_the_block_is_where_the_client_reads(repo, client, files, name, expected):
    repo.write(files)
    before = snapshot(repo.path)

    repo.project.bind(client)
    assert expected in read(repo, name)
    assert read(repo, "AGENTS.md").count(BLOCK) == 1

    repo.project.unbind(client)
    assert snapshot(repo.path) == before


def test_rules_that_already_lead_to_the_block_are_not_touched(repo):
    repo.write({"GEMINI.md": "See @./AGENTS.md\n", "AGENTS.md": "Mine\n"})
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")

    repo.project.bind("claude-code", "gemini", "zed")
    repo.project.unbind("claude-code")

    assert read(repo, "GEMINI.md") == "See @./AGENTS.md\n"
    assert (repo.path / "CLAUDE.md").is_symlink()
    assert read(repo, "AGENTS.md").count(BLOCK) == 1
    assert (repo.path / ".git/hooks/post-commit").exists()


def test_in_long_rules_the_block_comes_before_the_part_that_codex_cuts(repo):
    long = "A rule.\n" * 5000
    repo.write({"AGENTS.md": long})
    repo.project.bind("codex")
    assert BLOCK in read(repo, "AGENTS.md")[:1000]
    repo.project.unbind()
    assert read(repo, "AGENTS.md") == long


def test_a_client_with_no_project_settings_gets_one_server_for_each_repository(
    repo, tmp_path, home
):
    second = Repo.create(tmp_path / "other" / "repo")
    repo.project.bind("windsurf")
    second.project.bind("windsurf")
    repo.project.unbind()

    servers = json.loads((home / ".codeium/windsurf/mcp_config.json").read_text())["mcpServers"]
    assert list(servers.values()) == [{"command": COMMAND, "args": ["-C", str(second.path), "mcp"]}]


def test_a_hook_of_the_users_that_cannot_be_shared_is_kept(repo):
    repo.write({".clinerules/hooks/TaskStart": "#!/bin/sh\necho mine\n"})
    (fault,) = repo.project.bind("cline").faults
    assert "TaskStart was left alone" in fault
    assert read(repo, ".clinerules/hooks/TaskStart") == "#!/bin/sh\necho mine\n"


def test_clients_are_detected_or_named_in_any_of_the_spellings(repo, home, monkeypatch):
    monkeypatch.setattr(
        catalog.shutil, "which", lambda name, path=None: name == "opencode" and name
    )
    assert repo.project.bind(dry_run=True).clients == ["opencode"]
    (home / ".codex").mkdir()
    repo.write({".cursorrules": "Mine"})
    assert repo.project.bind(dry_run=True).clients == ["codex", "cursor", "opencode"]

    assert repo.json("install", "--platform", "Gemini CLI")["clients"] == ["gemini"]
    assert repo.json("setup", "claude", "--dry-run")["clients"] == ["claude-code"]
    with pytest.raises(UsageError, match="choose from claude-code"):
        repo.project.bind("emacs")


def test_codex_in_a_linked_worktree_gets_its_hooks_in_the_main_one(repo, tmp_path):
    repo.commit("Start")
    repo.git("worktree", "add", "-q", "-b", "second", tmp_path / "second")
    second = Repo(tmp_path / "second")

    second.project.bind("codex")
    assert "hook codex" in read(repo, ".codex/hooks.json")
    second.project.unbind()
    assert repo.git("status", "--porcelain") == second.git("status", "--porcelain") == ""


def test_spaces_and_accents_work_in_an_ascii_locale(tmp_path, home):
    repo, tools = Repo.create(tmp_path / "mön dépôt"), tmp_path / "l'outil é"
    tools.mkdir()
    (tools / "omni-memory").symlink_to(COMMAND)
    repo.project.remember("Prices are in € and never in floats.", lock=True)
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    as_installed = (
        "import os, sys\n"
        "if sys.flags.utf8_mode: sys.executable = os.environ['AS']\n"
        "import omni_memory.__main__"
    )

    def run(command, **options):
        env = plain | {"AS": str(tools / "python")}
        return subprocess.run(command, cwd=repo.path, env=env, capture_output=True, **options)

    bound = run([sys.executable, "-c", as_installed, "bind", "claude-code", "claude-desktop"])
    assert bound.returncode == 0, bound.stderr
    hooks = json.loads(read(repo, ".claude/settings.local.json"))["hooks"]
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps(payload(repo, "SessionStart"), ensure_ascii=False).encode()
    fired = run(command, shell=True, input=event)

    assert "outil é" in command
    assert "€" in json.loads(fired.stdout)["hookSpecificOutput"]["additionalContext"]
    assert [path.name for path in files_holding("mön dépôt", home)] == [
        "claude_desktop_config.json"
    ]
    settle(repo)
    assert repo.project.logs(action="failed") == []
