"""Reads the turns that artifacts point to. Their text is never copied, so erasing a turn erases what it taught."""

from collections.abc import Iterator, Sequence
from typing import Final

from sqlalchemy import bindparam, select

from rootway.store.content import content
from rootway.store.database import Runner
from rootway.store.statements import Row, Statement

_NAMES: Final = [f"id{place}" for place in range(128)]
_AMONG = (content.c.decision.in_([bindparam(name) for name in _NAMES]), content.c.kind == "turn")
_TEXTS = Statement(select(content.c.decision, content.c.body).where(*_AMONG))
_KEPT = Statement(select(content.c.decision).where(*_AMONG))


def turns(db: Runner, decisions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each decision whose text is still kept, with that text."""
    return ((id, body.decode()) for id, body in _in_batches(db, _TEXTS, decisions))


def kept(db: Runner, decisions: Sequence[str]) -> set[str]:
    return {id for (id,) in _in_batches(db, _KEPT, decisions)}


def _in_batches(db: Runner, statement: Statement, decisions: Sequence[str]) -> Iterator[Row]:
    for start in range(0, len(decisions), len(_NAMES)):
        batch = dict(zip(_NAMES, decisions[start : start + len(_NAMES)], strict=False))
        yield from db.run(statement, dict.fromkeys(_NAMES, "") | batch)
