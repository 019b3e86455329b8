"""Checks a user's Cedar file when it is loaded."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Final, get_args

import cedarpy
import msgspec

from rootway.contracts.config import Config
from rootway.contracts.decision import Control
from rootway.contracts.errors import ConfigError
from rootway.contracts.terms import GENERAL, Role
from rootway.governance.policy import composed

SCHEMA: Final = files("rootway.governance").joinpath("schema.cedarschema").read_text("utf-8")

_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|//[^\n]*')


def check_policy(text: str, path: str, config: Config) -> None:
    """Refuse a policy file that is not valid for the schema, or that names an entity which the config lacks.

    A forbid of a misspelt name would be valid Cedar, and would forbid nothing.
    """
    known: dict[str, Sequence[str]] = {
        "Mission": [*config.missions, GENERAL],
        "Agent": list(config.agents),
        "Provider": list(config.providers),
        "Tool": list(config.tools),
        "Role": get_args(Role),
        "Command": get_args(Control),
    }
    problems = []
    for line, statement in _statements(composed(text)):
        causes = [error.error for error in cedarpy.validate_policies(statement, SCHEMA).errors]
        if not causes:
            tree = cedarpy.policies_to_json_str(statement)
            causes = [
                f'{kind}::"{name}" does not exist; known: {", ".join(known[kind][:20]) or "none"}'
                for kind, name in _entities_named(tree)
                if kind in known and name not in map(composed, known[kind])
            ]
            if composed(tree) != tree:
                causes.append("an escape splits an accent from its letter; write the composed character")
        problems += [f"{path}:{line}: {cause}" for cause in causes[:1]]
    if problems:
        raise ConfigError("\n".join(problems))


def _statements(text: str) -> list[tuple[int, str]]:
    """Each policy with its first line. Cedar's own errors carry no position."""
    masked = _STRING_OR_COMMENT.sub(lambda match: (" " if match[0][0] == "/" else "x") * len(match[0]), text)
    spans = (match.span() for match in re.finditer(r"\S[^;]*;?", masked))
    return [(text.count("\n", 0, start) + 1, text[start:end]) for start, end in spans]


def _entities_named(tree: str) -> list[tuple[str, str]]:
    found, pending = [], [msgspec.json.decode(tree)]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, dict) and node.keys() == {"type", "id"}:
            found.append((node["type"], node["id"]))
        elif isinstance(node, dict):
            pending += node.values()
    return found
