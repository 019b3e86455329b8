"""The routes of a semantic-router file, as missions."""

import itertools
from typing import Any, Final

from rootway.config.coherence import MAX_NAME_CHARACTERS
from rootway.contracts.terms import AUTO, GENERAL
from rootway.migration.importing.source import Source, holds_secret, shown
from rootway.routing.directives import name_key

_WHY: Final = "; rootway has its own encoder, and calibrates its own thresholds"


def is_route_file(data: object) -> bool:
    return isinstance(data, dict) and not data.keys().isdisjoint(("routes", "routers", "router_type"))


class Missions:
    """Routes of one name, as a chain or a merge has them, become one mission."""

    def __init__(self) -> None:
        self.missions: dict[str, dict[str, Any]] = {}
        self.names: dict[str, str] = {}
        """The mission of each route."""
        self._taken = {AUTO, GENERAL, ""}

    def add_file(self, source: Source) -> None:
        if not self._add_router(source, source.data, "the router"):
            raise source.refusal(
                "holds no routes. A router on a remote index is saved without them: "
                "save one that is built on a local index from `router.routes`"
            )

    def _add_router(self, source: Source, value: object, place: str) -> int:
        router = source.mapping(value, place)
        source.leave(place, router, ("router_type", "routes", "routers"), _WHY)
        routes, inner = (source.items(router.get(key), f"`{key}` of {place}") for key in ("routes", "routers"))
        for number, route in enumerate(routes, 1):
            self._add_route(source, route, f"route {number} of {place}")
        if inner:
            source.note(f"{place}: the routes of its {len(inner)} routers are joined; their order is not kept")
        elif not routes:
            source.note(f"{place}: its routes are not in the file, so none is carried over")
        return len(routes) + sum(self._add_router(source, each, f"router {n}") for n, each in enumerate(inner, 1))

    def _add_route(self, source: Source, value: object, place: str) -> None:
        route = source.mapping(value, place)
        if not (name := source.text(route.get("name"), f"the name of {place}")):
            raise source.refusal(f"{place} has no name")
        if holds_secret(name):
            raise source.refusal(f"the name of {place} looks like a secret key; rename it")
        place, mission = f"route {shown(name)}", self._mission(source, route["name"], name)
        source.leave(place, route, ("name", "description", "utterances"))
        given = source.items(route.get("utterances"), f"the utterances of {place}")
        texts = [source.text(each, place) for each in given if isinstance(each, str) and not holds_secret(each)]
        if lost := len(given) - len(texts):
            source.note(f"{place}: not carried over: {lost} utterances that are not text, or hold a secret")
        description = source.text(route.get("description"), f"the description of {place}")
        if holds_secret(description):
            source.note(f"{place}: not carried over: its description, which holds a secret")
        elif description:
            mission.setdefault("description", description)
        if examples := list(dict.fromkeys(filter(None, [*mission.get("examples", ()), *texts]))):
            mission["examples"] = examples
        if not mission:
            mission["description"] = name
            source.note(f"{place}: has no text to learn from, so its name is its description; add examples")

    def _mission(self, source: Source, route: str, name: str) -> dict[str, Any]:
        if route not in self.names:
            stem = "".join(filter(str.isprintable, name))[: MAX_NAME_CHARACTERS - 12]
            spellings = itertools.chain([stem, f"{stem}_route"], (f"{stem}_route_{n}" for n in itertools.count(2)))
            self.names[route] = free = next(each for each in spellings if name_key(each) not in self._taken)
            self._taken.add(name_key(free))
            if free != route:
                source.note(f"route {shown(name)}: no mission can have that name here, so it is {shown(free)}")
        return self.missions.setdefault(self.names[route], {})
