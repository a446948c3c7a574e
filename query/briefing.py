"""What an agent is told at the start of a chat, within the budget of one slice."""

from __future__ import annotations

from omni_memory.query.lines import CLOSE, INSTRUCTION, OPEN, inert, line
from omni_memory.query.slices import Slice
from omni_memory.query.verify import verified
from omni_memory.query.where import Where
from omni_memory.workspace import clock, profile
from omni_memory.workspace.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from omni_memory.query.reader import Reader
    from omni_memory.schemas.memory import Memory

    #: Lines that are shown together or not at all, and the memories in them.
    Item = tuple[str, Sequence[Memory]]

#: Each section's heading, and the most characters of one memory's text that it shows.
_RULES = ("Locked rules:", 1000)
_PROFILE = ("The user's profile:", 200)
_REMINDERS = ("Due reminders (`omni-memory remind dismiss ID`):", 200)
_CHECKPOINT = ("Open checkpoint (`omni-memory resume`):", 400)
_CONFLICTS = ("In conflict (`omni-memory resolve ID` keeps that one):", 160)
_RECENT = ("Recent:", 240)

_SAID = ("remembered", "imported", "team", "chat", "llm")
_LASTING = ("decision", "constraint", "gotcha", "lesson", "error_pattern", "fact", "flow")
_OUTCOMES = ("task_completion", "summary")
#: The share of the budget that rules take before every other section has had one line.
_RULES_FIRST = 0.7
_SHORTEST_LINE = 45
_PREFERENCES = Where(kinds=["preference"], origins=_SAID)
_SPARE = 4
_MAX_MARKED = 10
_MAX_CONFLICTS, _MAX_PREFERENCES, _MAX_MINED, _MAX_REMINDERS = 2, 3, 3, 200


