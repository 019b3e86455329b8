"""A JSON Schema of rootway.yaml, for editors."""

from typing import Any

import msgspec

from rootway.contracts.config import Config


def config_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Config)}
