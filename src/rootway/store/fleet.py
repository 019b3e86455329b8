"""The health of providers and what has been spent with them, shared by every router on the store."""

from sqlalchemy import Column, Float, LargeBinary, Table, Text, bindparam, select

from rootway.store.database import Runner
from rootway.store.statements import Statement, metadata, upsert

provider_health = Table(
    "provider_health",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("standing", LargeBinary),
)
provider_spend = Table(
    "provider_spend",
    metadata,
    Column("period", Text, primary_key=True),
    Column("provider", Text, primary_key=True),
    Column("amount", Float, nullable=False),
)

_PUT_STANDING = upsert(provider_health)
_STANDINGS = Statement(select(provider_health).where(provider_health.c.standing.is_not(None)))
_ADD_SPEND = upsert(provider_spend, add=["amount"])
_SPEND = Statement(
    select(provider_spend.c.provider, provider_spend.c.amount).where(provider_spend.c.period == bindparam("period"))
)
_DROP_SPEND = Statement(provider_spend.delete().where(provider_spend.c.period < bindparam("month")))


def put_standing(db: Runner, scope: str, name: str, standing: bytes | None) -> None:
    db.run(_PUT_STANDING, {"scope": scope, "name": name, "standing": standing})


def standings(db: Runner) -> dict[tuple[str, str], bytes]:
    return {(scope, name): standing for scope, name, standing in db.run(_STANDINGS)}


def add_spend(db: Runner, period: str, provider: str, amount: float) -> None:
    db.run(_ADD_SPEND, {"period": period, "provider": provider, "amount": amount})


def spend(db: Runner, period: str) -> dict[str, float]:
    return dict(db.run(_SPEND, {"period": period}))


def drop_spend(db: Runner, before_month: str) -> None:
    db.run(_DROP_SPEND, {"month": before_month})
