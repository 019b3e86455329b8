"""What is most worth an operator's time: corrections to review, turns to label, missing missions and rules."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

import numpy as np
from msgspec import Struct

from rootway.contracts.errors import InputError
from rootway.contracts.reasoning import Floats
from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.learning.artifacts import ARTIFACTS, NOTHING, Learned
from rootway.learning.controller import Controller
from rootway.learning.drafting import draft
from rootway.learning.experience import Experience, chance_of, stands_alone
from rootway.learning.rules import phrase_of
from rootway.learning.wording import SmallTalk, Wording
from rootway.routing.classifier.background import OTHER_SUBJECTS, SMALL_TALK
from rootway.routing.classifier.lexicon import meanings_of, unit_rows
from rootway.routing.classifier.words import words_of
from rootway.runtime.compiling import load_word_vectors
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState

MAX_ITEMS: Final = 200
CLUSTER_NEEDS: Final = 4
_SURE: Final = 0.85
_DOUBTFUL_READ: Final = 400
_UNMATCHED_READ: Final = 1000
_ALIKE: Final = 0.55
_SAME_SUBJECT: Final = 0.4
_NEAR_THE_MIDDLE: Final = 0.55
_SHOWN: Final = 8
_KEYWORDS: Final = 4

Encode = Callable[[Sequence[str]], Floats]


class Review(Struct, frozen=True):
    """A user's correction. Correcting the same decision as an operator settles it, either way."""

    decision: str
    text: str | None
    was: str | None
    mission: str
    by: str


class Doubt(Struct, frozen=True):
    decision: str
    text: str
    mission: str | None
    disposition: str
    chance: float
    options: tuple[str, ...]
    similar: int
    """The other doubtful turns that a label on this one would speak for."""


class Cluster(Struct, frozen=True):
    """No-match turns on one subject. `examples` are the most typical, fit for a new mission in the roster."""

    size: int
    keywords: tuple[str, ...]
    examples: tuple[str, ...]
    decisions: tuple[str, ...]


class ProposedRule(Struct, frozen=True):
    id: str
    phrase: str
    mission: str
    decisions: tuple[str, ...]


class Inbox(Struct, frozen=True):
    reviews: list[Review]
    turns: list[Doubt]
    clusters: list[Cluster]
    rules: list[ProposedRule]


class Vectors:
    """Keeps the encodings that the last look at the inbox used, since the next one needs nearly the same."""

    def __init__(self) -> None:
        self._known: dict[str, dict[int, Floats]] = {}

    def of(self, live: LiveState, use: str, texts: Sequence[str]) -> Floats:
        """Measured from the middle of unrelated sentences, so that one scale of likeness fits every encoder."""
        everything = [*texts, *OTHER_SUBJECTS[::4]]
        if encoder := live.encoder:
            known, keys = self._known.get(use, {}), {text: hash((encoder.id, text)) for text in everything}
            if missing := [text for text, key in keys.items() if key not in known]:
                known = known | dict(zip(map(keys.__getitem__, missing), encoder.encode(missing), strict=True))
            self._known[use] = {key: known[key] for key in keys.values()}
            vectors = np.array([known[keys[text]] for text in everything])
        else:
            vectors = meanings_of([words_of(text) for text in everything], load_word_vectors())
        return unit_rows(vectors[: len(texts)] - vectors[len(texts) :].mean(0))


