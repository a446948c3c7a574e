"""What `doctor` finds."""

from dataclasses import dataclass
from typing import Literal

REPAIR = "omni-memory validate --repair"


@dataclass
class Check:
    name: str
    #: A warning is something that works less well than it could; a fault does not work.
    status: Literal["ok", "warning", "fault"]
    detail: str
    #: The command that mends it.
    fix: str | None = None


@dataclass
class Health:
    ok: bool
    checks: list[Check]
