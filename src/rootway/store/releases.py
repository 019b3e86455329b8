"""What the activation controller keeps. Nothing is ever removed, and no row holds a user's text."""

from sqlalchemy import BigInteger, Column, LargeBinary, Table, bindparam, select

from rootway.store.database import Runner
from rootway.store.statements import Id, Statement, insert_new, metadata, upsert

documents = Table(
    "documents", metadata, Column("id", Id, primary_key=True), Column("body", LargeBinary, nullable=False)
)
proposals = Table(
    "proposals",
    metadata,
    Column("id", Id, primary_key=True),
    Column("pointer", Id, nullable=False),
    Column("micros", BigInteger, nullable=False, index=True),
)
activations = Table(
    "activations",
    metadata,
    Column("pointer", Id, primary_key=True),
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("body", LargeBinary, nullable=False),
)

# A document is addressed by its content, so writing it again changes nothing, or mends it.
_PUT_DOCUMENT = upsert(documents)
_GET_DOCUMENT = Statement(select(documents.c.body).where(documents.c.id == bindparam("id")))
_PUT_PROPOSAL = insert_new(proposals)
_PROPOSED = select(proposals.c.id).order_by(proposals.c.micros.desc())
_IS_PROPOSAL = Statement(_PROPOSED.where(proposals.c.id == bindparam("id")))
_PROPOSALS = Statement(_PROPOSED.where(proposals.c.pointer == bindparam("pointer")).limit(bindparam("limit")))
_CLAIM = insert_new(activations)
_MOVES = select(activations.c.body).where(activations.c.pointer == bindparam("pointer"))
_HISTORY = Statement(_MOVES.order_by(activations.c.version))
_LATEST = Statement(_MOVES.order_by(activations.c.version.desc()).limit(1))


def put_document(db: Runner, id: str, body: bytes) -> None:
    db.run(_PUT_DOCUMENT, {"id": id, "body": body})


def get_document(db: Runner, id: str) -> bytes | None:
    return next((body for (body,) in db.run(_GET_DOCUMENT, {"id": id})), None)


def put_proposal(db: Runner, id: str, pointer: str, at: float) -> None:
    db.run(_PUT_PROPOSAL, {"id": id, "pointer": pointer, "micros": int(at * 1e6)})


def is_proposal(db: Runner, id: str) -> bool:
    return bool(db.run(_IS_PROPOSAL, {"id": id}))


def newest_proposals(db: Runner, pointer: str, limit: int) -> list[str]:
    return [id for (id,) in db.run(_PROPOSALS, {"pointer": pointer, "limit": limit})]


def claim_version(db: Runner, pointer: str, version: int, body: bytes) -> bool:
    """True for exactly one of all who try to write this version."""
    return bool(db.run(_CLAIM, {"pointer": pointer, "version": version, "body": body}))


def history(db: Runner, pointer: str) -> list[bytes]:
    return [body for (body,) in db.run(_HISTORY, {"pointer": pointer})]


def latest(db: Runner, pointer: str) -> bytes | None:
    return next((body for (body,) in db.run(_LATEST, {"pointer": pointer})), None)
