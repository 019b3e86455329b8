import pytest
from msgspec.structs import replace

from rootway.adapters.models import check_providers
from rootway.contracts.chat import ChatRequest, Image, Message, Sampling, ToolSpec
from rootway.contracts.errors import ConfigError
from rootway.contracts.providers import Health, Provider, ProviderStanding, Spent
from tests.providers.support import HELLO, STRUCTURED, catalog_of, names, plan_for

CHEAP, DEAR = {"cost": {"input": 1, "output": 1}}, {"cost": {"input": 100, "output": 100}}


def one(**models):
    return catalog_of({"p": {"models": models}})


@pytest.mark.parametrize(
    ("traits", "asked", "obstacle"),
    [
        ({"tier": "light"}, HELLO, "too weak"),
        ({"context": 100}, ChatRequest((Message("user", "word " * 200),)), "too small"),
        ({"context": 100}, ChatRequest((Message("user", "語" * 200),)), "too small"),
        ({"structured": "none"}, STRUCTURED, "without structured output"),
        ({"tools": False}, replace(HELLO, tools=(ToolSpec("t"),)), "without tools"),
        ({"images": False}, ChatRequest((Message("user", (Image("data:,"),)),)), "without images"),
    ],
)
def test_a_hard_constraint_eliminates_even_the_cheapest(traits, asked, obstacle):
    assert names(plan_for(one(unfit=traits, fit=DEAR), asked)) == ["p/fit"]
    assert obstacle in plan_for(one(unfit=traits), asked).reason


def test_what_is_remote_or_not_permitted_is_never_in_the_chain():
    catalog = catalog_of({"cloud": {"models": {"m": {}}}, "home": {"local": True, "models": {"m": DEAR}}})
    assert names(plan_for(catalog, data="local_only")) == ["home/m"]
    assert names(plan_for(catalog, providers={"cloud"})) == ["cloud/m"]
    assert names(plan_for(catalog, providers={"cloud"}, data="local_only")) == []


def test_only_one_tier_down_is_a_downgrade_and_it_comes_last():
    catalog = one(light={"tier": "light"}, standard={}, frontier={"tier": "frontier", **DEAR})
    plan = plan_for(catalog, tier="frontier", shortfall="one_tier_down")
    assert [(c.entry.model, c.degraded) for c in plan.chain] == [("frontier", False), ("standard", True)]
    assert names(plan_for(catalog, tier="frontier", shortfall="defer")) == ["p/frontier"]


def test_a_stronger_model_is_flagged():
    plan = plan_for(one(big={"tier": "frontier"}, right={}))
    assert [(c.entry.model, c.over_provisioned) for c in plan.chain] == [("right", False), ("big", True)]


@pytest.mark.parametrize(
    ("standing", "reason"),
    [
        (None, "p/cheap goes before p/dear because it is cheaper."),
        (ProviderStanding(calls=4, faults=4), "p/dear goes before p/cheap because it has been more reliable."),
        (ProviderStanding(down_since=0, until=9, successes=1), "p/dear goes before p/cheap because it is healthier."),
        (ProviderStanding(down_since=0, until=9), "p/dear goes before p/cheap because it is not cooling down."),
    ],
)
def test_no_price_buys_back_health_or_reliability(standing, reason):
    health = Health(7, models={"p/cheap": standing} if standing else {})
    plan = plan_for(one(dear=DEAR, cheap=CHEAP), health=health)
    assert (plan.reason, plan.health_version) == (reason, 7)


def test_ties_keep_the_order_of_the_file():
    assert plan_for(one(z={}, a={})).reason == "p/z goes before p/a because it is listed first."


def test_local_can_be_preferred_to_cheap():
    providers = {"cloud": {"models": {"m": CHEAP}}, "home": {"local": True, "models": {"m": DEAR}}}
    assert names(plan_for(catalog_of(providers, prefer="local"))) == ["home/m", "cloud/m"]


@pytest.mark.parametrize(
    ("ceiling", "spent", "left"),
    [
        ({"day": 5}, Spent(day={"p": 4.0}), ["free", "cheap", "dear"]),
        ({"day": 5}, Spent(day={"p": 4.95}), ["free", "cheap"]),
        ({"month": 5}, Spent(month={"p": 6.0}), ["free"]),
        ({"call": 0.01}, Spent(), ["free", "cheap"]),
    ],
)
def test_ceilings_bar_what_would_pass_them_and_never_what_is_free(ceiling, spent, left):
    host = {"models": {"dear": DEAR, "cheap": CHEAP, "free": {}}}
    for catalog in (catalog_of({"p": host}, ceiling=ceiling), catalog_of({"p": {**host, "ceiling": ceiling}})):
        assert [choice.entry.model for choice in plan_for(catalog, spent=spent).chain] == left


def test_the_shared_ceiling_counts_every_provider_and_the_callers_limit():
    catalog = catalog_of({"p": {"models": {"m": DEAR}}}, ceiling={"day": 1})
    spent = Spent(day={"p": 0.5, "other": 0.45})
    assert "spending ceiling" in plan_for(catalog, spent=spent).reason
    assert plan_for(catalog, replace(HELLO, sampling=Sampling(max_tokens=10)), spent=spent).chain


def test_a_replaced_selector_orders_but_cannot_add():
    def selector(choices, need):
        smuggled = replace(choices[0], entry=replace(choices[0].entry, provider="elsewhere"))
        return [smuggled, *reversed(choices), *choices], "Backwards."

    plan = plan_for(catalog_of({"p": {"models": {"a": {}, "b": {}}}}, selector))
    assert (names(plan), plan.reason) == (["p/b", "p/a"], "Backwards.")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"api": "ollama"}, "`api` must be one of"),
        ({"url": "localhost:8080"}, "`url` must be"),
        ({"url": "http://localhost:port"}, "`url` must be"),
        ({"local": True}, "needs a `url`"),
    ],
)
def test_a_provider_that_cannot_work_is_refused_at_load(settings, cause):
    with pytest.raises(ConfigError, match=rf"providers\.p: .*{cause}"):
        check_providers({"p": Provider(**{"api": "openai", "models": {}, **settings})})
