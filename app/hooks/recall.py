"""Which memories an event brings up. Each function loads only what its event needs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from omni_memory.hooks.event import Event
    from omni_memory.query.reader import Reader
    from omni_memory.query.slices import Slice
    from omni_memory.schemas.memory import Memory

_BINDING_KINDS = ("decision", "constraint")
_MAX_CANDIDATES = 40
#: Of a longer prompt, such as one with a pasted log, the two ends say what is wanted.
_MAX_QUERY = 2000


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
    from omni_memory.query.slices import compose, for_file

    urgent: list[Memory] = []
    if event.error:
        from omni_memory.query.errors import known_fixes

        urgent, title = known_fixes(reader, event.error), "Known for this error."
    elif event.edits and event.kind == "tool":
        urgent = [m for path in paths for m in _touched(reader, path, event.written)]
        title = "Your edit changed code that a decision rests on."
    urgent = [memory for memory in urgent if "!" + memory.id not in seen]
    files = [found for path in paths if (found := for_file(reader, path, seen)).text]
    if len(files) == 1 and not urgent:
        shown = files[0]
    else:
        every = {m.id: m for m in [*urgent, *(m for found in files for m in found.memories)]}
        budget, most = reader.settings["budget"], reader.settings["max_items"]
        shown = compose(every.values(), budget, most, title if urgent else "")
    ids = {memory.id for memory in shown.memories}
    seen.update(ids, ("!" + memory.id for memory in urgent if memory.id in ids))
    return shown


def _touched(reader: Reader, path: str, written: str) -> list[Memory]:
    """Return the decisions whose code in this file is no longer as it was."""
    from omni_memory.query.verify import verified
    from omni_memory.query.where import Where

    anchored = reader.keyed("place", [path], Where(kinds=_BINDING_KINDS), _MAX_CANDIDATES)
    changed = [memory for memory in verified(reader, anchored) if memory.freshness != "fresh"]
    if not changed or (symbols := _edited_symbols(reader, path, written)) is None:
        return changed
    return [
        memory
        for memory in changed
        if any(a["path"] == path and a["symbol"] in (None, *symbols) for a in memory.anchors)
    ]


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
