"""Which memories an event brings up. Each function loads only what its event needs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.hooks.event import Event
    from omni_memory.query.reader import Reader
    from omni_memory.query.slices import Slice
    from omni_memory.schemas.memory import Memory
    from omni_memory.workspace.checkout import Checkout

MAX_REPLAYED = 1_000_000
_BINDING_KINDS = ("decision", "constraint")
_MAX_CANDIDATES = 40
#: Before an id among what a chat has seen: that memory has had its second showing.
_AGAIN = "+"
#: Of a longer prompt, such as one with a pasted log, the two ends say what is wanted.
_MAX_QUERY = 2000


def is_too_slow(checkout: Checkout) -> bool:
    """Whether there is no index and the journal is too long to replay at every tool call."""
    from omni_memory.query.published import Publication
    from omni_memory.workspace.journals import journals

    size = sum(journal.position()[1] for journal in journals(checkout).values())
    return size > MAX_REPLAYED and not Publication(checkout).manifest


def briefing(reader: Reader, event: Event) -> Slice:
    from omni_memory.query.briefing import briefing

    return briefing(reader, rules_only=bool(event.subagent) or event.kind == "subagent")


def for_prompt(reader: Reader, event: Event, just_said: list[str]) -> Slice:
    from omni_memory.hooks.event import ends
    from omni_memory.query.slices import relevant

    return relevant(reader, ends(event.prompt, _MAX_QUERY), exclude=just_said)


def after_tool(reader: Reader, event: Event, paths: list[str], seen: set[str]) -> Slice:
    """Return an error's fixes, the decisions that an edit touched, and the files' memories.

    `seen` gains what is shown. The first two are shown once more even if a read brought them up.
    """
    from omni_memory.query.slices import Slice, compose, relevant

    urgent: list[Memory] = []
    title, most = "Known for this error.", reader.settings["max_items"]
    if event.error:
        from omni_memory.query.errors import known_fixes
        from omni_memory.query.verify import verified

        urgent = verified(reader, known_fixes(reader, event.error))
    elif event.edits and event.kind == "tool":
        urgent = [m for path in paths for m in _touched(reader, path, event.written, most)]
        title = "Your edit changed code that a decision rests on."
    urgent = [memory for memory in urgent if _AGAIN + memory.id not in seen]
    shown = relevant(reader, files=paths, exclude=seen) if paths and len(urgent) < most else Slice()
    if urgent:
        every = {memory.id: memory for memory in [*urgent, *shown.memories]}
        shown = compose(every.values(), reader.settings["budget"], most, title)
    ids = {memory.id for memory in shown.memories}
    seen.update(ids, (_AGAIN + memory.id for memory in urgent if memory.id in ids))
    return shown


def _touched(reader: Reader, path: str, written: str, most: int) -> list[Memory]:
    """Return the newest decisions on the edited code, if that is no longer as it was."""
    from omni_memory.query.verify import verified
    from omni_memory.query.where import Where

    anchored = reader.keyed("place", [path], Where(kinds=_BINDING_KINDS), most + 1)
    on_symbols = len(anchored) > most or any(a["symbol"] for m in anchored for a in m.anchors)
    if on_symbols and (symbols := _edited_symbols(reader, path, written)) is not None:
        from omni_memory.schemas.index import place

        # A class's key also finds the decisions on its other members.
        places = [place(path, symbol) for symbol in symbols]
        nearby = reader.keyed("anchor", places, Where(kinds=_BINDING_KINDS), _MAX_CANDIDATES)
        anchored = [
            memory
            for memory in nearby + anchored
            if any(a["path"] == path and a["symbol"] in (None, *symbols) for a in memory.anchors)
        ]
    return [memory for memory in verified(reader, anchored[:most]) if memory.freshness != "fresh"]


def _edited_symbols(reader: Reader, path: str, written: str) -> set[str] | None:
    """Name the symbols around the text that an edit wrote, or return None if that is unknown.

    A hook cannot parse, and earlier edits have moved the lines. So it walks up from the edit, past
    each line that is indented less, and looks for the index's names on those and the edit's own.
    """
    from omni_memory.workspace.blobs import read_file

    assert reader.checkout
    text = (read_file(reader.checkout, path) or b"").decode(errors="replace").replace("\r\n", "\n")
    definitions = reader.definitions(path=path)
    if not written.strip() or not definitions or text.count(written) != 1:
        return None
    at = text.index(written) + len(written) - len(written.lstrip())
    above = text[: text.find("\n", at) + 1 or None].splitlines()
    around, depth = [written], len(above[-1]) + 1
    for line in reversed(above):
        indent = len(line) - len(line.lstrip())
        if indent < depth and line.strip()[:1] not in "){":
            around.append(line)
            depth = indent
    words = set("".join(c if c.isalnum() or c == "_" else " " for c in " ".join(around)).split())
    return {row["symbol"] for row in definitions if row["symbol"].rpartition(".")[2] in words}
