"""The user's own folder: global memories, profile, keys, settings and backups."""

import os
import sys


def home() -> str:
    """Return its path. The defaults are platformdirs' own, which is too slow to load in a hook."""
    if chosen := os.environ.get("OMNI_MEMORY_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        base = "~/Library/Application Support"
    else:
        base = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return os.path.join(os.path.expanduser(base), "omni-memory")


def ensure_home() -> str:
    os.makedirs(home(), mode=0o700, exist_ok=True)
    return home()
