"""What every part of `Project` starts from."""

import os
from functools import cached_property

from omni_memory.jobs.reading import open_reader
from omni_memory.query.reader import Reader
from omni_memory.query.verify import verified
from omni_memory.schemas.memory import Memory
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import NotARepository, NotFound


class Base:
    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self.path = os.path.abspath(path)

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout(self.path)

    @cached_property
    def _checkout_if_any(self) -> Checkout | None:
        """The checkout, or None outside a repository, where only global memory is at hand."""
        try:
            return self.checkout
        except NotARepository:
            return None

    def _reader(self, *, anywhere: bool = False) -> Reader:
        """Open memory as it stands now. With `anywhere`, that works outside a repository too."""
        return open_reader(self._checkout_if_any if anywhere else self.checkout)

    def show(self, memory_id: str) -> Memory:
        """Return one memory, whatever its status or branch."""
        reader = self._reader(anywhere=True)
        memory = reader.get(memory_id.strip().strip("[]"))
        if memory is None:
            where = f"in {self.checkout.root}"
            raise NotFound(f"no memory {where} has the id {memory_id!r}")
        return verified(reader, [memory])[0]
