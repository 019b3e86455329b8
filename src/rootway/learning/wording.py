"""The words of a turn that can teach something."""

from collections.abc import Iterable
from typing import Final

from rootway.contracts.config import Config
from rootway.routing.classifier.background import SMALL_TALK
from rootway.routing.classifier.passages import is_plain, passages_of
from rootway.routing.classifier.words import words_of
from rootway.routing.directives import DirectiveReader
from rootway.store import content
from rootway.store.database import Runner

_MAX_EXAMPLE: Final = 400
_LIKE_TALK: Final = 0.75
_FILLERS: Final = frozenset(("please", "it", "that", "and", "then"))


class Wording:
    def __init__(self, texts: Runner, config: Config) -> None:
        self._texts = texts
        self._reader = DirectiveReader({name: mission.aliases for name, mission in config.missions.items()})

    def requests(self, turns: Iterable[tuple[str, bool]]) -> dict[str, str]:
        """For each decision and whether it was typed, its request, while its text is kept."""
        typed = dict(turns)
        return {id: self._request(text, typed[id]) for id, text in content.turns(self._texts, list(typed))}

    def _request(self, text: str, typed: bool) -> str:
        """Without what was said to the router, and without what was pasted round it."""
        request = (self._reader.read(text)[1] if typed else text).strip()
        if is_plain(request):
            return request
        ranked = sorted(passages_of(request)[0], key=lambda passage: -passage.weight)
        chosen, room = [], _MAX_EXAMPLE
        for passage in ranked:
            if len(passage.text) <= room and passage.weight >= ranked[0].weight / 3:
                chosen.append(passage)
                room -= len(passage.text) + 1
        return " ".join(passage.text for passage in sorted(chosen, key=lambda passage: passage.place))


class SmallTalk:
    """Knows a turn that has no subject of its own, such as "yes, go ahead"."""

    def __init__(self) -> None:
        self._phrases = [frozenset(words_of(phrase)) for phrase in SMALL_TALK]
        self._words = frozenset().union(*self._phrases)

    def covers(self, request: str) -> bool:
        """Whether every word belongs to some stock phrase, most of which the turn repeats."""
        words = set(words_of(request))
        if not (telling := words - _FILLERS) <= self._words:
            return False
        return not telling.difference(*(one for one in self._phrases if len(one & words) >= _LIKE_TALK * len(one)))
