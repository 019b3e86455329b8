"""Gathers what the fit learns from, and merges near examples when there are more than it has room for."""

import re
from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rootway.contracts.config import Config
from rootway.contracts.reasoning import Floats
from rootway.routing.classifier.background import GIBBERISH, OTHER_LANGUAGES, OTHER_SUBJECTS, SMALL_TALK
from rootway.routing.classifier.lexicon import unit_rows
from rootway.routing.classifier.words import words_of

Learned: TypeAlias = Mapping[str | None, Sequence[tuple[str, float]]]

_USUAL_ROWS: Final = 2560
"""Fitting costs the cube of this, and each turn is compared with every row."""
_ROWS_OF_EACH: Final = 4
_MAX_ROWS: Final = 4200
_MAX_ROWS_OF_ONE: Final = 512
_MANY: Final = 500
"""With more examples than this, the background matters little and is merged into a few rows."""
_BACKGROUND_ROWS: Final = 24
_FEW: Final = 5
"""With fewer examples than this, each subject that a description lists is one more."""
_MAX_CHARACTERS: Final = 2000
_NAME_BREAK: Final = re.compile(r"[_.\-]+|(?<=[a-z])(?=[A-Z])")
_LIST_BREAK: Final = re.compile(r"[,;.:、，。]\s*|\s(?:and|or)\s")


class Example(NamedTuple):
    """Missions are labelled from 0, in the roster's order. The labels after them are the offsets below."""

    text: str
    label: int
    weight: float = 1.0
    said: bool = True
    """False for a name or a description, which is not how a user would ask."""


OUT_OF_SCOPE: Final = 0
FOREIGN: Final = 1
TALK: Final = 2
ELSEWHERE: Final = 3


def gather(config: Config, learned: Learned) -> list[Example]:
    """Every example, in the order of the labels."""
    examples = []
    for label, (name, mission) in enumerate(config.missions.items()):
        names = [_NAME_BREAK.sub(" ", called) for called in (name, *mission.aliases)]
        topics = _LIST_BREAK.split(mission.description) if len(mission.examples) < _FEW else []
        about = dict.fromkeys([*names, *filter(str.strip, [mission.description, *topics])], False)
        texts = about | dict.fromkeys(mission.examples, True)
        examples += [Example(text, label, said=said) for text, said in texts.items() if text.strip() or not said]
        examples += [Example(text, label, weight) for text, weight in learned.get(name, ())]
    none = len(config.missions)
    examples += [Example(text, none + OUT_OF_SCOPE) for text in config.out_of_scope]
    examples += [Example(text, none + OUT_OF_SCOPE, weight) for text, weight in learned.get(None, ())]
    if is_foreign(config):
        examples += [Example(text, none + FOREIGN) for text in OTHER_LANGUAGES]
    examples += [Example(text, none + TALK) for text in SMALL_TALK + GIBBERISH]
    examples += [Example(text, none + ELSEWHERE) for text in OTHER_SUBJECTS]
    return [example._replace(text=example.text[:_MAX_CHARACTERS]) for example in examples if example.weight > 0]


def is_foreign(config: Config) -> bool:
    """Whether a good part of the roster is in a language other than English."""
    english = words_of(" ".join(OTHER_SUBJECTS)).keys()
    foreign = words_of(" ".join(OTHER_LANGUAGES)).keys()
    texts = [words_of(text[:200]) for one in config.missions.values() for text in one.examples[:3] or [one.description]]
    return 4 * sum(len(foreign & words) > len(english & words) for words in texts) >= len(texts)


def merge(labels: NDArray[np.int64], vectors: Floats, missions: int) -> list[NDArray[np.int64]]:
    """The examples that make up each row of the fit: one to a row, unless their label has more than its share."""
    sizes = np.bincount(labels)
    most = min(max(_USUAL_ROWS, _ROWS_OF_EACH * len(sizes)), _MAX_ROWS)
    share = next((n for n in range(_MAX_ROWS_OF_ONE, 1, -1) if np.minimum(sizes, n).sum() <= most), 1)
    rows: list[NDArray[np.int64]] = []
    outweighs_background = sizes[:missions].sum() > _MANY
    for label, members in enumerate(np.split(np.arange(len(labels)), sizes.cumsum()[:-1])):
        room = _BACKGROUND_ROWS if outweighs_background and label >= missions + TALK else share
        if len(members) <= room:
            rows += list(members[:, None])
        else:
            clusters = _cluster(vectors[members], room)
            rows += [members[clusters == cluster] for cluster in np.unique(clusters)]
    return rows


def _cluster(vectors: Floats, count: int) -> NDArray[np.int64]:
    """A few rounds of k-means on the sphere, from evenly spaced starts."""
    centres = vectors[np.linspace(0, len(vectors) - 1, count).astype(int)]
    for _ in range(3):
        totals = np.zeros_like(centres)
        np.add.at(totals, (vectors @ centres.T).argmax(1), vectors)
        centres = unit_rows(totals)
    nearest: NDArray[np.int64] = (vectors @ centres.T).argmax(1)
    return nearest
