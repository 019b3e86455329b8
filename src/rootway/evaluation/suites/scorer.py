"""The contract of a lexical scorer."""

import itertools
import math
from collections.abc import Callable

from rootway.contracts.config import Config
from rootway.contracts.evidence import Evidence
from rootway.contracts.missions import Mission
from rootway.contracts.reasoning import Encoder, Scorer
from rootway.evaluation.suites.harness import (
    AWKWARD_TEXTS,
    Check,
    SuiteReport,
    expect,
    expect_same_on_threads,
    run_suite,
)

ScorerFactory = Callable[[Config], Scorer]

_EXAMPLES = {
    "billing": ("Refund my last invoice", "Why was my card charged twice?", "Send me the invoice for March"),
    "servers": ("Restart the web server", "The database disk is full", "Is the backup server down?"),
    "travel": ("Book a flight to Lisbon", "Find a hotel near the airport", "Change the seat on my flight"),
}
_ROSTER = Config(missions={name: Mission(examples=examples) for name, examples in _EXAMPLES.items()})
_TEXTS = [text for examples in _EXAMPLES.values() for text in examples]
_UNRELATED = "Who painted the ceiling of that chapel?"
_LONGEST_FOCUS = 10_000


def check_scorer(build: ScorerFactory, encoder: Encoder | None = None) -> SuiteReport:
    """`build` makes the scorer of a roster. Give the encoder that it works with, to have `refine` checked too."""

    if encoder is None:
        return run_suite("scorer", build, _CHECKS)

    def refines_only_the_shortlist(build: ScorerFactory) -> None:
        """Refining gives semantic evidence about the shortlist, and about no other mission."""
        scorer = build(_ROSTER)
        for text, shortlist in itertools.product(_TEXTS, [("travel",), ("servers", "billing")]):
            reading = scorer.read(text)
            evidence = scorer.refine(reading, encoder.encode([reading.focus])[0], shortlist)
            expect(set(evidence.missions) <= set(shortlist), "it named a mission outside the shortlist")
            expect(_is_sound(evidence, "semantic"), "its evidence was malformed")

    return run_suite("scorer", build, [*_CHECKS, Check("component_test", refines_only_the_shortlist)])


def _is_sound(evidence: Evidence, source: str = "lexical") -> bool:
    chances = (*evidence.strengths, evidence.unowned)
    return (
        evidence.source == source
        and len(set(evidence.missions)) == len(evidence.missions) == len(evidence.strengths)
        and set(evidence.missions) <= set(_EXAMPLES)
        and all(math.isfinite(chance) and 0 <= chance <= 1 for chance in chances)
        and sum(chances) <= 1.01
        and list(evidence.strengths) == sorted(evidence.strengths, reverse=True)
    )


def gives_sound_evidence(build: ScorerFactory) -> None:
    """Its lexical evidence names the roster's missions once each, best first, with chances that total at most 1."""
    scorer = build(_ROSTER)
    for text in (*_TEXTS, _UNRELATED):
        expect(_is_sound(evidence := scorer.read(text).evidence()), f"it gave {evidence}")


def scores_what_it_is_asked_about(build: ScorerFactory) -> None:
    """A mission that is named in `also` is always scored."""
    reading = build(_ROSTER).read(_TEXTS[0])
    for name in _EXAMPLES:
        expect(name in reading.evidence((name,)).missions, f"{name} was left out")


def knows_its_examples(build: ScorerFactory) -> None:
    """Each example leads to its own mission, and makes that mission plausible."""
    scorer = build(_ROSTER)
    for name, examples in _EXAMPLES.items():
        for text in examples:
            reading = scorer.read(text)
            expect(reading.evidence().missions[:1] == (name,), f"{text!r} did not lead to {name}")
            expect(0.5 <= reading.chance(frozenset({name}), None) <= 1, f"{text!r} did not make {name} plausible")
            expect(reading.second_request(name) is None, f"it found a second request in {text!r}")


def can_say_no(build: ScorerFactory) -> None:
    """An unrelated turn is more likely unowned than any example is."""
    scorer = build(_ROSTER)
    owned = max(scorer.read(text).evidence().unowned for text in _TEXTS)
    expect(scorer.read(_UNRELATED).evidence().unowned > owned, f"{_UNRELATED!r} was not")


def is_deterministic(build: ScorerFactory) -> None:
    """A turn gets the same evidence from any build of the same roster, whatever was read before it."""
    first, second = build(_ROSTER), build(_ROSTER)
    forwards = [first.read(text).evidence() for text in _TEXTS]
    expect(forwards == [second.read(text).evidence() for text in _TEXTS[::-1]][::-1], "two builds differed")


def keeps_words_out_of_evidence(build: ScorerFactory) -> None:
    """Evidence goes into the ledger, so it holds none of the turn's words."""
    expect("zanzibar" not in repr(build(_ROSTER).read("refund zanzibar").evidence()), "a word of the turn was in it")


def survives_awkward_text(build: ScorerFactory) -> None:
    """Empty, huge and unusual turns give sound evidence and a bounded focus."""
    scorer = build(_ROSTER)
    for text in AWKWARD_TEXTS:
        reading = scorer.read(text)
        expect(_is_sound(reading.evidence()) and len(reading.focus) <= _LONGEST_FOCUS, f"{text[:20]!r} did not")


def survives_a_bare_roster(build: ScorerFactory) -> None:
    """One mission with only a description can be routed to."""
    scorer = build(Config(missions={"billing": Mission(description="Invoices and refunds.")}))
    evidence = scorer.read("invoices and refunds").evidence()
    expect(_is_sound(evidence) and evidence.missions == ("billing",), f"it gave {evidence}")


def is_safe_on_threads(build: ScorerFactory) -> None:
    """Threads can share it."""
    scorer = build(_ROSTER)
    expect_same_on_threads(lambda text: scorer.read(text).evidence(), _TEXTS)


_CHECKS = (
    Check("contract_validation", gives_sound_evidence),
    Check("contract_validation", scores_what_it_is_asked_about),
    Check("component_test", knows_its_examples),
    Check("component_test", can_say_no),
    Check("component_test", is_deterministic),
    Check("component_test", keeps_words_out_of_evidence),
    Check("fault_test", survives_awkward_text),
    Check("fault_test", survives_a_bare_roster),
    Check("fault_test", is_safe_on_threads),
)
