import msgspec

from rootway.contracts.chat import ChatRequest, Message, Output
from rootway.contracts.providers import Health, Need, Provider, ProviderPolicy, Spent
from rootway.providers.chain import fall_through
from rootway.providers.selection import Catalog, select

HELLO = ChatRequest((Message("user", "hello"),))
ANSWER = {
    "type": "object",
    "properties": {"answer": {"type": "string"}},
    "required": ["answer"],
    "additionalProperties": False,
}
STRUCTURED = ChatRequest(HELLO.messages, output=Output(ANSWER))


def catalog_of(providers, selector=None, **policy):
    hosts = {name: msgspec.convert({"api": "openai", **settings}, Provider) for name, settings in providers.items()}
    return Catalog(hosts, msgspec.convert(policy, ProviderPolicy), selector)


def entry_of(settings, name="p"):
    return catalog_of({name: settings}).entries[0]


def plan_for(catalog, request=HELLO, *, health=None, spent=None, now=0.0, **need):
    everyone = {entry.provider for entry in catalog.entries}
    wanted = Need(**{"tier": "standard", "data": "any", "providers": everyone, **need})
    return select(catalog, wanted, request, health or Health(), spent or Spent(), now)


def names(plan):
    return [choice.entry.name for choice in plan.chain]


class Heard(list):
    """An `emit` that keeps the pieces."""

    async def __call__(self, text):
        self.append(text)


async def serve(models, plan, request, emit=None):
    walk, result = fall_through(plan, request, stream=emit is not None), None
    while True:
        try:
            call = walk.send(result)
        except StopIteration as end:
            return end.value
        result = await models.call(call, emit)
