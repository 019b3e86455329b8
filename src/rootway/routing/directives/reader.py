"""Reads one turn: its command, and then its words if any of them could be a directive."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.routing.directives.commands import read_command
from rootway.routing.directives.names import Names
from rootway.routing.directives.prefilter import SHORT, Prefilter

if TYPE_CHECKING:
    from rootway.routing.directives.grammar import Grammar

VERSION = "4"
"""Changes whenever some turn would be read differently."""


class DirectiveReader:
    """Holds nothing but the roster's names, so one reader serves any number of threads."""

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._names = Names(names)
        self._prefilter = Prefilter(names)

    def read(self, text: str) -> tuple[Directives, str]:
        """The directives, and the request: the text without them, or `text` itself if there are none."""
        if "/" in text[:24] and (command := read_command(text, self._names)):
            return self._grammar.after_command(command[0], text[command[1] :])
        if len(text) <= SHORT and not self._prefilter.passes(text):
            return NO_DIRECTIVES, text
        return self._grammar.read_words(text)

    def resolve(self, name: str) -> str | None:
        """The mission that a name or alias means, allowing one unambiguous slip."""
        return self._names.resolve(name)

    def prepare(self) -> None:
        """Build the grammar now, so that no turn waits for it."""
        self._grammar.read_words("")

    @cached_property
    def _grammar(self) -> "Grammar":
        from rootway.routing.directives.grammar import Grammar

        return Grammar(self._names, self._prefilter)
