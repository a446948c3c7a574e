"""Errors that are shown to the user as one line. Each names its input and, if any, the remedy."""

INTERRUPTED = "omni-memory: interrupted; what was finished is kept"


class OmniError(Exception):
    exit_code = 1


class UsageError(OmniError):
    """The call itself was wrong."""

    exit_code = 2


class NotFound(OmniError):
    """An id, path, symbol or name that does not exist."""


class NotARepository(OmniError):
    pass


class GitError(OmniError):
    pass


class DamagedStore(OmniError):
    """The database cannot be read, and has to be set aside and rebuilt."""


class StoreEmptied(OmniError):
    """Tables were dropped while a job had let go of the store, so the job has to start again."""


def describe(error: OmniError | OSError) -> str:
    """Say in one line what went wrong, whether we noticed it or the system did."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)
