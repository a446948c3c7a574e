"""What each view asks of `Project`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from omni_memory.dashboard.markdown import tree
from omni_memory.schemas.memory import FRESHNESS, KINDS, ORIGINS, STATUSES
from omni_memory.workspace.errors import UsageError

if TYPE_CHECKING:
    from omni_memory.project import Project

Params = Mapping[str, str]

_RECENT = 6
_CHOICES = {"kind": KINDS, "freshness": FRESHNESS, "origin": ORIGINS, "status": STATUSES[1:]}
_FILTERS = {"kind": "kinds", "freshness": "freshness", "origin": "origins", "status": "statuses"}


def _pulse(project: Project, _: Params) -> object:
    name, branch = os.path.basename(project.checkout.root), project.checkout.head()[0]
    return {"name": name, "branch": branch, "revision": project.revision()}


def _overview(project: Project, _: Params) -> object:
    return {
        "status": project.status(),
        "usage": project.usage(),
        "queues": project.queue_sizes(),
        "recent": project.list(limit=_RECENT),
    }


def _memories(project: Project, params: Params) -> object:
    return project.page(
        params.get("q", ""),
        offset=_offset(params),
        topic=params.get("topic"),
        branch=params.get("branch"),
        any_branch="status" in params,
        **{field: [params[name]] for name, field in _FILTERS.items() if name in params},
    )


def _review(project: Project, params: Params) -> object:
    queue = params.get("queue", "stale")
    page = project.queue(queue, offset=_offset(params))
    contested = page.memories if queue == "conflicts" else []
    rivals = {memory.id: [project.show(id_) for id_ in memory.conflicts] for memory in contested}
    return vars(page) | {"queue": queue, "sizes": project.queue_sizes(), "rivals": rivals}


def _docs(project: Project, params: Params) -> object:
    documents = project.documents()
    name = params["name"] if params.get("name") in documents else next(iter(documents), None)
    return {"names": list(documents), "name": name, "tree": name and tree(documents[name])}


def _agents(project: Project, _: Params) -> object:
    return {
        "agents": project.agents(),
        "claims": project.claims(),
        "tasks": project.tasks(),
        "messages": project.messages(),
    }


def _offset(params: Params) -> int:
    typed = params.get("offset", "0")
    if not typed.isdecimal() or len(typed) > 7:
        raise UsageError(f"{typed!r} is not the place of a page; choose a view from the menu")
    return int(typed)


VIEWS: dict[str, Callable[[Project, Params], object]] = {
    "pulse": _pulse,
    "choices": lambda project, params: _CHOICES,
    "overview": _overview,
    "memories": _memories,
    "memory": lambda project, params: project.dossier(params.get("id", "")),
    "review": _review,
    "docs": _docs,
    "knowledge": lambda project, params: project.knowledge(params.get("topic")),
    "code": lambda project, params: project.code_graph(
        params.get("path", ""), params.get("symbol")
    ),
    "branches": lambda project, params: project.branches(),
    "agents": _agents,
}
