"""The model list of a LiteLLM config, as providers. No key is ever copied."""

import itertools
import math
from collections.abc import Mapping
from typing import Any, Final

from rootway.adapters.models.hosts import HOSTS, Host, base_url, split_model
from rootway.config.credentials import exposure
from rootway.config.decoding import BOOLEANS
from rootway.migration.importing.source import Source, holds_secret, shown

_FROM_ENVIRONMENT: Final = "os.environ/"
_NO_KEY: Final = ("none", "empty")
_PRICES: Final = {"input_cost_per_token": "input", "output_cost_per_token": "output"}
_SIZES: Final = {"max_input_tokens": "context", "max_output_tokens": "max_output"}
_ABILITIES: Final = {"supports_function_calling": "tools", "supports_vision": "images"}
_PARAMS: Final = (
    "model",
    "custom_llm_provider",
    "api_base",
    "base_url",
    "api_key",
    "litellm_credential_name",
    "timeout",
    *_PRICES,
)
_SHARED_SETTINGS: Final = ("environment_variables", "litellm_settings")
_NOT_CHAT: Final = ("embed", "whisper", "dall-e", "gpt-image", "tts", "rerank", "moderation", "transcribe")


class _LeftOutError(Exception):
    """Says why a deployment cannot be carried over."""


def is_model_list(data: object) -> bool:
    return isinstance(data, dict) and "model_list" in data


class Providers:
    """Deployments that share an address and a key become one provider."""

    def __init__(self) -> None:
        self.providers: dict[str, dict[str, Any]] = {}
        self._by_account: dict[tuple[object, ...], dict[str, Any]] = {}

    def add_file(self, source: Source) -> None:
        source.leave("the config", source.data, ("model_list", "credential_list"))
        credentials = {}
        for value in source.items(source.data.get("credential_list"), "credential_list"):
            entry = source.mapping(value, "each entry of credential_list")
            name = source.text(entry.get("credential_name"), "credential_name")
            credentials[name] = source.mapping(entry.get("credential_values"), "credential_values")
        for number, value in enumerate(source.items(source.data["model_list"], "model_list"), 1):
            entry = source.mapping(value, f"entry {number} of model_list")
            place = f"model {number} ({shown(source.text(entry.get('model_name'), 'model_name'))})"
            try:
                self._add(source, entry, credentials, place)
            except _LeftOutError as why:
                source.note(f"{place}: left out: {why}")
        if self.providers:
            source.note(
                "model_name is not carried over: a mission asks for a tier. Every model is `standard`, free where the "
                "file gives no price, and remote; set `tier`, `cost` and `local: true` where that is wrong"
            )

    def _add(self, source: Source, entry: Mapping[str, Any], credentials: Mapping[str, Any], place: str) -> None:
        params, info = (source.mapping(entry.get(key), f"{key} of {place}") for key in ("litellm_params", "model_info"))
        if credential := source.text(params.get("litellm_credential_name"), f"the credential of {place}"):
            if credential not in credentials:
                raise _LeftOutError("its credential, which may hold its address, is not in this file")
            params = credentials[credential] | params
        name, prefix, base, key = (
            source.text(params.get(field), f"{field} of {place}")
            for field in ("model", "custom_llm_provider", "api_base", "api_key")
        )
        prefix, model = (prefix, name.removeprefix(f"{prefix}/")) if prefix else split_model(name)
        base = base or source.text(params.get("base_url"), f"base_url of {place}")
        if not base and _is_redirected(source, prefix):
            raise _LeftOutError("its address is set outside the model list; give it an api_base")
        host = _host(prefix, model, base, info.get("mode"))
        reader = _Reader(source, place)
        settings = {"api": host.api, "url": base_url(host, base) if base else host.url}
        timeout = reader.number(params, "timeout", most=86_400)
        account = (prefix, *settings.values(), key, timeout)
        if account not in self._by_account:
            spellings = itertools.chain([prefix], (f"{prefix}_{n}" for n in itertools.count(2)))
            free = next(each for each in spellings if each not in self.providers)
            found = settings | {"key_env": _key_env(source, place, free, host, base, key), "timeout": timeout}
            provider: dict[str, Any] = {field: value for field, value in found.items() if value} | {"models": {}}
            self.providers[free] = self._by_account[account] = provider
        if model in (models := self._by_account[account]["models"]):
            raise _LeftOutError("an earlier entry has the same model, address and key")
        models[model] = _traits(reader, params, info)
        source.leave(place, entry, ("model_name", "litellm_params", "model_info"))
        source.leave(place, params, _PARAMS)
        source.leave(f"model_info of {place}", info, ("mode", *_PRICES, *_SIZES, *_ABILITIES))


