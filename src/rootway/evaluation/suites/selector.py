"""The contract of a provider selector."""

import random
from collections.abc import Iterator, Sequence
from typing import get_args

from rootway.contracts.providers import Choice, Condition, Entry, Model, Need, Provider
from rootway.contracts.terms import TIERS
from rootway.evaluation.suites.harness import Check, SuiteReport, expect, expect_same_on_threads, run_suite
from rootway.providers.selection import Selector

_NEED = Need("standard", "any", ("near", "far"), "one_tier_down")


def check_selector(selector: Selector) -> SuiteReport:
    return run_suite("provider_selector", selector, _CHECKS)


def _offers(sizes: Sequence[int] = (1, 2, 3, 5, 8) * 40) -> Iterator[list[Choice]]:
    rng = random.Random(0)
    for size in sizes:
        yield [_choice(rng, index) for index in range(size)]


def _choice(rng: random.Random, index: int) -> Choice:
    traits, local = Model(tier=rng.choice(TIERS)), rng.random() < 0.5
    host = Provider(api="test", models={f"m{index}": traits}, local=local)
    condition = rng.choice(get_args(Condition))
    return Choice(
        entry=Entry("near" if local else "far", f"m{index}", host, traits),
        condition=condition,
        reliable=rng.random() < 0.7,
        estimate=rng.choice((0.0, 0.001, 0.02, 1e9)),
        allowance=None,
        ready_at=rng.uniform(1, 60) if condition == "cooling" else 0.0,
        degraded=traits.tier == "light",
        over_provisioned=traits.tier == "frontier",
    )


def _names(selector: Selector, offer: Sequence[Choice]) -> list[str]:
    return [choice.entry.name for choice in selector(list(offer), _NEED)[0]]


def gives_a_chain_and_a_reason(selector: Selector) -> None:
    """It gives a chain of at least one choice, and says why."""
    for offer in _offers():
        chain, reason = selector(offer, _NEED)
        expect(len(chain) and isinstance(reason, str) and reason, "a chain or a reason was empty")


def only_narrows(selector: Selector) -> None:
    """The chain holds only the choices that were offered, each at most once, and the offer is left as it was."""
    for offer in _offers():
        given = list(offer)
        chosen = [id(choice) for choice in selector(given, _NEED)[0]]
        expect(given == offer, "it changed the list that it was given")
        expect(set(chosen) <= set(map(id, offer)), "it made a choice of its own")
        expect(len(set(chosen)) == len(chosen), "it repeated a choice")


def is_deterministic(selector: Selector) -> None:
    """The same offer gives the same chain."""
    for offer in _offers():
        expect(_names(selector, offer) == _names(selector, offer), "a second call differed")


def does_not_wait_or_downgrade_needlessly(selector: Selector) -> None:
    """A model that is cooling down, or below the required tier, is not first while a fit one is ready."""
    for offer in _offers():
        first = selector(offer, _NEED)[0][0]
        if any(choice.condition != "cooling" and not choice.degraded for choice in offer):
            expect(first.condition != "cooling" and not first.degraded, "it put such a model first")


def survives_extreme_offers(selector: Selector) -> None:
    """It still gives a chain for 500 models, and when all are cooling down."""
    (many,) = _offers((500,))
    expect(_names(selector, many), "500 models gave none")
    expect(_names(selector, [choice for choice in many if choice.condition == "cooling"]), "cooling models gave none")


def is_safe_on_threads(selector: Selector) -> None:
    """Threads can share it."""
    expect_same_on_threads(lambda offer: _names(selector, offer), list(_offers((8,) * 20)))


_CHECKS = (
    Check("contract_validation", gives_a_chain_and_a_reason),
    Check("component_test", only_narrows),
    Check("component_test", is_deterministic),
    Check("component_test", does_not_wait_or_downgrade_needlessly),
    Check("fault_test", survives_extreme_offers),
    Check("fault_test", is_safe_on_threads),
)
