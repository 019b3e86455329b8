"""Turns a stored set of artifacts into what a router runs under, from the text that is still kept."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from msgspec.structs import replace

from rootway.contracts.config import Config
from rootway.contracts.evidence import Evidence
from rootway.contracts.ids import time_of
from rootway.contracts.terms import GENERAL
from rootway.learning.artifacts import ARTIFACTS, NOTHING, Learned, Lesson, Rule
from rootway.learning.caches import StoredCache, TrialCache
from rootway.learning.controller import Controller, address_of
from rootway.learning.rules import RuleBook, phrase_of
from rootway.learning.wording import Wording
from rootway.routing.policy import ROWS, Policy
from rootway.runtime.live import FACTORY, Artifacts
from rootway.runtime.notices import Notices
from rootway.store.store import Store


def active_artifacts(store: Store, config: Config) -> Artifacts:
    """What a router on this store runs under. Changes nothing."""
    learned = Controller(store.facts).value(ARTIFACTS, Learned)
    if learned is None:
        return FACTORY
    notices = Notices(store.facts)
    notices.catch_up()
    requests = read_sources(learned, Wording(store.texts, config), notices.is_quarantined)
    return assemble(learned, requests, store, on_trial=True)


def usable_sources(learned: Learned, is_quarantined: Callable[[float], bool]) -> list[Lesson]:
    return [
        lesson
        for lesson in learned.sources()
        if not (is_quarantined(lesson.labelled_at) or is_quarantined(time_of(lesson.decision) or 0))
    ]


def read_sources(learned: Learned, wording: Wording, is_quarantined: Callable[[float], bool]) -> dict[str, str]:
    return wording.requests((lesson.decision, lesson.typed) for lesson in usable_sources(learned, is_quarantined))


def assemble(learned: Learned, requests: Mapping[str, str], store: Store, *, on_trial: bool = False) -> Artifacts:
    """A turn that is not among `requests` teaches nothing, and the id then says that the set is no longer whole.

    Its fit is kept in the store, unless it is only `on_trial`.
    """
    if learned == NOTHING:
        return FACTORY
    examples: dict[str | None, list[tuple[str, float]]] = {}
    for lesson in learned.lessons:
        if request := requests.get(lesson.decision):
            mission = None if lesson.mission == GENERAL or lesson.follows else lesson.mission
            examples.setdefault(mission, []).append((request, lesson.weight))
    lost = sorted({lesson.decision for lesson in learned.sources()} - requests.keys())
    cache = StoredCache(store, [lesson.decision for lesson in learned.lessons if lesson.decision in requests])
    return Artifacts(
        id=address_of(learned) + (f"-{address_of(lost)[:6]}" if lost else ""),
        examples=examples,
        policy=_policy(learned),
        rule=_rule(learned.rules, requests),
        confused=frozenset((pair.routed, pair.belonged) for pair in learned.confusions),
        priors={mission: support.strong for mission, support in learned.priors.items()},
        cache=TrialCache(cache) if on_trial else cache,
    )


def _policy(learned: Learned) -> Policy | None:
    """Only a bar can move, and only upwards: the order of the rows and the privacy floor stay the factory's."""
    if not (learned.thresholds or learned.no_match_share):
        return None
    bars = cast("Mapping[str, float]", learned.thresholds)
    rows = tuple(replace(row, at_least=max(row.at_least, bars.get(row.name, 0))) for row in ROWS)
    return Policy(version=f"{Policy().version}+learned", rows=rows, no_match_share=learned.no_match_share or 0.0)


def _rule(rules: Sequence[Rule], requests: Mapping[str, str]) -> Callable[[str], Evidence | None] | None:
    phrases = {phrase: rule for rule in rules if (phrase := phrase_of(rule, requests))}
    return RuleBook(phrases) if phrases else None