def gather_inbox(runtime: Runtime, controller: Controller, limit: int, vectors: Vectors) -> Inbox:
    if not 0 < limit <= MAX_ITEMS:
        raise InputError(f"the limit must be from 1 to {MAX_ITEMS}")
    live = runtime.live
    drafted = draft(runtime, live, controller.value(ARTIFACTS, Learned) or NOTHING)
    experience, talk = drafted.experience, SmallTalk()
    waiting = experience.unreviewed[::-1][:limit]
    said = Wording(runtime.store.texts, live.config).requests((c.origin, False) for c in waiting)
    worded = [r for r in experience.unlabelled if not talk.covers(experience.requests.get(r.decision.id, ""))]
    unowned = [label.record for label in drafted.labels if label.mission == GENERAL]
    unowned += [record for record in worded if record.decision.disposition == "no_match"]
    return Inbox(
        [Review(c.decision, said.get(c.origin), c.was, c.mission, c.by.user or c.by.id) for c in waiting],
        _doubts(partial(vectors.of, live, "doubts"), experience, worded, limit),
        _clusters(partial(vectors.of, live, "clusters"), experience, unowned[-_UNMATCHED_READ:], limit),
        [
            ProposedRule(rule.id, " ".join(phrase), rule.mission, tuple(one.decision for one, _ in rule.sources))
            for rule in drafted.proposed_rules[:limit]
            if (phrase := phrase_of(rule, drafted.requests))
        ],
    )


def _doubts(encode: Encode, experience: Experience, records: Sequence[Record], limit: int) -> list[Doubt]:
    """The most doubtful first, with more for each doubtful turn nearby, and no two that one label would settle."""
    open_ = [r for r in records if stands_alone(r) or r.decision.confidence.conflict]
    doubtful = sorted((record for record in open_ if chance_of(record) < _SURE), key=chance_of)[:_DOUBTFUL_READ]
    if not doubtful:
        return []
    texts = [experience.requests[record.decision.id] for record in doubtful]
    vectors = encode(texts)
    near = vectors @ vectors.T >= _ALIKE
    times = Counter(record.fingerprint for record in experience.recent)
    doubt = np.array([(1 - chance_of(record)) * times[record.fingerprint] ** 0.5 for record in doubtful])
    worth = doubt * (1 + np.log1p(near @ doubt) / 2)
    chosen: list[Doubt] = []
    while len(chosen) < limit and worth[best := int(worth.argmax())] > 0:
        decision, chance = doubtful[best].decision, round(chance_of(doubtful[best]), 3)
        options, similar = tuple(c.mission for c in decision.candidates), int(near[best].sum()) - 1
        chosen.append(Doubt(decision.id, texts[best], decision.mission, decision.disposition, chance, options, similar))
        worth[near[best]] = worth[best] = 0
    return chosen


def _clusters(encode: Encode, experience: Experience, records: Sequence[Record], limit: int) -> list[Cluster]:
    """Grow a cluster from the turn with the most neighbours, take it out, and go on. Strays join none."""
    if len(records) < CLUSTER_NEEDS:
        return []
    texts = [experience.requests[record.decision.id] for record in records]
    vectors = encode(texts)
    near = vectors @ vectors.T >= _SAME_SUBJECT
    elsewhere = Counter(
        word for text in (*experience.requests.values(), *SMALL_TALK, *OTHER_SUBJECTS) for word in words_of(text)
    )
    clusters = []
    free = np.ones(len(texts), bool)
    while (neighbours := near.sum(1)).max() >= CLUSTER_NEEDS:
        seed = int(neighbours.argmax())
        members = np.flatnonzero(near[seed])
        for _ in range(3):
            closeness = vectors @ unit_rows(vectors[members].sum(0, keepdims=True))[0]
            members = np.flatnonzero(free & (closeness >= _NEAR_THE_MIDDLE))
        if len(members) >= CLUSTER_NEEDS:
            typical = members[np.argsort(-closeness[members])].tolist()
            said = [texts[member] for member in typical]
            decisions = tuple(records[member].decision.id for member in typical)
            clusters.append(Cluster(len(said), _keywords(said, elsewhere), tuple(said[:_SHOWN]), decisions))
            free[members] = near[members] = near[:, members] = False
        near[seed] = False
    return sorted(clusters, key=lambda cluster: -cluster.size)[:limit]


def _keywords(texts: Sequence[str], everywhere: Counter[str]) -> tuple[str, ...]:
    """Words that are common in these texts, and rare outside them."""
    here = Counter(word for text in texts for word in words_of(text))
    repeated = [word for word, count in here.items() if count > 1 and 3 * count >= everywhere[word]]
    return tuple(sorted(repeated, key=lambda word: -(here[word] ** 2) / everywhere[word])[:_KEYWORDS])
