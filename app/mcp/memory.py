"""The tools that store, find and curate memories."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from omni_memory.api.briefs import short_line
from omni_memory.mcp.outline import outline
from omni_memory.mcp.session import NOTHING, Tools
from omni_memory.query.lines import inert, line
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.errors import UsageError

_LIMIT = 10
_Count = Annotated[int, Field(ge=1)]
#: Checkpoints, reminders and task outcomes have tools of their own.
_Kind = Literal[
    "decision",
    "constraint",
    "gotcha",
    "lesson",
    "error_pattern",
    "preference",
    "flow",
    "fact",
    "summary",
]


class MemoryTools(Tools):
    def remember(
        self,
        text: str,
        kind: _Kind = "fact",
        files: Sequence[str] = (),
        symbols: Sequence[str] = (),
        tags: Sequence[str] = (),
        entities: Sequence[str] = (),
        replaces: str = "",
        all_projects: bool = False,
    ) -> str:
        """Store a decision with its reason, a lesson or a stated preference, as one self-contained
        statement. Name the files or symbols it is about, so it is flagged when they change.
        replaces: the id of a memory that this makes outdated.
        """
        memory = self._project.remember(
            text,
            kind=kind,
            files=files,
            symbols=symbols,
            tags=tags,
            entities=entities,
            replaces=replaces or None,
            is_global=all_projects,
        )
        rivals = [short_line(self._project.show(id_)) for id_ in memory.conflicts[:3]]
        advice = ["Use revise to resolve in favour of the right one."] if rivals else []
        return "\n".join([f"Stored {short_line(memory)}", *rivals, *advice])

    def recall(
        self,
        query: str = "",
        mode: Literal["semantic", "phrase", "timeline", "browse"] = "semantic",
        kind: str = "",
        tag: str = "",
        entity: str = "",
        branch: str = "",
        author: str = "",
        chat: str = "",
        since: str = "",
        until: str = "",
        limit: _Count = 0,
    ) -> str:
        """Search the project's memory by topic, identifier or error text, before you choose an
        approach or debug. phrase is an exact substring; timeline and browse need no query.
        Dates are YYYY-MM-DD.
        """
        many = {"kinds": kind, "tags": tag, "entities": entity}
        one = {"branch": branch, "author": author, "chat": chat, "since": since, "until": until}
        filters: dict[str, Any] = {name: [value] for name, value in many.items() if value}
        filters |= {name: value for name, value in one.items() if value}
        if mode == "semantic" and query and not filters and not limit:
            return self._project.inject(query, via="mcp").text or NOTHING
        mode = "browse" if mode == "semantic" and not query else mode
        found = self._project.recall(query, limit or _LIMIT, mode=mode, **filters)
        dated = [f"{m.created_at[:10]} {short_line(m)}" for m in found if mode == "timeline"]
        return self._session.block(found, dated)

    def why(self, target: str) -> str:
        """Explain a file, folder or symbol before you change it: its decisions and gotchas."""
        return self._session.block(self._project.why(target))

    def explore(
        self,
        id: str,
        view: Literal["show", "similar", "traverse", "history"] = "show",
        hops: _Count = 2,
    ) -> str:
        """Show one memory whole with its evidence, or its similar, linked or earlier memories."""
        project = self._project
        match view:
            case "show":
                memory = project.show(id)
                return self._session.block([memory], _in_full(memory))
            case "similar":
                return self._session.block(project.similar(id))
            case "traverse":
                return self._outlined(project.traverse(id, hops=hops))
            case "history":
                return self._session.block(project.history(id))

    def overview(
        self,
        view: Literal[
            "briefing", "timeline", "digest", "conflicts", "reflect", "status"
        ] = "briefing",
        days: _Count = 7,
    ) -> str:
        """Survey memory. briefing: rules, profile, reminders and open work. timeline: recent days.
        digest: the week. reflect: duplicates, contradictions and code with no memory.
        """
        project = self._project
        match view:
            case "briefing":
                briefing = project.welcome()
                return self._session.shown(briefing.memories, briefing.text) or "Nothing yet."
            case "timeline":
                return self._outlined(project.timeline(days=days))
            case "digest":
                return self._outlined(project.digest(days))
            case "conflicts":
                return self._outlined(project.conflicts())
            case "reflect":
                return self._outlined(project.reflect())
            case "status":
                return self._outlined(vars(project.status()) | {"last_build": None})

    def revise(
        self,
        id: str,
        action: Literal[
            "edit", "forget", "restore", "confirm", "resolve", "keep_both", "lock", "unlock", "link"
        ],
        text: str = "",
        other: str = "",
    ) -> str:
        """Change a memory, reversibly. edit: new text. confirm: a stale one still holds.
        resolve: it wins its conflict. keep_both: they do not conflict. lock: a rule that the user
        set. link: to the other id.
        """
        project = self._project
        if (action == "edit") != bool(text) or (action == "link") != bool(other):
            raise UsageError("edit takes text, link takes other, and the rest only the id")
        match action:
            case "edit":
                project.edit(id, text)
            case "link":
                project.link(id, other)
            case "keep_both":
                project.resolve(id, both=True)
            case "restore":
                project.restore(project.show(id).id)
            case _:
                getattr(project, action)(id)
        return short_line(project.show(id))

    def cite(self, ids: Sequence[str]) -> str:
        """Record the memories that you relied on, so that they rank higher."""
        return f"Cited {', '.join(memory.id for memory in self._project.used(*ids))}."

    def maintain(
        self,
        job: Literal["build", "check", "gc", "consolidate", "compact", "validate", "backup"],
    ) -> str:
        """Run upkeep; no memory is deleted. build indexes new commits, check flags stale memories,
        gc quarantines abandoned ones, compact summarises clusters.
        """
        project = self._project
        return self._outlined(
            project.build(download=False) if job == "build" else getattr(project, job)()
        )

    def _outlined(self, result: object) -> str:
        memories, lines = outline(result)
        return self._session.block(memories, lines) if lines else "None."


def _in_full(memory: Memory) -> list[str]:
    made = {"created": memory.created_at, "by": memory.author, "on": memory.branch}
    facts = [" ".join(f"{word} {value}" for word, value in made.items() if value)]
    for source in memory.sources[:5]:
        quote = source.get("quote") or ""
        evidence = "" if quote in memory.text else quote
        facts.append(f"from {source['type']} {source['ref']}: {evidence}")
    lists = {"tags": memory.tags, "entities": memory.entities}
    facts += [f"{name}: {', '.join(values)}" for name, values in lists.items() if values]
    facts += [f"earlier text: {revision['text']}" for revision in memory.revisions[-3:]]
    if memory.change and memory.change["diff"]:
        facts += ["its code changed:", *memory.change["diff"].splitlines()]
    return [line(memory), *(f"  {inert(fact).removesuffix(':')}" for fact in facts)]
