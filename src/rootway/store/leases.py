"""Lets one router, of all that share a store, take each round of a periodic job."""

from sqlalchemy import Column, Float, Table, Text, bindparam

from rootway.store.database import Runner
from rootway.store.statements import Statement, insert_new, metadata

leases = Table("leases", metadata, Column("job", Text, primary_key=True), Column("until", Float, nullable=False))

_FIRST = insert_new(leases)
_RENEW = Statement(
    leases.update()
    .where(leases.c.job == bindparam("name"), leases.c.until <= bindparam("now"))
    .values(until=bindparam("next"))
    .returning(leases.c.job)
)


def claim(db: Runner, job: str, now: float, seconds: float) -> bool:
    """True for exactly one caller in each period of `seconds`."""
    renewed = db.run(_RENEW, {"name": job, "now": now, "next": now + seconds})
    return bool(renewed or db.run(_FIRST, {"job": job, "until": now + seconds}))
