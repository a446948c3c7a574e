"""The dashboard as a real process, and a real Chromium to look at it."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.repo import COMMAND

AXE = Path(__file__).parents[2] / "build/axe/node_modules/axe-core/axe.min.js"
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=_QUIET)


@contextmanager
def dashboard(path, command=COMMAND):
    """Run `ui` there, and give its address."""
    arguments = [command, "-C", path, "ui", "--port", "0", "--no-open"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
