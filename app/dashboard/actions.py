"""What a page can do to a memory, and the steps by which that is undone."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from omni_memory.workspace.errors import NotFound

if TYPE_CHECKING:
    from omni_memory.project import Project


class _Act(BaseModel):
    action: Literal[
        "edit", "lock", "unlock", "confirm", "forget", "restore", "keep", "both", "accept"
    ]
    id: str
    text: str = ""


class _Undo(BaseModel):
    step: str


class Actions:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._steps: dict[str, Callable[[], object]] = {}

    def act(self, body: bytes) -> dict[str, str]:
        """Do what the page asks, and return the name of the step that undoes it."""
        asked, step = _Act.model_validate_json(body), secrets.token_hex(8)
        if asked.action == "accept":
            self._steps[step] = partial(self.project.forget, self.project.accept(asked.id).id)
        else:
            self._steps[step] = self.project.undoable(asked.id, partial(self._change, asked))
        return {"undo": step}

    def undo(self, body: bytes) -> dict[str, str]:
        step = self._steps.pop(_Undo.model_validate_json(body).step, None)
        if step is None:
            raise NotFound("That was already undone.")
        step()
        return {}

    def _change(self, asked: _Act) -> object:
        project = self.project
        changes: dict[str, Callable[[str], object]] = {
            "edit": partial(project.edit, text=asked.text),
            "lock": project.lock,
            "unlock": project.unlock,
            "confirm": project.confirm,
            "forget": project.forget,
            "restore": project.restore,
            "keep": project.resolve,
            "both": partial(project.resolve, both=True),
        }
        return changes[asked.action](asked.id)
