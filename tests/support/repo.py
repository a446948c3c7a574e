"""A real git repository to test in."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from omni_memory import Project

COMMAND = str(Path(sys.executable).with_name("omni-memory"))


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path):
        repo = cls(path)
        repo.path.mkdir(parents=True, exist_ok=True)
        repo.git("init", "-q", "-b", "main")
        return repo

    @property
    def project(self):
        return Project(self.path)

    def git(self, *args, env=None):
        done = subprocess.run(
            ["git", *map(str, args)],
            cwd=self.path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write each path's text or bytes, or delete the path for None."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())

    def commit(self, message="Change", files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *args, stdin="", code=0):
        """Run the installed command, and check its exit code."""
        done = subprocess.run(
            [COMMAND, *map(str, args)], cwd=self.path, input=stdin, capture_output=True, text=True
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)


def files_holding(needle, *folders):
    """Return the files under these folders whose bytes hold the text."""
    paths = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return [path for path in paths if needle.encode() in path.read_bytes()]
