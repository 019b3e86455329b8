"""Whether the roster's models, agents and tools look ready."""

import asyncio

from rootway.adapters.models.probe import probe
from rootway.contracts.work import Probe
from rootway.providers.chain import describe
from rootway.runtime.running.delivery import Delivery


async def probe_all(delivery: Delivery) -> list[Probe]:
    """Try each model with one tiny request, and each agent and tool without giving it work."""
    with delivery.kits.of(delivery.runtime.live) as kit:
        attempts, workers, tools = await asyncio.gather(
            probe(delivery.models, kit.catalog.entries), kit.workers.probe(), kit.toolbox.probe()
        )
    models = (
        Probe(
            f"{a.provider}/{a.model}",
            not a.failure,
            describe(a.failure) if a.failure else f"answered in {a.seconds:.2f} s",
        )
        for a in attempts
    )
    return [*models, *workers, *tools]
