"""Missions whose examples do not tell them apart."""

from collections import defaultdict
from typing import Final

from msgspec import Struct

from rootway.config import LoadedConfig
from rootway.runtime.compiling import held_out

# In a good roster many an example loses narrowly when it is left out, just because it is the only one of its sort.
_CLEAR_LOSS: Final = -0.15
_SEVERAL: Final = 3
_SHARE_OF_EXAMPLES: Final = 0.15
_PAIRS: Final = 20
_EXAMPLES: Final = 5


class Blamed(Struct, frozen=True):
    example: str
    line: int
    mission: str
    resembles: str
    margin: float


class Confusable(Struct, frozen=True):
    """`lost` of the pair's `of` examples would go to the other mission if they were not examples."""

    missions: tuple[str, ...]
    lost: int
    of: int
    examples: tuple[Blamed, ...]


def confusable_missions(loaded: LoadedConfig) -> list[Confusable]:
    """The worst pairs first, each with the examples that are most to blame."""
    missions = loaded.config.missions
    places = {(name, text): n for name, mission in missions.items() for n, text in enumerate(mission.examples)}
    losses: defaultdict[tuple[str, ...], list[Blamed]] = defaultdict(list)
    for name, example, rival, margin in held_out(loaded.config, loaded.path.parent):
        if margin < 0:
            line = loaded.line_of("missions", name, "examples", places.get((name, example), -1))
            losses[tuple(sorted((name, rival)))].append(Blamed(example, line, name, rival, round(margin, 3)))
    found = []
    for pair, blamed in sorted(losses.items(), key=lambda item: sum(loss.margin for loss in item[1])):
        blamed.sort(key=lambda loss: loss.margin)
        total = sum(len(missions[name].examples) for name in pair)
        if blamed[0].margin < _CLEAR_LOSS or len(blamed) >= max(_SEVERAL, _SHARE_OF_EXAMPLES * total):
            found.append(Confusable(pair, len(blamed), total, tuple(blamed[:_EXAMPLES])))
    return found[:_PAIRS]
