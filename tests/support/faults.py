"""Real faults for the processes that a test starts."""

import os
from contextlib import contextmanager
from pathlib import Path

#: Root passes every permission check unless it gives up that power.
UNPRIVILEGED = (
    ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if hasattr(os, "geteuid") and os.geteuid() == 0
    else []
)


def full_disk(blocks):
    """Return a prefix for a command that can make no file longer than some blocks of 512 bytes."""
    return ["sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh"]


@contextmanager
def read_only(folder):
    """Keep `UNPRIVILEGED` processes from writing under a folder, as an agent's sandbox does."""
    modes = {}
    for path in [Path(folder), *Path(folder).rglob("*")]:
        if_there(_forbid, path, modes)
    try:
        yield
    finally:
        for path, mode in modes.items():
            if_there(path.chmod, mode)


def _forbid(path, modes):
    modes[path] = path.stat().st_mode
    path.chmod(modes[path] & ~0o222)


def truncate_index(root):
    """Cut every large file of the published index in half."""
    for path in Path(root, ".omni-memory/cache").glob("*/*"):
        if_there(_halve, path)


def _halve(path):
    # As a crash leaves it. Cutting it in place would also kill whoever has it mapped, by SIGBUS.
    if path.is_file() and len(content := path.read_bytes()) > 100:
        draft = path.with_name(".half")
        draft.write_bytes(content[: len(content) // 2])
        draft.replace(path)


def damage(path, rng):
    """Overwrite a stretch of a file, or cut it short."""
    size = path.stat().st_size
    if rng.random() < 0.3:
        os.truncate(path, rng.randrange(size))
        return
    with path.open("r+b") as file:
        file.seek(rng.randrange(size))
        file.write(rng.randbytes(300_000))


def if_there(action, *args):
    """Do something to a file that a running process may just have removed. Says if it was there."""
    try:
        action(*args)
    except FileNotFoundError:
        return False
    return True
