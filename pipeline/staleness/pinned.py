"""An anchor under check, with what old versions of its file say about it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from omni_memory.pipeline.staleness import excerpts, likeness
from omni_memory.pipeline.staleness.codemap import Code
from omni_memory.pipeline.staleness.past import Past
from omni_memory.schemas.index import last_name
from omni_memory.workspace.checkout import Checkout

if TYPE_CHECKING:
    from omni_memory.schemas.memory import Anchor


@dataclass(eq=False)
class Pinned:
    """`exact` allows parsing old files; a mined memory, of which there are thousands, does not."""

    checkout: Checkout
    past: Past
    anchor: "Anchor"
    exact: bool
    #: Its row of `standings` from the last check, if any.
    earlier: dict[str, Any] = field(default_factory=dict)
    #: Where its file is now, where the code itself is now, and why that makes it stale.
    home: str | None = None
    now: Code | None = None
    reason: str | None = None
    unverified: bool = False
    #: The files of other code that it could have been mistaken for.
    rivals: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        anchor = self.anchor
        self.path, self.symbol = anchor["path"], anchor["symbol"]
        self.fingerprint, self.body = anchor.get("fingerprint"), anchor.get("body")
        self.blob, self.commit = anchor.get("blob"), anchor.get("commit")

    @cached_property
    def text(self) -> bytes | None:
        """The code as it was pinned, if git or the store still has it."""
        content = self.past.read(self.blob)
        if content is None:
            return excerpts.kept(self.checkout, self.fingerprint) if self.fingerprint else None
        return likeness.cut(content, self.anchor.get("line"), self.anchor.get("end_line"))

    @cached_property
    def _skeleton(self) -> bytes:
        return likeness.skeleton(self.text or b"")

    def fingerprint_in(self, blob: str, path: str, symbol: str | None) -> str | None:
        outline = self.past.outline(blob, path)
        if outline is None or symbol is None:
            return outline.fingerprint if outline else None
        return next((s.fingerprint for s in outline.symbols if s.symbol == symbol), None)

    def intact_in(self, blob: str, path: str, now: bytes) -> bool:
        """Whether a version of the file has the code as pinned; `now` is what it has become."""
        content, then = self.past.read(blob), self.text
        if content is None:
            return False
        if self.anchor.get("line") and then:
            found = [code for code in (then, now) if likeness.stands_in(code, content)]
            if len(found) == 1 or (found and (then in now or now in then)):
                return max(found, key=len) is then
        if self.exact or then is None:
            whole = None if self.body else self.fingerprint_in(blob, path, None)
            return self.fingerprint in (whole, self.fingerprint_in(blob, path, self.symbol))
        if not self.anchor.get("line"):
            return self._skeleton == self.past.skeleton(blob)
        return self._skeleton in self.past.skeleton(blob)

    def present_in(self, blob: str, path: str) -> bool:
        """Whether a version of the file has the symbol at all."""
        return self.symbol is None or self._defines(blob, path, self.symbol, self.text or b"")

    def opens_in(self, blob: str, now: bytes) -> bool:
        """Whether a version of the file has a definition that opens as this one did, or does."""
        content, name = self.past.read(blob), last_name(self.symbol or "")
        openings = {likeness.heading(code, name) for code in (self.text or now, now) if name}
        return not content or not name or any(likeness.mentions(content, o) for o in openings)

    def predates(self, code: Code, text: bytes) -> bool:
        """Whether other code was already there at pinning, and so is not this code moved."""
        if code.path == self.home and self.past.read(self.blob) is not None:
            blob = self.blob
        elif self.commit and self.past.time(self.commit):
            blob = self.past.blob(self.commit, code.path)
        else:
            return code.symbol != self.symbol and code.path != self.home
        if blob is None or code.symbol is None:
            return blob is not None
        return self._defines(blob, code.path, code.symbol, text)

    def _defines(self, blob: str, path: str, symbol: str, text: bytes) -> bool:
        content = self.past.read(blob) or b""
        if not all(likeness.mentions(content, name.encode()) for name in symbol.split(".")[-2:]):
            return False
        if self.exact and (outline := self.past.outline(blob, path)) and outline.symbols:
            return any(found.symbol == symbol for found in outline.symbols)
        return likeness.mentions(content, likeness.heading(text, last_name(symbol)))
