"""linkup.md: how the modules depend on each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from omni_memory.pipeline.pages.common import OWN_FILES, SIDE_CODE
from omni_memory.pipeline.stage import Context
from omni_memory.workspace.markdown import code, fenced
from omni_memory.workspace.text import plural

#: The most modules on the page, and the most boxes and arrows in a diagram that can be read.
_MODULES, _BOXES, _ARROWS, _LISTED = 80, 24, 40, 8
_LINKS = f"""
WITH own AS ({OWN_FILES})
SELECT path, to_path, count(*) FROM edges
WHERE NOT guess AND path <> to_path AND path IN (FROM own) AND to_path IN (FROM own)
GROUP BY ALL"""

Links = Mapping[tuple[str, str], int]


def page(ctx: Context) -> Iterator[str]:
    pairs = ctx.db.rows(_LINKS, [SIDE_CODE])
    yield "# Linkup"
    if not pairs:
        yield "No file of this project uses another."
        return
    module = _modules({path for pair in pairs for path in pair[:2]})
    links = Counter[tuple[str, str]]()
    for one, other, count in pairs:
        if module[one] != module[other]:
            links[module[one], module[other]] += count
    yield (
        "An arrow leads from a module to one that it uses, and counts the imports, calls and "
        "subclasses. Tests, examples and scripts are left out."
    )
    yield from _diagram(links)
    sizes = Counter(module.values())
    for name in sorted(sizes, key=lambda name: (-sizes[name], name))[:_MODULES]:
        uses = {other: n for (one, other), n in links.items() if one == name}
        users = {one: n for (one, other), n in links.items() if other == name}
        size = f" ({plural(sizes[name], 'file')})" if name.endswith("/") else ""
        lines = [_listing(*side) for side in (("Uses", uses), ("Used by", users)) if side[1]]
        yield f"## {code(name)}{size}"
        yield "\n".join(lines) or "It stands alone."


def _modules(paths: set[str]) -> dict[str, str]:
    """Give each file a module, by opening the largest folder for as long as the page has room.

    The loose files of an open folder are modules themselves if they fit, and else share one.
    """
    groups, closed = {"": sorted(paths)}, set[str]()
    while folders := [name for name in groups if name not in closed and name not in paths]:
        folder = max(folders, key=lambda name: (len(groups[name]), name))
        room = (_MODULES if len(groups[folder]) * 3 > len(paths) else _BOXES) - len(groups) + 1
        parts: dict[str, list[str]] = defaultdict(list)
        for path in groups[folder]:
            first, slash, _ = path[len(folder) :].partition("/")
            parts[folder + first + slash].append(path)
        if len(parts) > room:
            loose = [path for name in list(parts) if name in paths for path in parts.pop(name)]
            parts |= {folder: loose} if loose else {}
        closed.add(folder)
        if len(parts) <= room or len(groups) == 1:
            del groups[folder]
            groups |= parts
    return {path: name or "./" for name, held in groups.items() for path in held}


def _diagram(links: Links) -> Iterator[str]:
    weight = Counter[str]()
    for pair, count in links.items():
        weight.update(dict.fromkeys(pair, count))
    boxes = set(sorted(weight, key=lambda name: (-weight[name], name))[:_BOXES])
    between = (pair for pair in links if boxes.issuperset(pair))
    arrows = sorted(sorted(between, key=lambda pair: (-links[pair], pair))[:_ARROWS])
    ids = {name: f"m{n}" for n, name in enumerate(sorted({name for a in arrows for name in a}))}
    lines = [f'    {id_}["{_label(name)}"]' for name, id_ in ids.items()]
    lines += [f"    {ids[one]} -->|{links[one, other]}| {ids[other]}" for one, other in arrows]
    if arrows:
        yield fenced("\n".join(["flowchart LR", *lines]), "mermaid")
    if len(arrows) < len(links):
        yield f"The diagram shows the {len(arrows)} strongest of {len(links):,} links."


def _label(name: str) -> str:
    """Mermaid reads `#35;` as a character, and nothing else in the label as syntax."""
    return re.sub(r"[^\w./ -]", lambda match: f"#{ord(match[0])};", name)


def _listing(title: str, counts: Mapping[str, int]) -> str:
    names = sorted(counts, key=lambda name: (-counts[name], name))
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return f"- {title}: {', '.join(f'{code(n)} ({counts[n]})' for n in names[:_LISTED])}{more}"
