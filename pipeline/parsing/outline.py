"""What parsing makes of one file."""

from hashlib import blake2b
from typing import NamedTuple


class Symbol(NamedTuple):
    """A definition. Overloads and other definitions of one name in a file are one symbol."""

    symbol: str
    kind: str
    line: int
    end_line: int
    #: A hash of the normalised syntax. A class's covers its members; a member's is its own.
    fingerprint: str
    #: The same without the symbol's own name, so that a rename can be recognised.
    body: str
    signature: str
    public: bool


class Comment(NamedTuple):
    line: int
    symbol: str | None
    text: str
    docstring: bool
    code: str | None


class Outline(NamedTuple):
    #: The whole file's normalised syntax or, if it was not parsed, its normalised text.
    fingerprint: str
    #: Why a file in a known language could not be parsed.
    skipped: str | None = None
    symbols: tuple[Symbol, ...] = ()
    comments: tuple[Comment, ...] = ()
    #: `Facts` and `Uses`, as JSON.
    facts: str | None = None
    uses: str | None = None


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


def unify(content: bytes) -> bytes:
    """Drop what depends on the editor that saved a file: a byte order mark and the line ends."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content


def plain_outline(content: bytes, skipped: str | None = None) -> Outline:
    """Outline a file by its text alone."""
    lines = map(bytes.rstrip, unify(content).rstrip().split(b"\n"))
    return Outline(digest(b"\n".join(lines)), skipped)
