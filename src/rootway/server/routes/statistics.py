"""Figures about the traffic and the providers, and the background job that keeps them current."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from rootway.contracts.errors import StoreError
from rootway.contracts.providers import Condition
from rootway.contracts.terms import Tier
from rootway.providers.health import assess
from rootway.providers.selection import Catalog
from rootway.runtime.statistics import figures
from rootway.runtime.statistics.figures import Overview, Period, Relations, Window
from rootway.runtime.statistics.folding import FRESH_EVERY, Work, fold_fresh, fold_older
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.store.database import Runner

if TYPE_CHECKING:
    from rootway.server.app import Server

api = Api("Statistics")

log = logging.getLogger("rootway")


class Lately(Struct, forbid_unknown_fields=True):
    window: Window | None = None


class RelationFilter(Lately):
    mission: str | None = None
    limit: Annotated[int, Meta(ge=1, le=100_000)] = 500


class ModelHealth(Struct):
    provider: str
    model: str
    tier: Tier
    local: bool
    condition: Condition
    reliable: bool
    ready_in: float


class ProviderHealth(Struct):
    models: list[ModelHealth]


@api.route("GET", "/v1/statistics", may="monitor")
def overview(call: Call, query: Lately) -> Overview:
    """Traffic, rungs, latency, cost and corrections, over all servers. It lags by a few seconds."""
    return figures.overview(call.runtime.store.facts, _period(call, query))


@api.route("GET", "/v1/statistics/missions", may="monitor")
def relations(call: Call, query: RelationFilter) -> Relations:
    """Which missions are confused with each other, and how threads move between them."""
    return figures.relations(call.runtime.store.facts, _period(call, query), query.mission, query.limit)


@api.route("GET", "/v1/providers", may="monitor")
def provider_health(call: Call) -> ProviderHealth:
    """The condition of each model."""
    fleet, now, models = call.router.delivery.fleet, time.time(), []
    fleet.load()
    for entry in Catalog(call.runtime.live.config.providers).entries:
        condition, reliable, ready_at = assess(fleet.health, entry, now)
        tier, wait = entry.traits.tier, max(0.0, ready_at - now)
        models.append(ModelHealth(entry.provider, entry.model, tier, entry.host.local, condition, reliable, wait))
    return ProviderHealth(models)


@api.on_start
def keep_current(server: "Server") -> None:
    server.jobs += [partial(_keep_folding, server, fold) for fold in (fold_fresh, fold_older)]


async def _keep_folding(server: "Server", fold: Callable[[Runner, float], Work]) -> None:
    while True:
        work = fold(server.router.runtime.store.facts, time.time())
        try:
            while "enrichment" not in server.pressure.shed and await server.in_thread(partial(_work_briefly, work)):
                await asyncio.sleep(0.01)
        except StoreError as error:
            log.debug("the statistics wait for the store: %s", error)
        except Exception:
            log.exception("the statistics could not be brought up to date")
        await asyncio.sleep(FRESH_EVERY)


def _work_briefly(work: Work) -> bool:
    """Whether more is left. The thread competes with turns for the interpreter, so it works in short spells."""
    until = time.monotonic() + 0.01
    return any(time.monotonic() > until for _ in work)


def _period(call: Call, query: Lately) -> Period:
    return figures.period_of(call.runtime.store.facts, query.window, time.time())
