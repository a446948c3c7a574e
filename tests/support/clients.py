"""Real clients, run in the test's home against a loopback model, with telemetry and updates off."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.loopback import Call, Model
from support.needs import need

#: Where `.ci/install-clients` puts them.
FOLDER = Path(
    os.environ.get("OMNI_MEMORY_TEST_CLIENTS") or Path(__file__).parents[2] / "build" / "clients"
)
_PASSED = ("PATH", "HOME", "OMNI_MEMORY_HOME", "HF_HOME", "HF_HUB_OFFLINE", "GIT_CONFIG_NOSYSTEM")
_PATIENCE = 240


def actionlint():
    folder = FOLDER / "actionlint" / "bin"
    return need(shutil.which("actionlint") or shutil.which("actionlint", path=folder), "actionlint")


class Client:
    """One client in one worktree. `chat` returns the requests that its model got, as text."""

    name = executable = ""

    def __init__(self, repo, **env):
        self.repo, self.env, self.home = repo, env, Path.home()
        found = [path for path in sorted(FOLDER.glob(self.executable)) if path.is_file()]
        self.program = str(need(found, f"{self.name} (see .ci/install-clients)")[0])

    def chat(self, prompt, *steps, args=(), folder="."):
        with Model(*steps) as model:
            done = self.run(*self.arguments(prompt), *args, model=model, folder=folder)
        assert not model.steps, done.stdout + done.stderr
        return model.requests

    def run(self, *args, model=None, folder="."):
        if model is None:
            with Model() as idle:
                return self.run(*args, model=idle, folder=folder)
        env = {name: os.environ[name] for name in _PASSED} | {
            "DO_NOT_TRACK": "1",
            "LANG": "C.UTF-8",
        }
        env |= {"HTTPS_PROXY": model.url, "HTTP_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
        done = subprocess.run(
            [self.program, *map(str, args)],
            cwd=self.repo.path / folder,
            env=env | self.prepare(model.url) | self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def _configure(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if isinstance(text, str) else json.dumps(text))


class ClaudeCode(Client):
    name, executable = "claude-code", "claude/node_modules/@anthropic-ai/claude-code-*/claude*"

    def prepare(self, url):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            # Otherwise a scripted model can be done before the server has started.
            "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "120000",
        }

    def arguments(self, prompt):
        tools = "Bash Read Edit Write Agent mcp__omni-memory mcp__plugin_omni-memory_omni-memory"
        return ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", tools]

    def read(self, path):
        return Call("Read", {"file_path": str(self.repo.path / path)})

    def edit(self, path, old, new):
        path = str(self.repo.path / path)
        return Call("Edit", {"file_path": path, "old_string": old, "new_string": new})

    def shell(self, command):
        return Call("Bash", {"command": command, "description": "Run it"})

    def recall(self, query):
        tool = "mcp__omni-memory__recall"
        return [Call("ToolSearch", {"query": f"select:{tool}"}), Call(tool, {"query": query})]


class Codex(Client):
    name, executable = "codex", "codex/node_modules/@openai/codex-*/vendor/*/bin/codex"

    def prepare(self, url):
        self._configure(
            ".codex/config.toml",
            f"""
            model = "gpt-5.5"
            model_provider = "mock"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, apps = false }}
            [model_providers.mock]
            name = "mock"
            base_url = "{url}/v1"
            wire_api = "responses"
            env_key = "MOCK_KEY"
            [projects."{self.repo.path}"]
            trust_level = "trusted"
            """,
        )
        return {"MOCK_KEY": "made-up"}

    def arguments(self, prompt):
        # A user approves hooks on a screen, which a test does not have.
        trusting = ["--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        # Otherwise a scripted model is done before the server has started.
        waiting = ["required=true", "startup_timeout_sec=120"]
        bound = (self.repo.path / ".codex/config.toml").exists()
        options = [f"-cmcp_servers.omni-memory.{option}" for option in waiting if bound]
        return ["exec", *trusting, *options, prompt]

    def read(self, path):
        return self.shell(f"sed -n 1,200p {path}")

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return Call("apply_patch", {"input": patch})

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "login": False})

    def recall(self, query):
        return [Call("mcp__omni_memory.recall", {"query": query})]


class Gemini(Client):
    name, executable = "gemini", "gemini/node_modules/.bin/gemini"

    def prepare(self, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"useRipgrep": False},
        }
        self._configure(".gemini/settings.json", settings)
        return {
            "GEMINI_API_KEY": "made-up",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, prompt):
        return ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt]

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it"}
        return Call("replace", {"file_path": path, **change})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def recall(self, query):
        return [Call("mcp_omni-memory_recall", {"query": query})]


class OpenCode(Client):
    name, executable = "opencode", "opencode/node_modules/opencode-*-*/bin/opencode*"

    def prepare(self, url):
        options = {"baseURL": f"{url}/v1", "apiKey": "made-up"}
        mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {"model": "mock/m", "provider": {"mock": mock}, "share": "disabled"}
        self._configure(".config/opencode/opencode.json", settings | {"autoupdate": False})
        off = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_registry": url}

    def arguments(self, prompt):
        return ["run", prompt]

    def read(self, path):
        return Call("read", {"filePath": str(self.repo.path / path)})

    def edit(self, path, old, new):
        path = str(self.repo.path / path)
        return Call("edit", {"filePath": path, "oldString": old, "newString": new})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def recall(self, query):
        return [Call("omni-memory_recall", {"query": query})]


def other(*values):
    """A case that needs a client besides Claude Code, and so belongs to `make test-clients`."""
    return pytest.param(*values, marks=pytest.mark.other_clients)
