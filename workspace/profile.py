"""The user's preferences, which hold in every project. The private ones are elsewhere."""

import os

from omni_memory.workspace.home import home
from omni_memory.workspace.records import Records

FILE, PRIVATE_FILE = "profile", "private-profile.json"


def records() -> Records:
    return Records(os.path.join(home(), FILE))


def private_path() -> str:
    return os.path.join(home(), PRIVATE_FILE)


def preferences() -> dict[str, str]:
    return {key: record["value"] for key, record in sorted(records().read().items())}
