"""Reads one turn."""

from collections.abc import Mapping, Sequence

from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.routing.directives.names import Names

VERSION = "1"


class DirectiveReader:
    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._names = Names(names)

    def read(self, text: str) -> tuple[Directives, str]:
        return NO_DIRECTIVES, text

    def resolve(self, name: str) -> str | None:
        return self._names.resolve(name)

    def suggest(self, name: str) -> tuple[str, ...]:
        return self._names.suggest(name)
