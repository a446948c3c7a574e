"""Times as memories hold them: UTC text that sorts in order."""

import time

DAY = 86_400


def stamp(seconds: float | None = None) -> str:
    """Write a moment, by default the present one."""
    moment = time.time() if seconds is None else seconds
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def seconds(text: str) -> float:
    """Read an ISO 8601 time, as UTC if it names no zone. Raises `ValueError`."""
    from datetime import UTC, datetime

    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
