"""Times as memories hold them: UTC text that sorts in order."""

import time

DAY = 86_400


def stamp(seconds: float | None = None) -> str:
    """Write a moment, by default the present one. Milliseconds keep quick writes in order."""
    whole, millis = divmod(round(1000 * (time.time() if seconds is None else seconds)), 1000)
    fraction = f".{millis:03}" if millis or seconds is None else ""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(whole)) + fraction + "Z"


def seconds(text: str) -> float:
    """Read an ISO 8601 time, as UTC if it names no zone. Raises `ValueError`."""
    from datetime import UTC, datetime

    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