class _Reader:
    def __init__(self, source: Source, place: str) -> None:
        self._source, self._place = source, place

    def number(self, settings: Mapping[str, Any], field: str, most: float) -> float | None:
        if (text := settings.get(field)) is None:
            return None
        try:
            number = float(text)
        except (TypeError, ValueError):
            number = math.nan
        if 0 <= number <= most:
            return number
        self.refuse(field, f"a number from 0 to {most:,.0f}")
        return None

    def refuse(self, field: str, wanted: str) -> None:
        self._source.note(f"{self._place}: not carried over: {field}, which is not {wanted}")


def _is_redirected(source: Source, prefix: str) -> bool:
    """Its turns went to another address than the vendor's, and must not begin to go there now."""
    variables, settings = (source.mapping(source.data.get(key), key) for key in _SHARED_SETTINGS)
    stem = prefix.upper().partition("_")[0]
    return "api_base" in settings or any(n.startswith(stem) and n.endswith(("_BASE", "_BASE_URL")) for n in variables)


def _host(prefix: str, model: str, base: str, mode: object) -> Host:
    if not model:
        raise _LeftOutError("it has no litellm_params.model")
    if holds_secret(model) or holds_secret(base):
        raise _LeftOutError("its model or api_base holds a secret")
    if "*" in model:
        raise _LeftOutError("it is a wildcard; list the models")
    if mode not in (None, "chat") or (mode is None and any(word in model.lower() for word in _NOT_CHAT)):
        raise _LeftOutError("it is not a chat model")
    if prefix not in HOSTS:
        kind = shown(prefix) if prefix else "a model without a prefix"
        raise _LeftOutError(f"rootway does not know how to reach {kind}; add it under `providers` if it is compatible")
    if (base or HOSTS[prefix].needs_url) and not base.startswith(("http://", "https://")):
        raise _LeftOutError("the file does not give its api_base as a URL")
    return HOSTS[prefix]


def _key_env(source: Source, place: str, provider: str, host: Host, base: str, key: str) -> str | None:
    variable = key.removeprefix(_FROM_ENVIRONMENT)
    if variable != key and not exposure("key_env", variable, prose=False):
        return variable
    if key.lower() in _NO_KEY:
        return None
    if key:
        source.note(f"{place}: its api_key is not copied; put it in the variable {provider.upper()}_KEY")
        return f"{provider.upper()}_KEY"
    if base and host.key_env and not host.needs_url:  # A vendor's key is not for another address.
        source.note(f"{place}: it has its own api_base and no api_key, so it is sent no key; set `key_env` if need be")
        return None
    return host.key_env


def _traits(reader: _Reader, params: Mapping[str, Any], info: Mapping[str, Any]) -> dict[str, Any]:
    traits: dict[str, Any] = {}
    for field, name in _SIZES.items():
        if size := int(reader.number(info, field, most=1e9) or 0):
            traits[name] = size
    for field, name in _PRICES.items():
        if (price := reader.number({**info, **params}, field, most=1)) is not None:
            traits.setdefault("cost", {})[name] = round(price * 1e6, 9)
    for field, name in _ABILITIES.items():
        if (able := BOOLEANS.get(str(info.get(field)).lower())) is not None:
            traits[name] = able
        elif info.get(field) is not None:
            reader.refuse(field, "true or false")
    return traits
