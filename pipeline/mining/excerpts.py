"""The parts of a file around some lines, so that its old versions need not be parsed whole.

A symbol's fingerprint depends only on its own text, so it is the same in an excerpt that holds
all of it. Files are cut only where their layout shows the end of a definition.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable

#: Offsets of a part's first byte and of the byte after its last.
Span = tuple[int, int]

#: Text shorter than this is not worth cutting.
SMALL = 1500

_NAME_PART = re.compile(rb"[\w.]")
_INDENTED = (".py", ".pyi")
_BRACED = r"\.([cm]?[jt]sx?|go|rs|[ch]|java|kt|php|swift)$"
_WRAPPED = rb"\n(?:export |declare )?(?:namespace [^\n;]*|module [^\n;]*|extern \"C\" *\{)\r?\n"
_CLASS = rb"(?m)^(?:\w+ ){0,3}(?:class|impl)\b[^\n]*\n(?:[^\n]*\n){0,20}?([ \t]+)[^\s*]"


class Source:
    """One version of a file."""

    def __init__(self, path: str, content: bytes) -> None:
        self.content = content
        self.whole = [(0, len(content))]
        self._indented = path.endswith(_INDENTED)
        quotes = (b'"""', b"'''") if self._indented else (b"`",)
        self._quotes = [[m.start() for m in re.finditer(quote, content)] for quote in quotes]
        cuttable = self._indented or (re.search(_BRACED, path) and not re.search(_WRAPPED, content))
        self._cuts = self._find_cuts(b"", self.whole[0]) if cuttable else [0, len(content)]

    def plus(self, spans: list[Span], offsets: Iterable[int], *, members: bool) -> list[Span]:
        """Add the definitions at these offsets. With `members`, only those of a class."""
        by_part: dict[Span, list[int]] = {}
        part = 0, 0
        for offset in offsets:
            part = part if part[0] <= offset < part[1] else self._part(self._cuts, offset)
            by_part.setdefault(part, []).append(offset)
        more = (self._members(part, own) if members else [part] for part, own in by_part.items())
        return _merged([*spans, *(span for own in more for span in own)])

    def text(self, spans: list[Span]) -> bytes:
        """Return these parts, each on the lines that it had."""
        pieces, position = [], 0
        for start, end in spans:
            pieces += [b"\n" * self.content.count(b"\n", position, start), self.content[start:end]]
            position = end
        return b"".join(pieces)

    def namesakes(self, symbol: str, at: int) -> list[int]:
        """Return where else the symbol at this offset may be defined, as an overload is."""
        outer, _, name = (part.encode() for part in symbol.rpartition("."))
        indent = self.content[at : at + 200].removesuffix(self.content[at : at + 200].lstrip())
        found, position = [], -1
        while (position := self.content.find(name, position + 1)) >= 0:
            start = self.content.rfind(b"\n", 0, position) + 1
            before, end = self.content[start:position], position + len(name)
            defines = before.removesuffix(before.lstrip()) == indent and b"=" not in before
            if defines and not _NAME_PART.search(before[-1:] + self.content[end : end + 1]):
                part = self._part(self._cuts, start)
                found += [start] * (self.content.find(outer.partition(b".")[0], *part) >= 0)
        return found

    def _members(self, part: Span, offsets: list[int]) -> list[Span]:
        start, end = part
        header = end - start > SMALL and re.compile(_CLASS).search(self.content, start, end)
        if not header:
            return [part]
        cuts = self._find_cuts(header[1], (header.end(), end))
        pieces = {bisect_right(cuts, offset): offset for offset in offsets}
        spans = [self._part(cuts, offset) for offset in pieces.values()]
        closing = [] if self._indented else [self._part(cuts, end - 1)]
        return [(start, self._part(cuts, header.end())[1]), *spans, *closing]

    def _find_cuts(self, indent: bytes, span: Span) -> list[int]:
        if self._indented:
            pattern = rb"\n\r?\n(?=%s(?:def |class |async def |@))" % indent
        else:
            pattern = rb"\n%s\}[);]*\r?\n(?=\r?\n)" % indent
        found = re.compile(pattern).finditer(self.content, *span)
        return [span[0], *(match.end() for match in found), span[1]]

    def _part(self, cuts: list[int], offset: int) -> Span:
        """Return the span between the cuts around an offset, passing over those inside a string."""
        last = min(max(bisect_right(cuts, offset), 1), len(cuts) - 1)
        first = last - 1
        while first > 0 and self._quoted(cuts[first]):
            first -= 1
        while last < len(cuts) - 1 and self._quoted(cuts[last]):
            last += 1
        return cuts[first], cuts[last]

    def _quoted(self, offset: int) -> bool:
        return any(bisect_right(places, offset) % 2 for places in self._quotes)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
