"""Slash commands, which count only as the very first thing in a turn."""

import re
from typing import cast

from msgspec.structs import replace

from rootway.contracts.directives import Command, Directives
from rootway.routing.directives.names import Names, name_key

_COMMAND = re.compile(
    r"[\r\n\ufeff]{0,20} {0,3}/(use|approve|deny|why|wrong|help)(?=$|\s|[:,.!?](?:\s|$)):?", re.I | re.A
)
_APPROVAL_CODE = re.compile(r"\s{1,20}[#`\"']?((?=[a-z]{0,5}\d)[a-z\d]{6})(?![\w-])[`\"']?", re.I | re.A)
_DECISION_ID = re.compile(r"\s{1,20}[`\"']?([a-f\d]{20})(?![\w-])[`\"']?", re.I | re.A)
_ARGUMENT = re.compile(r"[ \t\xa0]{1,20}[@#]?[`\"'“‘]?(\S{1,200}?)[`\"'”’]?[,.:;!?]*(?=\s|$)")
_RELEASING = frozenset(("auto", "automatic"))
_MOST_NAME_WORDS = 12


def read_command(text: str, names: Names) -> tuple[Directives, int] | None:
    """The command that opens the turn, and where it ends."""
    found = _COMMAND.match(text)
    if found is None:
        return None
    command, end = cast(Command, found[1].lower()), found.end()
    directives = Directives(command=command, correction=command == "wrong")
    if command in ("use", "wrong"):
        return _with_mission(directives, text, end, names)
    if command == "why" and (code := _DECISION_ID.match(text, end)):
        return replace(directives, code=code[1].lower()), code.end()
    if command in ("approve", "deny") and (code := _APPROVAL_CODE.match(text, end)):
        return replace(directives, code=code[1].upper()), code.end()
    return directives, end


def _with_mission(directives: Directives, text: str, start: int, names: Names) -> tuple[Directives, int]:
    spellings: list[tuple[str, int]] = []
    key, end = "", start
    while len(spellings) < _MOST_NAME_WORDS and (word := _ARGUMENT.match(text, end)):
        key, end = key + name_key(word[1]), word.end()
        spellings.insert(0, (key, end))
    using = directives.command == "use"
    if not spellings:
        return replace(directives, unclear=() if using else None), start
    first, first_end = spellings[-1]
    exact = ((names.missions.get(key), end) for key, end in spellings)
    mission, end = next((found for found in exact if found[0]), (None, first_end))
    if mission is None and using and first in _RELEASING:
        return replace(directives, release=True), first_end
    if mission is None:
        near = ((names.resolve(key), end) for key, end in spellings)
        mission, end = next((found for found in near if found[0]), (None, first_end))
    if mission is not None:
        return replace(directives, standing=mission) if using else replace(directives, corrected_to=mission), end
    if using or len(spellings) == 1:
        return replace(directives, unclear=names.suggest(first)), first_end
    return directives, start
