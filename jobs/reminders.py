"""Reminders: memories with a time, which each briefing shows from then until they are dismissed."""

import re
import time
from datetime import datetime, timedelta

from omni_memory.query.briefing import due_at
from omni_memory.query.reader import Reader
from omni_memory.query.where import Where
from omni_memory.schemas import entries
from omni_memory.schemas.memory import Memory
from omni_memory.workspace import clock, journals
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import UsageError
from omni_memory.workspace.text import shorten

_UNITS = {
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": clock.DAY,
    "w wk wks week weeks": 7 * clock.DAY,
    "mo month months": 30 * clock.DAY,
}
_SECONDS = {name: seconds for names, seconds in _UNITS.items() for name in names.split()}
_SPAN = r"(\d{1,9}(?:\.\d{1,9})?) ?([a-z]{1,7})(?:,? and |,? ?)"
_MAX_TYPED = 100
_FURTHEST = 100 * 365 * clock.DAY
_MORNING = 9


def remind(
    checkout: Checkout | None, text: str, delay: str | None, at: str | None, is_global: bool
) -> Memory:
    from omni_memory.jobs.remember import remember

    if (delay is None) == (at is None):
        raise UsageError("say when, with either --in (such as 2h) or --at (such as 14:30)")
    due = time.time() + duration(delay) if delay is not None else moment(at or "")
    details = {"due_at": clock.stamp(int(due))}
    return remember(
        checkout, text, kind="reminder", metadata=details, private=True, is_global=is_global
    )


def pending(reader: Reader) -> list[Memory]:
    return sorted(reader.find(Where(kinds=["reminder"])), key=due_at)


def dismiss(checkout: Checkout | None, reminder: Memory) -> Memory:
    if reminder.kind != "reminder":
        raise UsageError(f"{reminder.id} is a {reminder.kind}, not a reminder")
    entry = entries.verdict("dismissed", reminder, status="expired", status_reason="dismissed")
    journals.record(checkout, [entry], reminder.scope)
    return reminder.replace(**entry["set"])


def duration(typed: str) -> float:
    """Read a span such as `2h`, `1h30m` or `3 days`, as seconds."""
    text = " ".join(typed.lower().split())
    fits = len(text) <= _MAX_TYPED and re.fullmatch(f"(?:{_SPAN})+", text)
    parts = re.findall(_SPAN, text) if fits else []
    if parts and all(unit in _SECONDS for _, unit in parts):
        seconds = sum(float(count) * _SECONDS[unit] for count, unit in parts)
        if seconds <= _FURTHEST:
            return seconds
    raise UsageError(f"cannot read {shorten(typed, 40)!r} as a span; try 45m, 2h or 3 days")


def moment(typed: str) -> float:
    """Read a time on the user's own clock. `14:30` or `friday` is the next such moment."""
    now = datetime.fromtimestamp(time.time())
    text = re.sub(r"(?i)\bnoon\b", "12:00", typed)
    text, tomorrow = re.subn(r"(?i)\btomorrow\b", "", text)
    text, today = re.subn(r"(?i)\btoday\b", "", text)
    day = now.replace(hour=_MORNING, minute=0, second=0, microsecond=0) + timedelta(days=tomorrow)
    try:
        if len(typed) > _MAX_TYPED or re.fullmatch(r"\s*([+-].*|\d{1,7}\s*)", typed):
            raise ValueError(typed)
        due = day if (today or tomorrow) and not text.strip() else _parse(text, day)
        if not (today or tomorrow):
            # Reading it again from a later day moves only a time that leaves its date open.
            later = (_parse(text, day + timedelta(days=days)) for days in (0, 1, 366))
            due = next((when for when in later if when.timestamp() > now.timestamp()), due)
        if 0 < due.timestamp() < now.timestamp() + _FURTHEST:
            return due.timestamp()
        raise ValueError(typed)
    except (ValueError, ArithmeticError, OSError, Warning):
        hint = "try 14:30, tomorrow 9am, friday or 2027-03-01T14:30+01:00"
        raise UsageError(f"cannot read {shorten(typed, 40)!r} as a time; {hint}") from None


def _parse(text: str, default: datetime) -> datetime:
    import warnings

    from dateutil import parser

    with warnings.catch_warnings():
        warnings.simplefilter("error", parser.UnknownTimezoneWarning)
        return parser.parse(text, default=default, dayfirst=bool(re.match(r"\s*\d\d?\.\d", text)))
