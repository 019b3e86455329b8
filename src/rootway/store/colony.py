"""The facts behind weights, trust and markers, and what is derived from them for people to read."""

from collections.abc import Sequence
from typing import Final, Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    bindparam,
    case,
    func,
    select,
)

from rootway.environment.facts import Event
from rootway.store.database import Database
from rootway.store.statements import Id, Row, Statement, insert_new, metadata, upsert

CheckpointName = Literal["base", "latest"]
"""`base` stands for the facts that were pruned. `latest` only saves time at start-up."""

PAGE: Final = 64

facts = Table(
    "colony_facts",
    metadata,
    Column("workspace", Id, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("batch", Id, nullable=False),
    Column("at", Double, nullable=False),
    Column("body", LargeBinary, nullable=False),
)
checkpoints = Table(
    "colony_checkpoints",
    metadata,
    Column("workspace", Id, primary_key=True),
    Column("name", Id, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("rules", Integer, nullable=False),
    Column("body", LargeBinary, nullable=False),
)
events = Table(
    "colony_events",
    metadata,
    Column("workspace", Id, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("kind", Id, nullable=False),
    Column("by", Text, nullable=False),
    Column("agent", Text),
    Column("region", Text),
    Column("type", Text),
    Column("value", Double),
    Column("detail", Text),
    Index(None, "workspace", "kind", "seq", "position"),
    Index(None, "workspace", "at"),
)
history = Table(
    "colony_history",
    metadata,
    Column("workspace", Id, primary_key=True),
    Column("agent", Id, primary_key=True),
    Column("capability", Id, primary_key=True),
    Column("second", BigInteger, primary_key=True, autoincrement=False),
    Column("weight", Double, nullable=False),
    Column("trust", Double, nullable=False),
    Index(None, "workspace", "second"),
)

_WORKSPACE, _SEQ = bindparam("workspace", type_=Text), bindparam("seq", type_=BigInteger)
_APPEND = insert_new(facts)
_READ = Statement(
    select(facts.c.seq, facts.c.batch, facts.c.at, case((facts.c.seq > _SEQ, facts.c.body)))
    .where(facts.c.workspace == _WORKSPACE, facts.c.seq >= _SEQ)
    .order_by(facts.c.seq)
    .limit(PAGE)
)
_SAVE = upsert(checkpoints)
_LOAD = Statement(
    select(checkpoints.c.seq, checkpoints.c.rules, checkpoints.c.body).where(
        checkpoints.c.workspace == _WORKSPACE, checkpoints.c.name == bindparam("name")
    )
)
_SAMPLE = upsert(history)
_slices = (
    select(history.c.second // bindparam("step", type_=BigInteger), history.c.second, history.c.weight, history.c.trust)
    .where(history.c.workspace == _WORKSPACE, history.c.second >= bindparam("since"))
    .where(history.c.agent == bindparam("agent"), history.c.capability == bindparam("capability"))
    .subquery()
)
_HISTORY = Statement(
    select(func.max(_slices.c.second), func.avg(_slices.c.weight), func.avg(_slices.c.trust))
    .group_by(_slices.c[0])
    .order_by(_slices.c[0])
)
_of_kind = (
    select(events.c.seq, events.c.position, *events.c[Event.__struct_fields__])
    .where(events.c.workspace == _WORKSPACE, events.c.kind == bindparam("kind"))
    .order_by(events.c.seq.desc(), events.c.position.desc())
    .limit(bindparam("limit"))
)
_EVENTS = Statement(_of_kind)
_EVENTS_OF_AGENT = Statement(_of_kind.where(events.c.agent == bindparam("agent")))
_PRUNE = (
    Statement(facts.delete().where(facts.c.workspace == _WORKSPACE, facts.c.seq < _SEQ)),
    Statement(events.delete().where(events.c.workspace == _WORKSPACE, events.c.at < bindparam("before"))),
    Statement(history.delete().where(history.c.workspace == _WORKSPACE, history.c.second < bindparam("before"))),
)


class StoredBatch(NamedTuple):
    seq: int
    id: str
    at: float
    body: bytes | None


class StoredCheckpoint(NamedTuple):
    seq: int
    rules: int
    body: bytes


class ColonyStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._here = {"workspace": workspace}
        self.workspace = workspace

    def append(self, seq: int, batch: str, at: float, body: bytes, *, durable: bool) -> bool:
        """False if another process took this place first. Numbers have no gaps, so no reader can miss a batch."""
        with self._database.session(durable=durable) as session:
            return bool(session.run(_APPEND, self._here | {"seq": seq, "batch": batch, "at": at, "body": body}))

    def read(self, seq: int) -> list[StoredBatch]:
        """A page. It starts with `seq` itself, without its body, if that still exists."""
        return list(map(StoredBatch._make, self._database.run(_READ, self._here | {"seq": seq})))

    def save_checkpoint(self, name: CheckpointName, seq: int, rules: int, body: bytes) -> None:
        self._database.run(_SAVE, self._here | {"name": name, "seq": seq, "rules": rules, "body": body})

    def checkpoint(self, name: CheckpointName) -> StoredCheckpoint | None:
        return next(map(StoredCheckpoint._make, self._database.run(_LOAD, self._here | {"name": name})), None)

    def add_derived(self, numbered_events: Sequence[Row], samples: Sequence[Row]) -> None:
        """Rows without their workspace. Adding them twice does no harm."""
        with self._database.transaction(durable=False) as session:
            session.append(events, events.c.keys(), [(self.workspace, *row) for row in numbered_events])
            for sample in sorted(samples):
                session.run(_SAMPLE, dict(zip(history.c.keys(), (self.workspace, *sample), strict=True)))

    def events(self, kinds: Sequence[str], agent: str | None, limit: int) -> list[Event]:
        """The newest first. One query a kind keeps rare kinds quick to find among common ones."""
        statement = _EVENTS if agent is None else _EVENTS_OF_AGENT
        values = self._here | {"agent": agent, "limit": limit}
        rows = [row for kind in kinds for row in self._database.run(statement, values | {"kind": kind})]
        return [Event(*row[2:]) for row in sorted(rows, key=lambda row: row[:2], reverse=True)[:limit]]

    def history(self, agent: str, capability: str, since: int, step: int) -> list[Row]:
        """(second, weight, trust), averaged over slices of `step` seconds."""
        values = {"agent": agent, "capability": capability, "since": since, "step": step}
        return self._database.run(_HISTORY, self._here | values)

    def prune(self, seq: int, rules: int, body: bytes, before: float) -> None:
        """Put a base checkpoint in place of the batches before `seq`."""
        values = self._here | {"name": "base", "seq": seq, "rules": rules, "body": body, "before": int(before)}
        with self._database.transaction() as session:
            for statement in _SAVE, *_PRUNE:
                session.run(statement, values)
