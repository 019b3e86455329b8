"""SQL written once with SQLAlchemy Core, and compiled once for each database.

Statements run on the driver's own connection, because executing through SQLAlchemy costs more than routing a turn.
So a column holds only what both drivers pass unchanged: text, integers (also for booleans), floats and bytes.
"""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import BigInteger, ClauseElement, Integer, MetaData, Table, bindparam
from sqlalchemy.engine import Dialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import TypeCompiler
from sqlalchemy.types import UserDefinedType

Row = tuple[Any, ...]
Values = Mapping[str, Any]

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})

Serial = BigInteger().with_variant(Integer(), "sqlite")
"""A self-numbering primary key. SQLite numbers only a column that is declared exactly INTEGER."""


class Id(UserDefinedType[str]):
    """Text that sorts by its bytes on both databases."""

    cache_ok = True


@compiles(Id)
def _id_column(_: Id, compiler: TypeCompiler, **__: Any) -> str:
    return 'TEXT COLLATE "C"' if compiler.dialect.name == "postgresql" else "TEXT"


class Statement:
    """Give it a clause with `bindparam`s, or a function of the dialect that builds one.

    One that `announces` returns a new epoch. Its transaction ends only when every earlier reading has lapsed.
    """

    def __init__(self, clause: ClauseElement | Callable[[Dialect], ClauseElement], *, announces: bool = False) -> None:
        self.announces = announces
        self._clause = clause
        self._compiled: dict[str, tuple[str, Values]] = {}

    def compiled(self, dialect: Dialect) -> tuple[str, Values]:
        """The SQL, and the values that the clause itself holds."""
        try:
            return self._compiled[dialect.name]
        except KeyError:
            clause = self._clause if isinstance(self._clause, ClauseElement) else self._clause(dialect)
            sql: Any = clause.compile(dialect=dialect)
            unbound = {name: None for bind, name in sql.bind_names.items() if bind.required}
            expanded = sql.construct_expanded_state(unbound)
            constants = {name: value for name, value in expanded.parameters.items() if name not in unbound}
            return self._compiled.setdefault(dialect.name, (expanded.statement, constants))


def insert(table: Table, *columns: str) -> Statement:
    """Insert one row from values named after `columns`, by default all of them."""
    return Statement(table.insert().inline().values(_bound(table, columns)))


def insert_new(table: Table, *columns: str) -> Statement:
    """Insert one row unless its key is taken. Returns a row only when it did insert."""
    return Statement(
        lambda dialect: (
            _insert_in(dialect, table).values(_bound(table, columns)).on_conflict_do_nothing().returning(table.c[0])
        )
    )


def upsert(table: Table, *columns: str, add: Sequence[str] = ()) -> Statement:
    """Insert one row, or overwrite `columns` of the row with that primary key. Columns in `add` are summed."""

    def build(dialect: Dialect) -> Any:
        values = _bound(table, columns)
        clause = _insert_in(dialect, table).inline().values(values)
        changes = {
            name: table.c[name] + clause.excluded[name] if name in add else clause.excluded[name]
            for name in values
            if not table.c[name].primary_key
        }
        return clause.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)

    return Statement(build)


def _bound(table: Table, columns: Sequence[str]) -> dict[str, Any]:
    return {name: bindparam(name) for name in columns or table.c.keys()}


def _insert_in(dialect: Dialect, table: Table) -> Any:
    return importlib.import_module(f"sqlalchemy.dialects.{dialect.name}").insert(table)
