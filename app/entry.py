"""The `omni-memory` command. `hook` and `query` run on every prompt, so they go before click."""

import gc
import os
import sys

#: Imports make many objects and no garbage. At Python's default, collecting takes a tenth of a run.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # git, DuckDB and the clients all take paths as UTF-8, whatever the locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    args, path = sys.argv[1:], "."
    if len(args) > 2 and args[0] == "-C":
        path, args = args[1], args[2:]
    if args[:1] == ["hook"] and "--help" not in args:
        from omni_memory.hooks.main import run_hook

        run_hook(path, args[1:])
        return
    try:
        _run_command(path, args)
    except KeyboardInterrupt:  # before click was there to catch it
        from omni_memory.workspace.errors import INTERRUPTED

        sys.exit(INTERRUPTED)


def _run_command(path: str, args: list[str]) -> None:
    if args[:1] == ["query"]:
        from omni_memory.quick import try_query

        try_query(path, args[1:])
    from omni_memory.cli.main import cli

    try:
        cli(prog_name="omni-memory")
    finally:
        gc.freeze()  # nothing is gained by collecting on the way out
