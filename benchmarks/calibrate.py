"""Fits the scales of routing/classifier/calibration.py, and checks them on corpora that the fit did not see.

usage: python -m benchmarks.calibrate CORPUS_DIR...

Each corpus is used whole, and cut down to small rosters whose dropped missions become turns that nobody owns.
Corpora whose names start with the same word count as one source, and are held out together.
"""

import random
import re
import string
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks.rosters import read_cases
from rootway.config import load_config
from rootway.contracts.config import Config
from rootway.contracts.reasoning import Encoder, Encoders, Floats
from rootway.routing.classifier import calibration
from rootway.routing.classifier.calibration import Clues, Scale
from rootway.routing.classifier.reading import Classifier
from rootway.routing.classifier.scoring import Scores
from rootway.runtime.compiling import compile_scorers

Turns = list[tuple[str, str | None]]
CUTS = [(1, 2), (1, 8), (2, 2), (2, 2), (3, 0), (3, 4), (4, 10), (5, 3), (6, 20), (12, 5), (40, 5)]
WHOLE_WEIGHT = 8


class Sample(NamedTuple):
    corpus: str
    whole: bool
    scores: list[Scores]
    labels: list[int]

    @property
    def weight(self) -> float:
        return (WHOLE_WEIGHT if self.whole else 1) / max(len(self.labels), 100)


class Remembering:
    def __init__(self, encoder: Encoder) -> None:
        self.id, self._encoder = encoder.id, encoder
        self._known: dict[str, Floats] = {}

    def encode(self, texts: Sequence[str]) -> Floats:
        new = [text for text in texts if text not in self._known]
        self._known.update(zip(new, self._encoder.encode(new), strict=True))
        return np.array([self._known[text] for text in texts])


def opening_turns(folder: Path) -> Turns:
    """The turns that their content alone decides."""
    cases = [case for case in read_cases(folder) if case.get("kind", "plain") in ("plain", "nomatch")]
    firsts = {case.get("thread", place): case for place, case in reversed(list(enumerate(cases)))}
    return [(case["text"], case["mission"]) for case in firsts.values()]


def gibberish(draw: random.Random) -> str:
    keys = string.ascii_lowercase if draw.random() < 0.85 else string.digits
    return " ".join("".join(draw.choices(keys, k=draw.randint(3, 8))) for _ in range(draw.randint(1, 4)))


def cuts_of(config: Config, turns: Turns, strays: Turns) -> Iterator[tuple[Config, Turns]]:
    for seed, (missions, examples) in enumerate(CUTS):
        if missions >= len(config.missions):
            continue
        draw = random.Random(seed)
        kept = {
            name: replace(mission, examples=tuple(draw.sample(mission.examples, min(examples, len(mission.examples)))))
            for name, mission in draw.sample(list(config.missions.items()), missions)
        }
        shuffled = draw.sample(turns, len(turns))
        owned = [turn for turn in shuffled if turn[1] in kept][:600]
        count = max(2, len(owned) // 9)
        near = [turn for turn in shuffled if turn[1] not in kept][:count]
        # The fewer missions a roster has, the more of life lies outside it.
        far = draw.choices(strays, k=max(count, len(owned) // missions)) if strays else []
        noise: Turns = [(gibberish(draw), None) for _ in range(len(far) // 3)]
        yield replace(config, missions=kept), owned + near + far + noise


def collect(folders: Sequence[Path]) -> dict[str, list[Sample]]:
    corpora = {folder.name: (load_config(folder / "rootway.yaml").config, opening_turns(folder)) for folder in folders}
    strays = max(([turn for turn in turns if turn[1] is None] for _, turns in corpora.values()), key=len)
    loaded = compile_scorers(corpora[folders[0].name][0], Path())
    if loaded.encoder is None:
        sys.exit(loaded.problem)
    encoder = Remembering(loaded.encoder)
    samples: dict[str, list[Sample]] = {"WORDS_ALONE": [], "FAST": [], "DEEP": []}
    for corpus, full in corpora.items():
        for place, (config, turns) in enumerate([full, *cuts_of(*full, strays)]):
            config = replace(config, encoder=Encoders(model=None))
            alone, both = (compile_scorers(config, Path(), encoder=given).classifier for given in (None, encoder))
            if not (isinstance(alone, Classifier) and isinstance(both, Classifier)):
                raise TypeError("Only the built-in classifier has these scales.")
            texts = [text for text, _ in turns]
            fast = list(map(both.scoring.by_words, texts))
            deep = list(map(both.scoring.with_vector, fast, encoder.encode(texts)))
            labels = [both.labels.get(mission or "", -1) for _, mission in turns]
            for rung, scores in zip(samples.values(), (map(alone.scoring.by_words, texts), fast, deep), strict=True):
                rung.append(Sample(corpus, place == 0, list(scores), labels))
    return samples


def fit(samples: Sequence[Sample]) -> Scale:
    clues = np.array([scores.clues for sample in samples for scores in sample.scores])
    owned = np.array([label >= 0 for sample in samples for label in sample.labels])
    weight = np.array([sample.weight for sample in samples for _ in sample.labels])
    penalty = 1e-3 * np.eye(clues.shape[1])
    weights = np.zeros(clues.shape[1])
    for _ in range(12):  # Newton's method, for a logistic regression.
        chance = 1 / (1 + np.exp(-clues @ weights))
        curvature = (clues.T * weight * chance * (1 - chance)) @ clues + penalty
        weights -= np.linalg.solve(curvature, clues.T @ (weight * (chance - owned)) + penalty @ weights)
    grid = np.arange(6, 18, 0.25)
    loss = np.zeros_like(grid)
    for sample in samples:
        for scores, label in zip(sample.scores, sample.labels, strict=True):
            if label in scores.leaders:
                crowding = _fitted_to(scores, calibration.FAST._replace(sharpness=1.0)).sharpness
                logits = np.outer(grid * crowding, [*map(calibration.height, scores.leads)])
                loss += sample.weight * (np.log(np.exp(logits).sum(1)) - logits[:, scores.leaders.index(label)])
    return Scale(grid[loss.argmin()].item(), Clues(*weights.round(2).tolist()))


def check(sample: Sample, scale: Scale) -> str:
    """Accuracy of the likeliest outcome, and how far its stated chance is from the share that are right."""
    said, right = [], []
    for scores, label in zip(sample.scores, sample.labels, strict=True):
        rescaled = replace(scores, scale=_fitted_to(scores, scale), owned=calibration.owned_chance(scale, scores.clues))
        missions, chances, unowned = rescaled.chances()
        said.append(max(chances[0], unowned))
        right.append(label == (missions[0] if chances[0] > unowned else -1))
    gaps = np.bincount((np.array(said) * 10).astype(int), np.array(said) - right)
    return f"accuracy {np.mean(right):.1%}, calibration error {abs(gaps).sum() / len(said):.1%}"


def _fitted_to(scores: Scores, scale: Scale) -> Scale:
    return calibration.for_roster(scale, len(scores.values) - 1, Clues(*scores.clues).typical)


def _source(sample: Sample) -> str:
    return re.split(r"[^a-z]", sample.corpus)[0]


def main(folders: Sequence[Path]) -> None:
    for rung, samples in collect(folders).items():
        scale = fit(samples)
        print(f"{rung}: Final = Scale({scale.sharpness}, Clues{tuple(scale.weights)})")
        for sample in (sample for sample in samples if sample.whole):
            others = [other for other in samples if _source(other) != _source(sample)] or samples
            print(f"  {sample.corpus:18} fitted: {check(sample, scale)}; held out: {check(sample, fit(others))}")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
