"""What a stage is: a function from named Arrow tables to named Arrow tables."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

import pyarrow as pa

from omni_memory.schemas.tables.table import Table
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.state import State


@dataclass(frozen=True)
class Delta:
    """A change to a table: `rows` replace those with the same keys, and the keys in `drop` go."""

    rows: pa.Table
    drop: Collection[str] = ()


#: For each table that a stage changes, all of its rows or a `Delta`.
Outputs = Mapping[Table, pa.Table | Delta]


class Tables(Protocol):
    """The store, as a stage may use it. Table names in SQL mean this worktree's rows."""

    def read(self, table: Table, *columns: str) -> pa.Table: ...

    def sql(self, query: str, params: Sequence[object] = (), **views: pa.Table) -> pa.Table:
        """Run a SELECT. Keyword arguments are Arrow tables that it can name."""

    def rows(self, query: str, params: Sequence[object] = (), **views: pa.Table) -> list[Any]:
        """As `sql`, for tuples."""

    def revision(self, table: Table) -> str | None:
        """Return text that changes whenever the table's rows do."""

    def write(self, outputs: Outputs) -> None:
        """Commit rows at once, so that long work survives an interruption."""

    def released(self) -> AbstractContextManager[None]:
        """Let other jobs have the store during long work, such as a model's."""


@dataclass
class Context:
    """What a running stage is given. It reads its inputs, and its own earlier outputs, in `db`."""

    checkout: Checkout
    state: State
    db: Tables
    #: The job's arguments, such as `download`.
    options: Mapping[str, Any]
    #: Call with the work done and the total.
    progress: Callable[[int, int], None]
    #: Lines for the run report, such as what was skipped and why.
    notes: list[str] = field(default_factory=list)
    #: Set when work is left over: the outputs are kept, and the next job runs the stage again.
    unfinished: bool = False

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.state.settings


@dataclass(frozen=True)
class Stage:
    """A stage runs when its version, an input or something that it watches has changed.

    A new `version` also empties its derived outputs. `watches` names signals of `State`, or
    settings; `probe` returns text that stands for anything else outside the store that it needs.
    """

    name: str
    doc: str
    version: str
    run: Callable[[Context], Outputs]
    inputs: tuple[Table, ...] = ()
    outputs: tuple[Table, ...] = ()
    watches: tuple[str, ...] = ()
    #: Job arguments that make it run when they are newly given.
    options: tuple[str, ...] = ()
    probe: Callable[[Checkout], str] | None = None
