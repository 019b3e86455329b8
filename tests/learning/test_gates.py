"""What many corrections teach, on a roster of a realistic size, and what the gates make of wrong ones."""

import itertools
import random

import pytest

from rootway import Router
from rootway.learning.active import assemble
from rootway.learning.artifacts import Learned
from rootway.learning.errors import GatesFailedError, NothingToLearnError
from tests.learning.support import write_roster

FRAMES = (
    "can you check the {}",
    "I have a question about the {}",
    "what is the status of the {}",
    "something is off with the {}",
    "please look into the {} for me",
    "who handles the {}",
    "I need help with the {} today",
    "any news on the {}",
    "tell me about the {}",
    "we are waiting on the {}",
)
KNOWN = {
    "billing": ("March invoice", "subscription refund", "credit card we were charged on"),
    "support": ("app that crashes on upload", "password reset email", "slow dashboard"),
    "people": ("vacation days I have left", "parental leave policy", "health insurance for my partner"),
}
JARGON = {
    "billing": ("kestrel batch", "osprey tally"),
    "support": ("marmot widget", "quokka panel"),
    "people": ("lantern circle", "juniper cohort"),
}


def turns(subjects, frames):
    cases = [(f.format(s), mission) for mission, said in subjects.items() for s, f in itertools.product(said, frames)]
    return random.Random(0).sample(cases, len(cases))


def live_through(router, relabel=lambda place, mission: mission):
    cases = turns({mission: KNOWN[mission] + JARGON[mission] for mission in KNOWN}, FRAMES[:7])
    decided = [(router.route(text), mission) for text, mission in cases]
    for place, (decision, mission) in enumerate((d, m) for d, m in decided if d.mission != m):
        router.correct(decision, relabel(place, mission))


def unseen_errors(router):
    return sum(router.route(text).mission != mission for text, mission in turns(JARGON, FRAMES[7:]))


def status_of(candidate):
    return {gate.name: gate.status for gate in candidate.packet.gates}


def test_a_gain_is_claimed_on_held_out_corrections_and_shows_on_new_turns(router):
    live_through(router)
    candidate = router.learn(activate=True)
    assert status_of(candidate).items() >= {"held_out_not_worse": "passed", "gain_generalizes": "passed"}.items()
    assert candidate.report.past.fixed == candidate.report.new_labels == candidate.report.evidence.strong
    weights = {(lesson.strength, lesson.weight) for lesson in candidate.learned.lessons}
    assert weights == {("strong", 0.5), ("weak", 0.2)}
    assert unseen_errors(router) == 0
    router.rollback()
    assert unseen_errors(router) > 12


def test_a_tenth_of_wrong_corrections_still_leaves_a_better_router(router):
    live_through(router, lambda place, mission: mission if place % 10 else min(KNOWN.keys() - {mission}))
    router.learn(activate=True)
    assert unseen_errors(router) <= 4


def test_corrections_that_are_noise_are_refused(router):
    chance = random.Random(0)
    for place, (text, mission) in enumerate(turns(KNOWN, FRAMES)):
        decision = router.route(text)
        if place % 3 == 0:
            router.correct(decision, chance.choice(sorted(KNOWN.keys() - {mission})))
    with pytest.raises(GatesFailedError, match=r"held_out_not_worse|settled_turns_hold"):
        router.learn(activate=True)
    assert router.learning.standing().active is None


def test_silence_is_no_label_where_the_operator_did_not_look(router):
    cases = turns(JARGON, FRAMES) + turns({"billing": [f"thing number {n}" for n in range(12)]}, FRAMES)
    decided = [(router.route(text), mission) for text, mission in random.Random(0).sample(cases, len(cases))]
    for decision, mission in decided[::8]:
        router.correct(decision, mission)
    assert router.learn().report.evidence.weak == 0


def test_the_rosters_own_cases_judge_every_candidate(tmp_path):
    (tmp_path / "ours.jsonl").write_text('{"text": "check the kestrel batch again", "mission": null}\n')
    with Router.from_file(write_roster(tmp_path / "rootway.yaml", learning={"holdout": "ours.jsonl"})) as router:
        router.correct(router.route("can you check the kestrel batch"), "billing")
        assert status_of(router.learn())["holdout_not_worse"] == "failed"


CHATTER = ("go ahead", "the second one", "on Thursday at nine", "two of them", "make it the blue one")


def live_through_threads(router):
    """Each thread opens on jargon or a known subject and then only carries on. The operator corrects it afterwards."""
    decided = []
    for number, (text, mission) in enumerate(turns({m: KNOWN[m] + JARGON[m] for m in KNOWN}, FRAMES[:4])):
        said = (text, *(f"{words}, number {number}" for words in CHATTER[number % 3 :][:3]))
        decided += [(router.route(words, f"t{number}"), mission) for words in said]
    for decision, mission in decided:
        if decision.mission != mission:
            router.correct(decision, mission)


def test_a_gain_in_threads_counts_their_follow_ups(roster):
    with Router.from_file(roster, ":memory:") as router:
        live_through_threads(router)
        candidate = router.learn(activate=True)
        assert status_of(candidate)["gain_generalizes"] == "passed"
        assert candidate.report.past.fixed > 2 * sum(
            not one.follows for one in candidate.learned.lessons if one.strength == "strong"
        )


def test_noise_in_threads_teaches_nothing(roster):
    chance = random.Random(0)
    with Router.from_file(roster, ":memory:") as router:
        for number, (text, mission) in enumerate(turns(KNOWN, FRAMES[:6])):
            router.route(text, f"t{number}")
            said = router.route(f"can you check the delivery address for parcel {number}", f"t{number}")
            if number % 4 == 0:
                router.correct(said, chance.choice(sorted(KNOWN.keys() - {mission})))
        candidate = router.learn()
        assert candidate.status == "refused" or not candidate.learned.lessons


def test_a_follow_up_that_was_pulled_from_its_thread_teaches_staying(router):
    router.correct(converse(router, "billing", "t", "What is our parental leave policy?"), "billing")
    (lesson,) = router.learn().learned.lessons
    assert (lesson.mission, lesson.follows) == ("billing", True)
    artifacts = assemble(Learned(lessons=(lesson,)), {lesson.decision: "words"}, router.runtime.store)
    assert artifacts.examples == {None: [("words", 0.5)]}


FOLLOW_UP = "what is the address of their main office?"
OPENINGS = {"billing": "Refund order 1182", "support": "I can't log in to my account"}


def converse(router, mission, thread, text=FOLLOW_UP):
    router.route(OPENINGS[mission], thread)
    return router.route(text, thread)


def test_a_turn_that_only_carried_on_a_misrouted_thread_is_no_example(router):
    router.correct(router.route("reconcile the kestrel batch", "t"), "billing")
    router.correct(router.route(FOLLOW_UP, "t"), "billing")
    assert router.learn(activate=True).report.follow_ups == 1
    assert converse(router, "support", "u").mission == "support"


@pytest.mark.parametrize("in_thread", [True, False])
def test_a_lesson_that_would_tear_follow_ups_from_their_threads_is_not_activated(router, in_thread):
    for number in range(5):
        assert converse(router, "support", f"t{number}", f"{FOLLOW_UP} {number}").mission == "support"
    router.correct(converse(router, "billing", "u") if in_thread else router.route(FOLLOW_UP), "people")
    with pytest.raises(NothingToLearnError if in_thread else GatesFailedError, match=r"follow-ups"):
        router.learn(activate=True)
