"""The Claude Code plugin, installed from this repository's marketplace by the real client."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from omni_memory.clients import catalog, plans
from omni_memory.workspace.checkout import Checkout
from support.clients import ClaudeCode
from support.hooks import settle, wait_for

ROOT = Path(__file__).parents[2]
SHIPPED = ".claude-plugin plugin app jobs pipeline query workspace schemas pyproject.toml README.md"
SAID = "We decided to keep invoices in Postgres, because the auditors need point-in-time restores."
#: What lets uv and pip reach their index, and uv its cache, from the test's home.
INSTALLER = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("UV_", "PIP_", "SSL_CERT_")) or name.endswith("_CA_BUNDLE")
} | {"UV_CACHE_DIR": os.environ.get("UV_CACHE_DIR") or str(Path.home() / ".cache" / "uv")}


@pytest.fixture
def source(tmp_path):
    """This project as a clone has it."""
    folder = tmp_path / "the source"
    folder.mkdir()
    for name in SHIPPED.split():
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def test_the_plugin_and_its_marketplace_are_valid(repo, source):
    for name in ("marketplace.json", "plugin.json"):
        ClaudeCode(repo).run("plugin", "validate", "--strict", source / ".claude-plugin" / name)


def test_the_plugin_has_the_hooks_that_bind_writes_and_our_version(repo):
    parts = plans.hook_parts(Checkout(repo.path), catalog.lookup("claude-code"))
    shipped = json.loads((ROOT / "plugin/hooks.json").read_text())["hooks"]
    version = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"]

    bound = {p.keys[1]: p.value.get("matcher") for p in parts if p.keys[0] == "hooks"}
    assert {event: groups[0].get("matcher") for event, groups in shipped.items()} == bound
    assert f'\nversion = "{version}"\n' in (ROOT / "pyproject.toml").read_text()


def test_the_plugin_installs_itself_and_works(repo, source, home, tmp_path):
    repo.commit("Start", {"tax.py": "RATE = 2\n"})
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "python3").symlink_to(os.path.realpath(sys.executable))
    if uv := shutil.which("uv"):
        (tools / "uv").symlink_to(uv)
    others = [p for p in os.get_exec_path() if not shutil.which("omni-memory", path=p)]
    # The installer has to reach its index, so this client has no loopback proxy.
    proxies = {name: os.environ.get(name, "") for name in ("HTTPS_PROXY", "HTTP_PROXY")}
    alone = ClaudeCode(repo, PATH=os.pathsep.join([str(tools), *others]), **INSTALLER, **proxies)
    alone.run("plugin", "marketplace", "add", source)
    alone.run("plugin", "install", "omni-memory@omni-memory")
    data = home / ".claude/plugins/data/omni-memory-omni-memory"

    alone.chat("Hello")
    wait_for(lambda: not (data / "installing").exists())
    assert (data / "ready").exists(), (data / "install.log").read_text()
    assert not (repo.path / ".git/omni-memory").exists()

    asked, answered = alone.chat("/omni-memory on", alone.shell("omni-memory on"))
    assert "The user's argument is: on" in asked
    assert f'{data}\\" …' in asked
    assert "Memory is on in this repository." in answered

    alone.chat(SAID)
    request = alone.chat("Where were we?")[0]
    assert request.count("auditors need point-in-time restores") == 1
    assert "mcp__plugin_omni-memory_omni-memory__" in request

    repo.project.bind("claude-code")
    request = ClaudeCode(repo).chat("And now?")[0]
    assert request.count("auditors need point-in-time restores") == 1
    assert "mcp__omni-memory__" in request
    assert "mcp__plugin_omni-memory_omni-memory__" not in request
    settle(repo)
    assert repo.project.logs(action="failed") == []

    is_ready = ["sh", source / "plugin/run", data, "is-ready"]
    assert subprocess.run(is_ready).returncode == 0
    (source / ".claude-plugin/plugin.json").touch()
    assert subprocess.run(is_ready).returncode == 1


def test_a_failed_install_is_explained_and_never_fails_a_hook(source, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("sh", "mkdir", "rm", "cp", "sleep", "tail", "nohup"):
        (tools / name).symlink_to(shutil.which(name))

    def run(*args):
        command = [tools / "sh", source / "plugin/run", tmp_path / "data", *args]
        return subprocess.run(command, env={"PATH": str(tools)}, capture_output=True, text=True)

    status, hook = run("status"), run("hook")

    assert status.returncode == 1
    assert "needs uv, or Python 3.11 or later" in status.stderr
    assert (hook.returncode, hook.stdout, hook.stderr) == (0, "", "")
