"""The code that a query names or describes, through which it reaches that code's memories."""

from __future__ import annotations

import re

from omni_memory.query.question import Lookup
from omni_memory.query.scoring import frequencies
from omni_memory.query.where import any_key, any_of
from omni_memory.schemas.index import key, owners

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.query.published import Part
    from omni_memory.query.question import Question
    from omni_memory.schemas.memory import Memory

#: The evidence at which a symbol's own words show that the query is about it.
SURE_EVIDENCE = 1.15
NAMED_FILE = 0.5
NAMED_SYMBOL = 0.4
#: What each further matching symbol adds to its file.
NEXT_SYMBOL = 0.3
#: A memory's share of its file's strength when it is about the whole, or about another symbol.
WHOLE_FILE = 0.75
OTHER_SYMBOL = 0.6

_USUAL_LENGTH = 300
_SYMBOLS = 30
_FILES = 6
_NAMES = 16
#: A name with more definitions than this, such as `run` or `__init__.py`, points nowhere.
_AMBIGUOUS = 4


class Reach:
    def __init__(self, question: Question, code: Part | None) -> None:
        #: The strength of each file and symbol, of which the best has 1.
        self.files: dict[str, float] = {}
        self.symbols: dict[tuple[str, str], float] = {}
        #: The places that are surely meant; the symbol is empty for a file.
        self.sure: set[tuple[str, str]] = set()
        self.confidence = 0.0
        if code is None or not question.emphasis:
            return
        self._described(question, code)
        self._named(question.text, code)
        best = sorted(self.files.items(), key=lambda item: (-item[1], item[0]))[:_FILES]
        self.files = {path: strength / best[0][1] for path, strength in best}
        self.confidence = 1.0 if self.sure else self.confidence

    def of(self, memory: Memory) -> tuple[float, str]:
        """Return how strongly a memory is reached, and through which file."""
        best = (0.0, "")
        for anchor in memory.anchors:
            path, symbol = anchor["path"], anchor["symbol"]
            if path in self.files:
                own = max(self.symbols.get((path, name), 0) for name in owners(symbol))
                share = OTHER_SYMBOL + (1 - OTHER_SYMBOL) * own if symbol else WHOLE_FILE
                best = max(best, (self.files[path] * share, path))
        spread = len({anchor["path"] for anchor in memory.anchors}) or 1
        return best[0] / spread**0.25, best[1]

    def surely(self, memory: Memory) -> bool:
        places = ((a["path"], name) for a in memory.anchors for name in owners(a["symbol"]))
        return not self.sure.isdisjoint(places)

    def _described(self, question: Question, code: Part) -> None:
        lookup = Lookup(question, code, loose=False)
        hits = code.hits(any_of(lookup.terms()), _SYMBOLS)
        seen: dict[str, int] = {}
        for score, address in hits:
            record, terms = code.entry(address)
            path, strength = record["path"], score / hits[0][0]
            earlier = seen[path] = seen.get(path, -1) + 1
            self.files[path] = self.files.get(path, 0) + strength * NEXT_SYMBOL**earlier
            self.symbols[path, record["symbol"]] = strength
            if strength > OTHER_SYMBOL:
                counts = frequencies(terms, lookup.forms, len(terms) / _USUAL_LENGTH)
                confidence = lookup.overlap(counts)[1] / SURE_EVIDENCE
                self.confidence = max(self.confidence, confidence)
                if confidence >= 1:
                    self.sure |= {(path, record["symbol"]), (path, "")}

    def _named(self, text: str, code: Part) -> None:
        for path in _files_named(text, code):
            self.files[path] = self.files.get(path, 0) + NAMED_FILE
            self.sure.add((path, ""))
        for name in _identifiers(text):
            found = _definitions(name, code)
            for path, symbol in found:
                self.files[path] = self.files.get(path, 0) + NAMED_SYMBOL / len(found)
                self.symbols[path, symbol] = 1.0
                self.sure |= {(path, symbol), (path, "")}


def _files_named(text: str, code: Part) -> set[str]:
    """Match paths by their ends, as a traceback has them in full and a person only the name."""
    tokens = (token.strip(".") for token in re.findall(r"[\w./-]+", text.replace("\\", "/")))
    named = [token for token in dict.fromkeys(tokens) if "." in token.rpartition("/")[2]]
    found = set()
    for token in sorted(named, key=lambda token: "/" not in token)[: 2 * _NAMES]:
        tails = [token.split("/", n)[-1] for n in range(min(token.count("/"), _NAMES) + 1)]
        paths = [record["path"] for record in code.records(key("file", tail) for tail in tails)]
        if not paths:
            alike = (r["path"] for r in code.records([key("base", tails[-1])], 2 * _SYMBOLS))
            paths = [path for path in alike if path.endswith(f"/{token}")]
        found |= set(paths if len(paths) <= _AMBIGUOUS else ())
    return found


def _identifiers(text: str) -> list[str]:
    """Return the words written as code is: `a_b`, `aB`, `a.b`, `a()`, quoted, or in a frame."""
    found = []
    for before, name, after in re.findall(r"(`|, in |)([\w.]+)(\(?)", text):
        name = name.strip(".")
        if len(name) > 2 and (before or after or "_" in name or "." in name or _humped(name)):
            found.append(name)
    return list(dict.fromkeys(found))[-_NAMES:]


def _humped(word: str) -> bool:
    return not (word.isupper() or word[1:].islower() or word.isdigit())


def _definitions(name: str, code: Part) -> list[tuple[str, str]]:
    *qualifiers, last = name.split(".")
    query = any_key(code.schema, [key("name", last)])
    if code.count(query) > (_SYMBOLS if qualifiers else _AMBIGUOUS):
        return []
    found = [(r["path"], r["symbol"]) for r in code.records([key("name", last)])]
    if qualifiers:
        exact = [place for place in found if qualifiers[-1] in place[1].split(".")]
        found = exact or found
    return found if len(found) <= _AMBIGUOUS else []
