"""How a table of the store is declared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal

import pyarrow as pa

TEXT, INT, FLAG = pa.string(), pa.int64(), pa.bool_()


@dataclass(frozen=True, eq=False)
class Table:
    """A named Arrow schema.

    `key` is the column by which rows are replaced; it need not be unique. The scope is `worktree`
    for derived rows that describe one checkout, `shared` for derived rows keyed by content, and
    `durable` for what git cannot regenerate. Only a durable table's change needs a migration.
    """

    name: str
    scope: Literal["worktree", "shared", "durable"]
    key: str
    doc: str
    schema: pa.Schema

    @cached_property
    def layout(self) -> str:
        """A hash of the schema."""
        return blake2b(
            str([(f.name, f.type) for f in self.schema]).encode(), digest_size=8
        ).hexdigest()

    def of(self, rows: Iterable[Mapping[str, Any]] = ()) -> pa.Table:
        return pa.Table.from_pylist(list(rows), schema=self.schema)

    def of_tuples(self, rows: Sequence[Sequence[Any]]) -> pa.Table:
        """As `of`, for rows in the order of the columns, which is several times faster."""
        if not rows:
            return self.of()
        return pa.table(list(map(list, zip(*rows, strict=True))), schema=self.schema)


def columns(**types: pa.DataType) -> pa.Schema:
    return pa.schema(types.items())


def record(**types: pa.DataType) -> pa.DataType:
    return pa.struct(types.items())


def keys(values: Iterable[str]) -> pa.Table:
    """Make a view of one column, `key`, for a query to select by."""
    return pa.table({"key": pa.array(list(values), TEXT)})
