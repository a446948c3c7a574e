"""How other programs are told to start this one."""

import os
import shlex
import shutil
import sys
import sysconfig

NAME = "omni-memory"


def absolute() -> str:
    """Return this installation's command: a path of one machine, and so not for shared files."""
    folders = (
        os.path.dirname(sys.executable),
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
    )
    found = shutil.which(NAME, path=os.pathsep.join(folders)) or shutil.which(NAME)
    return os.path.abspath(found).replace(os.sep, "/") if found else NAME


def path_fault() -> tuple[str, str] | None:
    """If the bare name in shared files would not be found, say so, and give the mending command."""
    if shutil.which(NAME):
        return None
    folder = os.path.dirname(absolute())
    if sys.platform == "win32":
        mend = f"$env:Path += ';{folder}'"
    else:
        mend = f'export PATH="$PATH":{shlex.quote(folder)}'
    return f"{NAME} is not on PATH, and settings that a team shares call it by that name", mend
