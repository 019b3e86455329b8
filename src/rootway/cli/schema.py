"""A JSON Schema of rootway.yaml, for editors."""

from typing import Any

import msgspec

from rootway.adapters.models.wires import WIRES
from rootway.contracts.config import Config


def roster_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Config)
    sections = schema["$defs"]
    sections["Provider"]["properties"]["api"]["enum"] = list(WIRES)
    # As for the loader, a section or a list may be left empty.
    for section in sections.values():
        for part in (section, *section["properties"].values()):
            if part.get("type") in ("object", "array") and not part.get("required"):
                part["type"] = [part["type"], "null"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def schema_text() -> bytes:
    return msgspec.json.format(msgspec.json.encode(roster_schema())) + b"\n"
