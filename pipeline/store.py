"""Declared tables in the DuckDB file. Each worktree has a schema; what they share is in `main`."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from hashlib import blake2b
from typing import Any, Self

import duckdb
import pyarrow as pa

from omni_memory.pipeline import database
from omni_memory.pipeline.stage import Delta, Outputs
from omni_memory.schemas.tables.table import TEXT, Table
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import StoreEmptied
from omni_memory.workspace.locks import Busy, Lock

Fingerprint = dict[str, str | None]


@dataclass(frozen=True)
class _Listing:
    """What the store knows of a table. The revision changes whenever its rows do."""

    home: str
    name: str
    scope: str
    layout: str
    version: str | None = None
    revision: str = ""


class Store:
    """Use as `with Store(checkout) as db:`, which holds the one lock that all jobs take.

    If another job has it, this calls `waiting` and waits or, without `wait`, raises `Busy`.
    """

    def __init__(
        self, checkout: Checkout, *, wait: bool = True, waiting: Callable[[], None] | None = None
    ) -> None:
        self.checkout, self.path = checkout, checkout.in_store("memory.duckdb")
        self._wait, self._waiting = wait, waiting
        self._lock = Lock(checkout.in_store("memory.lock"))
        self._home = _schema_of(checkout.worktree)
        self._open: database.Connection | None = None

    def __enter__(self) -> Self:
        self.checkout.prepare()
        if not self._lock.acquire(0):
            if not self._wait:
                raise Busy("another omni-memory job is running")
            if self._waiting:
                self._waiting()
            self._lock.acquire()
        try:
            self._connect()
        except BaseException as error:
            self.__exit__(type(error), error)
            raise
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object = None) -> None:
        try:
            self.close()
        finally:
            self._lock.release()
        if isinstance(error, duckdb.Error):
            if (meaning := database.explain(error, self.path)) is not error:
                raise meaning from error
        elif isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            raise KeyboardInterrupt from error

    @contextmanager
    def released(self) -> Iterator[None]:
        held = set(self._listings)
        self.__exit__(None, None)
        yield
        self._wait = True
        self.__enter__()
        if any(home in ("main", self._home) for home, _ in held - self._listings.keys()):
            raise StoreEmptied("the store was flushed or repaired meanwhile; try again")

    def read(self, table: Table, *columns: str) -> pa.Table:
        self.ensure(table)
        names = ", ".join(f'"{name}"' for name in columns or table.schema.names)
        return self.sql(f"SELECT {names} FROM {self._name(table)}")

    def sql(self, query: str, params: Sequence[object] = (), **views: pa.Table) -> pa.Table:
        with self._viewing(views):
            return self._connection.sql(query, params=list(params) or None).to_arrow_table()

    def rows(self, query: str, params: Sequence[object] = (), **views: pa.Table) -> list[Any]:
        with self._viewing(views):
            return self._connection.execute(query, list(params) or None).fetchall()

    def count(self, table: Table) -> int:
        return int(self.rows(f"SELECT count(*) FROM {self._name(table)}")[0][0])

    def ensure(self, *tables: Table, version: str | None = None) -> None:
        """Create the tables. A derived one starts again if its schema or `version` has changed."""
        changed = {
            table: wanted
            for table in tables
            if (wanted := self._wanted(table, version)) != self._listing(table)
        }
        if not changed:
            return
        with self._transaction():
            for table, listing in changed.items():
                if not listing.revision:
                    create = f"CREATE OR REPLACE TABLE {self._name(table)} AS FROM _blank"
                    self.rows(create, _blank=table.of())
                self._list(replace(listing, revision=listing.revision or _new_revision()))

    def revision(self, table: Table) -> str | None:
        listing = self._listing(table)
        return listing.revision if listing and listing.layout == table.layout else None

    def fingerprint(self, stage: str) -> Fingerprint | None:
        """Return what the stage depended on when it last finished in this worktree."""
        return self._fingerprints.get(stage)

    def write(self, outputs: Outputs, finished: Mapping[str, Fingerprint] | None = None) -> None:
        """Commit rows, together with the fingerprints of the stages that made them."""
        self.ensure(*outputs)
        with self._transaction():
            for table, change in outputs.items():
                listing = self._listings[self._place(table)]
                if isinstance(change, Delta):
                    revision = self._amend(table, change) or listing.revision
                else:
                    revision = self._replace(table, change, listing.revision)
                if revision != listing.revision:
                    self._list(replace(listing, revision=revision))
            for name, fingerprint in (finished or {}).items():
                key = [self._home, name]
                self.rows(
                    "UPDATE _stages SET fingerprint = $3 WHERE home = $1 AND name = $2"
                    if name in self._fingerprints
                    else "INSERT INTO _stages VALUES ($1, $2, $3)",
                    [*key, json.dumps(fingerprint)],
                )
                self._fingerprints[name] = fingerprint

    def verify(self) -> None:
        """Scan every column, which is the only way that DuckDB notices a damaged block."""
        for home, name in self._listings:
            self.rows(f'SELECT sum(hash(whole)) FROM {home}."{name}" whole')

    def compact(self) -> None:
        self.close()
        database.compact(self.path)
        self._connect()

    def drop_worktrees(self, keep: Collection[str]) -> None:
        """Drop the tables of every worktree but those named, as in `Checkout.worktree`."""
        homes = {"main", self._home, *map(_schema_of, keep)}
        self._drop([listing for listing in self._listings.values() if listing.home not in homes])

    def drop(self, tables: Collection[Table]) -> None:
        """Drop derived tables in all worktrees, whose stages then run again."""
        names = {table.name for table in tables}
        self._drop([listing for listing in self._listings.values() if listing.name in names])

    def flush(self, scopes: Collection[str], keep: Collection[Table] = ()) -> None:
        """Drop every table of these scopes, in all worktrees, but those in `keep`."""
        kept = {table.name for table in keep}
        self._drop([t for t in self._listings.values() if t.scope in scopes and t.name not in kept])

    @property
    def _connection(self) -> database.Connection:
        if self._open is None:
            raise RuntimeError("the store is not open")
        return self._open

    def _connect(self) -> None:
        self._open = database.connect(self.path)
        self._open.execute(
            f"CREATE SCHEMA IF NOT EXISTS {self._home}; SET search_path = '{self._home},main';"
            "SET enable_progress_bar = false"
        )
        self._load()

    def _load(self) -> None:
        self._listings = {row[:2]: _Listing(*row) for row in self.rows("FROM _tables")}
        own = self.rows("SELECT name, fingerprint FROM _stages WHERE home = ?", [self._home])
        self._fingerprints: dict[str, Fingerprint] = {name: json.loads(kept) for name, kept in own}

    def close(self) -> None:
        """Close the file, and keep the lock until the block ends."""
        connection, self._open = self._open, None
        if connection:
            connection.close()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """A failure leaves the transaction open, and closing the store then rolls it back."""
        self._connection.begin()
        yield
        self._connection.commit()

    @contextmanager
    def _viewing(self, views: Mapping[str, pa.Table]) -> Iterator[None]:
        for name, view in views.items():
            self._connection.register(name, view)
        yield
        for name in views:
            self._connection.unregister(name)

    def _place(self, table: Table) -> tuple[str, str]:
        return self._home if table.scope == "worktree" else "main", table.name

    def _name(self, table: Table) -> str:
        return '{}."{}"'.format(*self._place(table))

    def _listing(self, table: Table) -> _Listing | None:
        return self._listings.get(self._place(table))

    def _wanted(self, table: Table, version: str | None) -> _Listing:
        """Return how the table should be listed; with no revision, it has to be created."""
        new = _Listing(*self._place(table), table.scope, table.layout, version)
        held = self._listing(table)
        if held is None:
            return new
        if table.scope == "durable":
            return replace(held, layout=new.layout)
        return held if held.layout == new.layout and version in (None, held.version) else new

    def _list(self, listing: _Listing) -> None:
        place = (listing.home, listing.name)
        self.rows(
            "UPDATE _tables SET scope = $3, layout = $4, version = $5, revision = $6"
            " WHERE home = $1 AND name = $2"
            if place in self._listings
            else "INSERT INTO _tables VALUES ($1, $2, $3, $4, $5, $6)",
            astuple(listing),
        )
        self._listings[place] = listing

    def _replace(self, table: Table, rows: pa.Table, held: str) -> str:
        digest = "SELECT count(*) || ':' || coalesce(sum(hash(_rows)), 0) FROM _rows"
        revision: str = self.rows(digest, _rows=rows)[0][0]
        if revision != held:
            self.rows(f"DELETE FROM {self._name(table)}")
            self._insert(table, rows)
        return revision

    def _amend(self, table: Table, delta: Delta) -> str | None:
        keys = pa.chunked_array(
            [*delta.rows[table.key].cast(TEXT).chunks, pa.array(list(delta.drop), TEXT)], TEXT
        )
        if not len(keys):
            return None
        delete = f'DELETE FROM {self._name(table)} WHERE "{table.key}" IN (FROM _keys)'
        [(deleted,)] = self.rows(delete, _keys=pa.table({"key": keys}))
        self._insert(table, delta.rows)
        return _new_revision() if deleted or delta.rows.num_rows else None

    def _insert(self, table: Table, rows: pa.Table) -> None:
        if rows.num_rows:
            self.rows(f"INSERT INTO {self._name(table)} BY NAME FROM _rows", _rows=rows)

    def _drop(self, listings: list[_Listing]) -> None:
        homes = {listing.home for listing in listings}
        with self._transaction():
            for listing in listings:
                self.rows(f'DROP TABLE {listing.home}."{listing.name}"')
                place = (listing.home, listing.name)
                self.rows("DELETE FROM _tables WHERE home = ? AND name = ?", place)
            for home in homes:
                self.rows("DELETE FROM _stages WHERE ? IN (home, 'main')", [home])
        self._load()


def _schema_of(worktree: str) -> str:
    return "worktree_" + blake2b(os.fsencode(worktree), digest_size=6).hexdigest()


def _new_revision() -> str:
    return os.urandom(8).hex()
