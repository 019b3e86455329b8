"""The Cedar policy: the base rules, a user's additions, and one way to ask them."""

import unicodedata
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any, Final

import cedarpy
from msgspec import Struct

from rootway.contracts.decision import Ruling
from rootway.contracts.turn import Principal

BASE: Final = files("rootway.governance").joinpath("base.cedar").read_text("utf-8")


def composed(text: str) -> str:
    """Cedar compares code points, so a forbid would miss a name whose accents were saved apart from their letters."""
    return unicodedata.normalize("NFC", text)


class Resource(Struct, frozen=True):
    type: str
    id: str
    attributes: Mapping[str, str | bool] = {}

    @property
    def uid(self) -> dict[str, str]:
        return {"type": self.type, "id": composed(self.id)}

    def to_entity(self, parents: Sequence["Resource"] = ()) -> dict[str, Any]:
        attributes = {k: composed(v) if isinstance(v, str) else v for k, v in self.attributes.items()}
        return {"uid": self.uid, "attrs": attributes, "parents": [parent.uid for parent in parents]}


class CedarPolicy:
    def __init__(self, additions: str, base: str) -> None:
        self._policies = cedarpy.PolicySet.from_str(f"{composed(additions)}\n{base}")
        self.knows_principals = bool(additions.strip())
        """The base rules read a principal's role and nothing else about it."""

    def ask(self, principal: Principal, action: str, resource: Resource, **context: bool | str | Resource) -> Ruling:
        asker = Resource("Principal", principal.id, {"user": principal.user or ""})
        memberships = [Resource("Role", principal.role), *(Resource("Group", group) for group in principal.groups)]
        related = [value for value in context.values() if isinstance(value, Resource)]
        request = {
            "principal": asker.uid,
            "action": {"type": "Action", "id": action},
            "resource": resource.uid,
            "context": {k: {"__entity": v.uid} if isinstance(v, Resource) else v for k, v in context.items()},
        }
        entities = [asker.to_entity(memberships), resource.to_entity(), *(other.to_entity() for other in related)]
        result = cedarpy.is_authorized(request, self._policies, entities)
        # Cedar skips a policy that errors, so a broken forbid would otherwise allow. An unreadable request errors too.
        if result.diagnostics.errors:
            return Ruling("unavailable", ("policy-error",))
        names = result.diagnostics.id_annotations_by_reason
        reasons = tuple(sorted(names.get(reason) or reason for reason in result.diagnostics.reasons))
        return Ruling("allowed" if result.allowed else "denied", reasons)
