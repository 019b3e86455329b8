"""The OpenAPI 3.1 document, generated from the routes' own types."""

import inspect
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Final

import msgspec

from rootway.server.access import NEEDS
from rootway.server.api import Endpoint
from rootway.server.errors import ErrorBody

_JSON: Final = "application/json"
_TEXT: Final = {"type": "string"}
_HEADERS: Final = {
    "X-Rootway-User": "The end user behind the key.",
    "X-Rootway-Thread": "The conversation that the turn belongs to.",
    "Idempotency-Key": "A repeat with the same key gets the first result.",
}

Schema = dict[str, Any]


def document(endpoints: Sequence[Endpoint]) -> Schema:
    used = (kind for e in endpoints for kind in (e.body, e.query, *_responses(e)) if kind and not isinstance(kind, str))
    types = list(dict.fromkeys((ErrorBody, *used)))
    found, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, found, strict=True))
    paths: dict[str, Schema] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint, schemas, components)
    return {
        "openapi": "3.1.0",
        "info": {"title": "rootway", "version": version("rootway")},
        "security": [{"key": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _responses(endpoint: Endpoint) -> tuple[Any, ...]:
    return endpoint.returns if isinstance(endpoint.returns, tuple) else (endpoint.returns,)


def _operation(endpoint: Endpoint, schemas: dict[Any, Schema], components: dict[str, Schema]) -> Schema:
    summary, _, more = (inspect.getdoc(endpoint.handler) or "").partition("\n")
    content = dict(
        (kind, {"schema": _TEXT}) if isinstance(kind, str) else (_JSON, {"schema": schemas[kind]})
        for kind in _responses(endpoint)
    )
    operation: Schema = {
        "operationId": f"{endpoint.handler.__module__.rpartition('.')[2]}.{endpoint.handler.__name__}",
        "tags": [endpoint.tag],
        "summary": summary,
        "description": f"{more} Needs {NEEDS[endpoint.may]}.".strip(),
        "parameters": _parameters(endpoint, schemas, components),
        "responses": {
            "200": {"description": "Done.", "content": content},
            "default": {"description": "An error.", "content": {_JSON: {"schema": schemas[ErrorBody]}}},
        },
    }
    if endpoint.body:
        operation["requestBody"] = {"content": {_JSON: {"schema": schemas[endpoint.body]}}}
    return operation | ({"security": []} if endpoint.may == "public" else {})


def _parameters(endpoint: Endpoint, schemas: dict[Any, Schema], components: dict[str, Schema]) -> list[Schema]:
    parameters = [{"name": name, "in": "path", "required": True, "schema": _TEXT} for name in endpoint.parameters]
    if endpoint.query:
        query = components[schemas[endpoint.query]["$ref"].rpartition("/")[2]]
        parameters += [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ]
    if endpoint.may == "turn":
        parameters += [{"name": n, "in": "header", "description": d, "schema": _TEXT} for n, d in _HEADERS.items()]
    return parameters
