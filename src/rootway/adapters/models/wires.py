"""The wire formats that `api` can name."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Final, Protocol

from rootway.adapters.models import anthropic, gemini, openai
from rootway.adapters.models.draft import Draft
from rootway.adapters.models.requests import Json
from rootway.contracts.chat import ChatRequest
from rootway.contracts.errors import ConfigError
from rootway.contracts.providers import Entry, Provider
from rootway.contracts.workers import check_url


class Wire(Protocol):
    """A module that writes one vendor's requests and reads its replies. It does no I/O and judges nothing."""

    DEFAULT_URL: str

    def address(self, base: str, model: str, stream: bool) -> str: ...
    def headers(self, key: str | None) -> dict[str, str]: ...
    def body(self, entry: Entry, request: ChatRequest, stream: bool) -> Json: ...
    def read_reply(self, data: bytes, draft: Draft) -> None: ...
    def read_event(self, data: bytes, draft: Draft) -> None: ...


WIRES: Final[dict[str, Wire]] = {"openai": openai, "anthropic": anthropic, "gemini": gemini}


@lru_cache(maxsize=1024)
def address(api: str, url: str | None, model: str, stream: bool) -> str:
    wire = WIRES[api]
    base, _, query = (url or wire.DEFAULT_URL).partition("?")
    full = wire.address(base.rstrip("/"), model, stream)
    return f"{full}{'&' if '?' in full else '?'}{query}" if query else full


def check_providers(providers: Mapping[str, Provider]) -> None:
    for name, provider in providers.items():
        try:
            _check(provider)
        except ConfigError as error:
            raise ConfigError(f"providers.{name}: {error}", at=("providers", name, *error.at)) from None


def _check(provider: Provider) -> None:
    if provider.api not in WIRES:
        raise ConfigError(
            f"`api` must be one of {', '.join(WIRES)}. For any OpenAI-compatible server, write openai.", at=("api",)
        )
    if provider.local and provider.url is None:
        raise ConfigError("a local provider needs a `url`, or its turns would go to the vendor.", at=("local",))
    check_url("url", provider.url, ", such as http://127.0.0.1:8080/v1.")