def briefing(reader: Reader, *, rules_only: bool = False) -> Slice:
    """Locked rules lead, and only the budget limits them; `max_items` limits the rest."""
    budget, most = reader.settings["budget"], reader.settings["max_items"]
    locked = Where(locked=True)
    groups = {_RULES: [[rule] for rule in reader.find(locked, budget // _SHORTEST_LINE + 1)]}
    if not rules_only:
        groups[_PROFILE] = _each(reader.find(_PREFERENCES, _MAX_PREFERENCES))
        groups[_REMINDERS] = _each(due_reminders(reader)[:most])
        groups[_CHECKPOINT] = _each(reader.find(Where(kinds=["checkpoint"]), 1))
        groups[_CONFLICTS] = _conflicts(reader)
        groups[_RECENT] = _each(_recent(reader, most))
    sections = _items(reader, groups, budget)
    if not rules_only:
        settled = profile.preferences().items()
        lines = [inert(shorten(f"- {key}: {value}", _PROFILE[1])) for key, value in settled]
        sections[_PROFILE[0]][:0] = [(text, ()) for text in lines]
    total = reader.count(locked if rules_only else Where())
    return _fit(sections, total, budget, most)


def due_at(reminder: Memory) -> str:
    """One that was stored with no time is due at once."""
    return str(reminder.metadata.get("due_at") or reminder.created_at)


def due_reminders(reader: Reader) -> list[Memory]:
    now = clock.stamp()[:19]
    reminders = reader.find(Where(kinds=["reminder"]), _MAX_REMINDERS)
    return sorted((memory for memory in reminders if due_at(memory)[:19] <= now), key=due_at)


def _each(memories: Sequence[Memory]) -> list[list[Memory]]:
    return [[memory] for memory in memories]


def _conflicts(reader: Reader) -> list[list[Memory]]:
    """Return pairs that still stand, of which somebody said at least one; the newer first."""
    pairs: list[list[Memory]] = []
    # Stored forms are read, since working out every rival of every one would take a hook's time.
    for memory in reader.find(Where(conflicted=True, origins=_SAID), _MAX_MARKED, stored=True):
        paired = {held.id for pair in pairs for held in pair}
        ids = [] if memory.id in paired else [i for i in memory.conflicts if i not in paired]
        rivals = map(reader.stored, reversed(ids[-2:]))
        if rival := next((r for r in rivals if r and reader.serves(r)), None):
            pair = [memory.replace(conflicts=[rival.id]), rival.replace(conflicts=[memory.id])]
            pairs.append(sorted(pair, key=lambda m: m.created_at, reverse=True))
        if len(pairs) == _MAX_CONFLICTS:
            break
    return pairs


def _recent(reader: Reader, most: int) -> list[Memory]:
    """What was said on this branch leads, then what it inherits, then what its commits say."""
    branch = reader.checkout.head()[0] if reader.checkout else None
    said = Where(kinds=_LASTING, origins=_SAID)
    # A filter that most of a large store meets is slow, and then the newest meet it anyway.
    newest = reader.find(Where(), most + _SPARE)
    inherited = [memory for memory in newest if said.matches(memory)]
    found = [memory for memory in inherited if memory.branch == branch]
    if len(found) < most and branch:
        own = Where(kinds=_LASTING, origins=_SAID, branch=branch)
        own.any_branch = False  # an earlier branch may have had this name
        found = reader.find(own, most)
    found[:0] = [memory for memory in newest if memory.kind in _OUTCOMES][:1]
    if len(found) < most:
        found += inherited if len(inherited) >= most else reader.find(said, most)
        found = list({memory.id: memory for memory in found}.values())
    if len(found) < _MAX_MINED:
        mined = Where(kinds=_LASTING[:3], origins=["mined"], freshness=["fresh", "unanchored"])
        found += reader.find(mined, _MAX_MINED)
    return found


def _items(
    reader: Reader, groups: dict[tuple[str, int], list[list[Memory]]], budget: int
) -> dict[str, list[Item]]:
    """Check the memories against the working tree, and write each in the first place it has."""
    every = {m.id: m for section in groups.values() for group in section for m in group}
    checked = {memory.id: memory for memory in verified(reader, list(every.values()))}
    sections: dict[str, list[Item]] = {}
    for (heading, length), section in groups.items():
        sections[heading] = []
        for group in section:
            if memories := [checked.pop(memory.id) for memory in group if memory.id in checked]:
                room = min(length, max(budget // 2 - _SHORTEST_LINE, _SHORTEST_LINE))
                lines = (line(m.replace(text=shorten(_flat(m), room))) for m in memories)
                sections[heading].append(("\n".join(lines), memories))
    return sections


def _flat(memory: Memory) -> str:
    if memory.kind != "checkpoint":
        return memory.text
    return memory.text.removeprefix("Checkpoint: ").replace("\n", " | ")


def _fit(sections: dict[str, list[Item]], total: int, budget: int, most: int) -> Slice:
    rules, *others = sections
    room = budget - len(_block([], total))
    turns = [(rules, None, room * _RULES_FIRST), *((heading, 1, room) for heading in others)]
    turns += [(heading, None, room) for heading in sections]
    taken: dict[str, set[int]] = {heading: set() for heading in sections}
    used = count = 0
    for heading, end, limit in turns:
        for at, (text, memories) in enumerate(sections[heading][:end]):
            cost = len(text) + 1 + (0 if taken[heading] else len(heading) + 1)
            is_over = heading == _RECENT[0] and count + len(memories) > most
            if at not in taken[heading] and used + cost <= limit and not is_over:
                taken[heading].add(at)
                used, count = used + cost, count + len(memories)
    lines: list[str] = []
    shown: list[Memory] = []
    for heading, items in sections.items():
        kept = [items[at] for at in sorted(taken[heading])]
        lines += [heading, *(text for text, _ in kept)] if kept else []
        shown += [memory for _, memories in kept for memory in memories]
    omitted = max(0, total - len(shown))
    return Slice(_block(lines, omitted) if lines else "", shown, omitted)


def _block(lines: Sequence[str], omitted: int) -> str:
    more = [f'{omitted:,} more left out; ask with `omni-memory inject "TOPIC"`.'] if omitted else []
    return "\n".join([OPEN, INSTRUCTION, *lines, *more, CLOSE])
