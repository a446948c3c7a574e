"""What passes between a job and its parsing processes."""

import marshal
from typing import IO, Any

#: Exit codes of a worker that spent too long on a file, and of one that had nothing to do.
STALLED, IDLE = 70, 71
#: A batch's limit, for a stall that holds the interpreter's lock, so that no watchdog can run.
WALL_SECONDS = 120


def send(pipe: IO[bytes], message: Any) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Return the next message, or raise `EOFError` if the other side has gone."""
    size = int.from_bytes(pipe.read(4))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return marshal.loads(data)
